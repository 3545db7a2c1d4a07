package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/belfry-hub/belfry/internal/testbed"
)

// samples are Belfry's own series, spelled as in /metrics but without "belfry_".
type samples map[string]float64

func (c caller) scrape() samples {
	c.t.Helper()
	answer := c.get("/metrics")
	answer.ok(nil)
	all := samples{}
	for line := range strings.Lines(string(answer.raw)) {
		if sample, ours := strings.CutPrefix(strings.TrimSpace(line), "belfry_"); ours {
			series, text, _ := strings.Cut(sample, " ")
			value, err := strconv.ParseFloat(text, 64)
			check(c.t, err)
			all[series] = value
		}
	}
	return all
}

// measures waits until the series that start with prefix have these values, and the others among them are 0.
func (c caller) measures(prefix string, want samples) {
	c.t.Helper()
	eventually(c.t, func() error {
		got := c.scrape()
		maps.DeleteFunc(got, func(series string, value float64) bool { return value == 0 || !strings.HasPrefix(series, prefix) })
		if !maps.Equal(got, want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		return nil
	})
}

func TestMetricsTakeTheAPIKey(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	for _, outsider := range []caller{site.bearing(""), site.bearing("wrong"), site.as("ann", "*")} {
		outsider.get("/metrics").refused(http.StatusUnauthorized)
	}
	equal(t, mentions(string(site.get("/metrics").raw), "belfry_connections 0", "go_goroutines"), true)
}

func TestMetricsCountSendsAndDeliveriesOnTheNodeThatMadeThem(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	other := site.addNode()
	site.send("ann", "a", "b", "c")
	site.post(sendPath, doc{"user": "ann"}).refused(http.StatusBadRequest)
	ann, phone := other.listen("ann", "news", "n*"), other.connect("ann")
	other.measures("replays", samples{"replays_total": 2})

	site.notify(doc{"users": []string{"ann", "bob"}, "title": "live"})
	ann.expect("live")
	phone.expect("live")
	site.sendEach(doc{"topic": "news"}, "x", "y")
	ann.hear("x", "y")
	site.notify(doc{"user": "ann", "title": "typing", "transient": true})
	site.queue("mail").add("job")

	site.measures("sends", samples{`sends_total{destination="user"}`: 5, `sends_total{destination="topic"}`: 2, `sends_total{destination="queue"}`: 1})
	other.measures("deliveries", samples{`deliveries_total{kind="replayed"}`: 6, `deliveries_total{kind="live"}`: 2, `deliveries_total{kind="message"}`: 4})
	other.measures("sends", nil)
	site.measures("deliveries", nil)
}

func TestMetricsCountConnectionsAndWhyTheyClosed(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_PUBLIC_TOPICS": "news"})
	ann, bob, guest := site.connect("ann"), site.connect("bob"), site.dial().hello()
	guest.await("connected")
	site.measures("connections", samples{"connections": 3})
	site.measures("closes", nil)

	ann.close()
	site.post(userPath("bob")+"/revoke", nil).ok(nil)
	bob.closedWith(4403)
	site.dial().hello(using("nonsense")).closedWith(4401)
	site.dial().hello(using("more nonsense")).closedWith(4401)
	site.dial().write("not JSON")
	site.measures("connections", samples{"connections": 1})
	site.measures("closes", samples{
		`closes_total{reason="client"}`: 1, `closes_total{reason="revoked"}`: 1,
		`closes_total{reason="bad_token"}`: 2, `closes_total{reason="bad_connect"}`: 1,
	})
}

func TestMetricsCountGaps(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_INBOX_MAX": "1"})
	site.send("ann", "a", "b")
	site.connect("ann").replayedAfterGap("trimmed", "b")
	site.connect("ann").replayedAfterGap("trimmed", "b")
	site.connect("bob", from("nonsense")).replayedAfterGap("reset")
	site.measures("gaps", samples{`gaps_total{reason="trimmed"}`: 2, `gaps_total{reason="reset"}`: 1})
}

func TestMetricsShowHowLateSchedulesFired(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.connect("ann")
	var late float64
	for _, title := range []string{"a", "b"} {
		due := site.notify(doc{"user": "ann", "title": title, "delay": "200ms"}).time("at")
		late += ann.expect(title).time("sent_at").Sub(due).Seconds()
	}
	site.measures("schedule_lag_seconds_count", samples{"schedule_lag_seconds_count": 2})
	// A firing begins before its notification is sent. Both times are given to the millisecond.
	if lag := site.scrape()["schedule_lag_seconds_sum"]; lag <= 0 || lag > late+0.004 {
		t.Errorf("the lag is %v s, and the notifications were %v s late", lag, late)
	}
}

func TestMetricsShowEachQueuesDepth(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	mail := site.queue("mail")
	mail.configure(doc{"max_attempts": 1})
	mail.add(numbered("n", 7)...)
	mail.settle("retry", receipts(mail.claim(doc{"max": 3, "lease": "1h"})[0]))
	mail.sendEach(doc{"queue": "mail", "delay": "1h"}, "x", "y", "z")
	site.measures("queue_jobs", samples{
		`queue_jobs{queue="mail",state="ready"}`: 4, `queue_jobs{queue="mail",state="leased"}`: 2,
		`queue_jobs{queue="mail",state="delayed"}`: 3, `queue_jobs{queue="mail",state="dead"}`: 1,
	})
	age := func() float64 { return mail.get(mail.path).ok(nil).number("oldest_age") }
	before, measured, after := age(), site.scrape()[`queue_oldest_seconds{queue="mail"}`], age()
	if measured <= 0 || measured < before || measured > after+0.001 {
		t.Errorf("the age is %v s, want from %v to %v", measured, before, after)
	}
}

func TestMetricsCountWebhookCalls(t *testing.T) {
	t.Parallel()
	app := newReceiver(t, func(job doc, w http.ResponseWriter, _ *http.Request) {
		if job["title"] == "bad" {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	site := newSite(t, allowing(app))
	mail := site.queue("mail")
	mail.configure(doc{"webhook": app.webhook(), "max_attempts": 1})
	mail.add("a", "bad", "b")
	site.measures("webhook", samples{`webhook_calls_total{outcome="ok"}`: 2, `webhook_calls_total{outcome="failed"}`: 1})
}

// Background work also goes to Redis, so these are bounds.
func TestMetricsTimeRedisAndOutlastIt(t *testing.T) {
	t.Parallel()
	server := ownRedis(t, testbed.RedisOptions{})
	site := newSiteOn(t, server)
	ann := site.listen("ann", "news")
	before := site.scrape()
	for _, title := range numbered("n", 20) {
		site.send("bob", title)
	}
	up := site.scrape()
	equal(t, up["redis_seconds_count"] >= before["redis_seconds_count"]+20, true)
	equal(t, up["redis_seconds_sum"] > before["redis_seconds_sum"], true)
	equal(t, up["redis_errors_total"], before["redis_errors_total"])

	server.Kill()
	site.post(sendPath, doc{"user": "bob", "title": "a"}).refused(http.StatusServiceUnavailable)
	down := site.scrape()
	equal(t, down["redis_errors_total"] > up["redis_errors_total"], true)
	equal(t, down["connections"], 1)

	check(t, server.Restart())
	ann.awaitGap("topics")
	equal(t, site.scrape()[`gaps_total{reason="topics"}`] >= 1, true)
}

func TestMetricLabelsAreBounded(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	use := func(names ...string) []string {
		var notifications []doc
		for _, name := range names {
			notifications = append(notifications, doc{"user": name, "kind": name}, doc{"topic": name, "kind": name}, doc{"queue": name, "kind": name})
		}
		site.batch(notifications...)
		site.listen(names[0], names[0])
		site.dial().hello(using(names[0])).closedWith(4401)
		site.get("/" + names[0]).refused(http.StatusNotFound)
		site.awaitDoc("/v1/queues/"+names[0], doc{"ready": 1})
		return slices.Sorted(maps.Keys(site.scrape()))
	}
	series := use(numbered("a", 100)...)
	equal(t, slices.Contains(series, `queue_jobs{queue="a0099",state="ready"}`), true)
	same(t, use(numbered("b", 20)...), series...)
}

// Prometheus's increase() misses the first event of a series that was not there before.
func TestEveryCounterStartsAtZeroAndIsInTheManual(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../docs/monitoring.md")
	check(t, err)
	fresh := newSite(t).scrape()
	for _, series := range []string{`gaps_total{reason="topics"}`, `closes_total{reason="slow"}`, `webhook_calls_total{outcome="failed"}`} {
		if value, there := fresh[series]; !there || value != 0 {
			t.Errorf("%s does not start at 0", series)
		}
	}
	parts := regexp.MustCompile(`^(\w+?)(?:_bucket.*|_sum|_count|\{\w+="(\w+)"\})?$`)
	for series := range fresh {
		match := parts.FindStringSubmatch(series)
		if !mentions(string(manual), "`belfry_"+match[1]+"`") || match[2] != "" && !mentions(string(manual), "`"+match[2]+"`") {
			t.Errorf("the manual lacks %s", series)
		}
	}
}
