package e2e

import (
	"net/http"
	"testing"
	"time"
)

func fallback(after string) doc { return doc{"fallback": doc{"after": after, "queue": "email"}} }

func TestFallbackMakesOneJobForEachRecipientWhoHasNotRead(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.addNode()
	ann := site.connect("ann")
	notification := fallback("2s").with(doc{"users": []string{"ann", "bob", "cat"}, "id": "x", "title": "a", "data": []int{}, "delay": "100ms"})
	start := time.Now()
	site.notify(notification)
	site.notify(notification)
	ann.ack(ann.expect("a").must(t, doc{"fallback": nil}).text("cursor"))
	site.awaitDoc(userPath("cat"), doc{"unread": 1})
	site.change("cat", "read", everything)

	email := site.queue("email")
	jobs := []doc{email.take("a", "1m"), email.take("a", "1m")}
	equal(t, time.Since(start) >= 2100*time.Millisecond, true)
	same(t, sorted(pluck(jobs, "user")), "ann", "bob")
	jobs[0].must(t, doc{"source_id": "x", "data": []int{}, "fallback": nil})
	equal(t, jobs[0]["id"] != jobs[1]["id"] && jobs[0]["id"] != "x", true)
	same(t, titles(email.claim(doc{"wait": "300ms"})))
	site.lists("ann", "a")[0].must(t, doc{"fallback": nil, "read": false})
	site.connect("bob").replayed("a").replay[0].must(t, doc{"fallback": nil})
}

func TestOnlyTrimmingLeavesAFallbackInForce(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_INBOX_MAX": "1"})
	// Each user is named for what happens to the notification.
	notification := fallback("4s").with(doc{"title": "a", "id": "x", "key": "k"})
	site.batch(
		notification.with(doc{"users": []string{"read", "removed", "replaced", "retracted", "snoozed", "erased", "trimmed"}}),
		notification.with(doc{"user": "expired", "ttl": "1s"}),
	)
	site.change("read", "read", only("x"))
	site.change("removed", "remove", only("x"))
	site.change("snoozed", "snooze", snooze("10ms", "x"))
	site.notify(doc{"user": "replaced", "title": "b", "key": "k"})
	site.post("/v1/retractions", doc{"user": "retracted", "key": "k"}).is(http.StatusAccepted, nil)
	site.send("trimmed", "b")
	site.delete(userPath("erased")).ok(nil)

	email := site.queue("email")
	email.take("a", "1m").must(t, doc{"user": "trimmed"})
	same(t, pluck(email.claim(doc{"wait": "500ms", "max": 10}), "user"))
}

func TestBadFallbackIsRefused(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	for _, fields := range []doc{
		{"user": "ann", "fallback": "email"},
		{"user": "ann", "fallback": doc{"after": "5m"}},
		{"user": "ann", "fallback": doc{"queue": "email"}},
		{"user": "ann", "fallback": doc{"after": "5m", "queue": "e*"}},
		{"user": "ann", "fallback": doc{"after": "5m", "queue": "email", "extra": 1}},
		fallback("soon").with(doc{"user": "ann"}),
		fallback("5m").with(doc{"user": "ann", "transient": true}),
		fallback("5m").with(doc{"topic": "news"}),
		fallback("5m").with(doc{"queue": "mail"}),
	} {
		site.post(sendPath, fields.with(doc{"title": "a"})).invalid("fallback")
	}
	site.lists("ann")
}

func TestIDSentToOverlappingUsersFallsBackOnceForEach(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	notification := fallback("10ms").with(doc{"id": "x", "title": "a"})
	site.batch(notification.with(doc{"users": []string{"ann", "bob"}}), notification.with(doc{"users": []string{"ann", "cat"}}))
	site.pass(20 * time.Millisecond)
	same(t, sorted(pluck(site.queue("email").claim(doc{"max": 10}), "user")), "ann", "bob", "cat")
}
