package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestBadFieldsAreNamedAndStoreNothing(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	long := strings.Repeat("é", 128) // 256 bytes
	badNames := []any{"", ".", "..", "a\tb", "a\x7fb", "a\u0085b", long, 1.5, true, []string{"ann"}}
	badTopics := []any{"", "a b", "a*", "a?", "a[", "a]", `a\b`, "a\nb", long, true}
	badTimes := []any{"tomorrow", "2030-01-01", "2030-02-30T00:00:00Z", true}
	for field, values := range map[string][]any{
		"user":       badNames,
		"id":         badNames,
		"key":        badNames,
		"users":      {[]string{}, "ann", []any{"ann", ""}, []any{"ann", nil}, numbered("u", 1001)},
		"topic":      badTopics,
		"queue":      badTopics,
		"title":      {7, []string{"a"}},
		"body":       {false},
		"kind":       {doc{}},
		"url":        {"javascript:alert(1)", "data:text/html,a", "//example.com", `/\example.com`, "/a b", "/\ta", "orders/7", "https://", 7},
		"priority":   {"urgent", 1},
		"transient":  {"yes", 1},
		"ttl":        {"soon", -1, "-1s", true},
		"delay":      {"soon", "", -1, "-1s", "1e999", 1e300, "2000d", "99999999999999d"},
		"at":         append(badTimes, time.Now().AddDate(5, 0, 7).Unix(), time.Now().UnixMilli()),
		"expires_at": badTimes,
		"titel":      {"a"},
		"Title":      {"a"},
		"cron":       {"@daily"},
	} {
		for _, value := range values {
			notification := doc{"user": "ann", "title": "a"}
			if slices.Contains([]string{"users", "topic", "queue"}, field) {
				delete(notification, "user")
			}
			t.Run(field, func(t *testing.T) {
				sender := site.caller
				sender.t = t
				t.Logf("%.80s", doc{field: value})
				sender.post(sendPath, notification.with(doc{field: value})).invalid(field)
			})
		}
	}
	site.connect("ann").replayed()
	equal(t, len(site.all("/v1/schedules", "schedules")), 0)
}

func TestRefusalsGiveTheCause(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	valid := doc{"user": "ann", "title": "a"}
	site.post(sendPath, valid.with(doc{"delay": "soon"})).is(http.StatusBadRequest, nil).doc("error").
		must(t, doc{"code": "invalid_field", "field": "delay"})
	site.post(sendPath, valid.with(doc{"delay": "soon"})).invalid("delay", "soon", "duration")
	site.post(sendPath, valid.with(doc{"at": "2030-01-01T09:00:00"})).invalid("at", "offset")
	site.post(sendPath, doc{"topic": "news", "title": "a", "transient": true}).invalid("transient")
	site.with("Idempotency-Key", "x").post(sendPath, valid.with(doc{"id": "y"})).refused(http.StatusBadRequest, "Idempotency-Key")
	for body, words := range map[string][]string{
		`{"title":"a"}`: {"user", "topic"},
		`{"user":"ann","topic":"news","title":"a"}`:                        {"user", "topic"},
		`{"user":"ann","users":["bob"],"title":"a"}`:                       {"users"},
		`{"user":"ann","url":"/a"}`:                                        {"title", "data"},
		`{"user":"ann","data":null}`:                                       {"title", "data"},
		`{"user":"ann","title":"a","delay":1,"at":1900000000}`:             {"delay", "at"},
		`{"user":"ann","title":"a","ttl":1,"expires_at":1900000000}`:       {"ttl", "expires_at"},
		`{"user":"ann","title":"` + "\xff" + `"}`:                          {"UTF-8"},
		`{"user":"ann","data":["` + "\xc3" + `"]}`:                         {"UTF-8"},
		`{"user":"ann","title":"a"`:                                        {"JSON"},
		`{"user":"ann","title":"a"} {"user":"ann","title":"a second one"}`: {"JSON"},
		`[]`:   {"object"},
		`null`: nil,
		``:     nil,
	} {
		site.post(sendPath, body).refused(http.StatusBadRequest, words...)
	}
	site.post(batchPath, doc{}).invalid("notifications")
	site.post(batchPath, doc{"notifications": valid}).invalid("notifications")
	site.post(batchPath, doc{"notifications": []doc{valid}, "parallel": true}).invalid("parallel")
	site.get("/v1/nowhere").refused(http.StatusNotFound)
	site.connect("ann").replayed()
}

func TestSizeLimitsHoldOnBothSides(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	sized := func(user string, bytes int) doc {
		notification := doc{"user": user, "title": "big", "body": ""}
		return notification.with(doc{"body": strings.Repeat("x", bytes-len(encode(notification)))})
	}
	site.post(sendPath, sized("ann", 64<<10+1)).refused(http.StatusRequestEntityTooLarge, "65536")
	site.post(batchPath, doc{"notifications": slices.Repeat([]doc{sized("ann", 64<<10)}, 65)}).refused(http.StatusRequestEntityTooLarge, "request")
	site.post(batchPath, doc{"notifications": slices.Repeat([]doc{sized("ann", 100)}, 1001)}).invalid("notifications")
	crowd := doc{"users": append(numbered("u", 999), "ann"), "title": "crowd"}
	site.post(batchPath, doc{"notifications": slices.Repeat([]doc{crowd}, 11)}).denied("recipients")

	results := site.post(batchPath, doc{"notifications": []doc{sized("ann", 64<<10+1), sized("ann", 64<<10)}}).
		is(http.StatusAccepted, nil).docs("results")
	equal(t, mentions(results[0].doc("error").text("message"), "65536"), true)
	site.notify(sized("ann", 64<<10))
	site.notify(crowd)
	site.connect("ann").replayed("big", "big", "crowd")
}

func TestChangeRefusesAQueryThatItWouldIgnore(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.send("ann", "kept")
	site.post(sendPath+"?delay=5m", doc{"user": "ann", "title": "early"}).refused(http.StatusBadRequest, "delay")
	site.post("/v1/queues/mail/claim?wait=30s", nil).refused(http.StatusBadRequest, "wait")
	site.delete("/v1/queues/mail/dead?id=x").refused(http.StatusBadRequest, "id")
	site.as("ann").post("/v1/inbox/remove?unread=false", doc{"all": true}).refused(http.StatusBadRequest, "unread")
	site.lists("ann", "kept")
}
