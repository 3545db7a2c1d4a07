package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/belfry-hub/belfry/internal/testbed"
)

func TestEveryReleasesFixtureStillOpens(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/format-*.json")
	check(t, err)
	equal(t, len(files) > 0, true)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			check(t, err)
			var f fixture
			check(t, json.Unmarshal(text, &f))
			f.open(t)
		})
	}
}

// load starts a site on the fixture. Redis's clock, which decides every
// deadline, is set to a time after it was made, so the fixture never ages.
func (f fixture) load(t *testing.T, after time.Duration) *site {
	t.Helper()
	server := redisAt(t, f.Made.Add(after))
	client := server.Client()
	defer client.Close()
	for _, command := range f.Commands {
		var args []any
		for _, arg := range command {
			args = append(args, arg)
		}
		check(t, client.Do(t.Context(), args...).Err())
	}
	return newSiteOn(t, server, fixtureSettings)
}

func (f fixture) open(t *testing.T) {
	t.Helper()
	soon := f.load(t, time.Hour)
	f.checkInboxes(soon)
	f.checkSchedulesAndQueues(soon)
	f.checkWhatFellDue(f.load(t, 5*time.Hour))

	aged := f.load(t, 300*24*time.Hour)
	aged.connect("ann", from(f.Held["empty"])).replayedAfterGap("trimmed")
	aged.connect("ann", from(f.Held["synced"])).replayed()
}

func (f fixture) checkInboxes(s *site) {
	t := s.t
	items := s.lists("ann", "high", "falls back", "expiring", "keyed", "read", "low", "acked")
	items[0].must(t, doc{"id": "high", "priority": "high", "body": "<é>\n", "kind": "a.b", "url": "/7", "data": []int{9007199254740993}, "read": false})
	items[3].must(t, doc{"key": "k"})
	items[4].must(t, doc{"read": true})
	equal(t, items[2].time("expires_at").Sub(items[2].time("sent_at")).Round(time.Minute), 2*time.Hour)
	equal(t, f.Made.Sub(items[0].time("sent_at")).Round(time.Hour), 0)
	states := doc{}
	for _, entry := range s.all(userPath("ann")+"/trace", "notifications") {
		states[entry.text("id")] = entry["state"]
	}
	states.must(t, doc{"acked": "delivered", "low": "waiting", "read": "read", "removed": "removed", "snoozed": "snoozed", "replaced": "replaced"})

	s.connect("ann").replayed("high", "keyed", "expiring", "falls back", "low")
	s.connect("ann", from(f.Held["empty"])).replayed("high", "acked", "keyed", "expiring", "falls back", "low")
	s.connect("ann", from(f.Held["mid-replay"])).replayed("expiring", "falls back", "low")
	s.connect(oddUser, from(f.Held["trimmed"])).replayedAfterGap("trimmed", numbered("n", 10)[2:]...)
	ann := s.connect("ann", from(f.Held["synced"])).replayed()
	for _, id := range []string{"acked", "removed"} {
		s.notify(doc{"user": "ann", "id": id, "title": "again"}).must(t, doc{"duplicate": true})
	}
	s.notify(doc{"user": "ann", "key": "k", "title": "newer"})
	ann.expect("newer").must(t, doc{"replaces": "keyed", "unread": 6})

	s.lists("bob", "copy")[0].must(t, doc{"topic": "news", "source_id": "source"})
	s.notify(doc{"topic": "news", "title": "copy", "id": "source"}).must(t, doc{"duplicate": true})
	s.as("cat").get("/v1/inbox/follows").ok(doc{"follows": []string{"news"}})
	s.post(userPath("cat")+"/revoke", nil).ok(nil) // cat followed with a token, and bob did not
	s.get("/v1/topics/news").ok(doc{"followers": 1})
	s.publish("news")
	s.awaitDoc(userPath("bob"), doc{"unread": 2})
	s.bearing(tokenWith(doc{"sub": "eve", "iat": f.Made.Add(-time.Hour).Unix()})).get("/v1/inbox").denied("revoked")
	s.awaitDoc(userPath("pushed"), doc{"unread": 1})
	equal(t, len(s.rejected()), 1)
}

func (f fixture) checkSchedulesAndQueues(s *site) {
	t := s.t
	same(t, s.schedules(""), "every", "leap day", "named", f.Held["schedule"])
	same(t, s.schedules("user=dan"), "named", f.Held["schedule"])
	leap := s.get(schedulePath("leap day")).ok(doc{"topic": "calendar", "cron": "0 9 29 2 *", "timezone": "America/New_York"})
	equal(t, leap.time("at").Format("01-02 15:04"), "02-29 14:00")
	s.notify(doc{"user": "dan", "id": "delayed", "title": "delayed", "delay": "2h"}).must(t, doc{"schedule": f.Held["schedule"], "duplicate": true})
	repeat := s.with("Idempotency-Key", "put").schedule("named", doc{"user": "dan", "title": "named", "delay": "3h"})
	equal(t, repeat.time("at").Sub(f.Made).Round(time.Hour), 3*time.Hour)
	s.delete(schedulePath("cancelled")).ok(cancelled)
	s.delete(schedulePath("fired")).refused(http.StatusConflict)
	s.lists("dan", "fired")

	mail := s.queue("mail")
	same(t, sorted(pluck(s.all("/v1/queues", "queues"), "queue")), "hooked", "mail", "reports")
	mail.get(mail.path).ok(doc{"ready": 4, "leased": 1, "delayed": 1, "dead": 1, "max_attempts": 3})
	s.get("/v1/queues/hooked").ok(nil).doc("webhook").must(t, doc{"concurrency": 2, "secret": nil})
	mail.notify(doc{"queue": "mail", "title": "high", "id": "job"}).must(t, doc{"duplicate": true})
	mail.all(mail.path+"/dead", "jobs")[0].must(t, doc{"title": "dead", "reason": "no mailbox"})
	mail.settle("complete", doc{"receipts": []string{f.Held["receipt"]}})
	mail.post(mail.path+"/redrive", nil).ok(doc{"redriven": 1})
	same(t, titles(mail.claim(doc{"max": 10})), "high", "dead", "again", "expiring", "low")
}

func (f fixture) checkWhatFellDue(s *site) {
	t := s.t
	s.awaitDoc(userPath("dan"), doc{"unread": 3})
	s.lists("dan", "named", "delayed", "fired")
	s.queue("email").take("falls back", "1m").must(t, doc{"user": "ann", "source_id": "falls back"})
	s.queue("reports").take("report", "1m").must(t, doc{"schedule": "every"})
	s.lists("ann", "snoozed", "high", "falls back", "keyed", "read", "low", "acked")
	s.connect("ann", from(f.Held["synced"])).replayed("snoozed").replay[0].must(t, doc{"woken": true})

	jobs := s.queue("mail").claim(doc{"max": 10})
	same(t, titles(jobs), "high", "retried", "leased", "again", "low")
	jobs[2].must(t, doc{"attempt": 2})
}

func TestNewerFormatIsRefusedAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.send("ann", "a")
	check(t, site.Stop())
	format := site.prefix + ":format"
	newer := site.redis.Incr(t.Context(), format).Val()
	equal(t, newer > 1, true)

	refusesToStart(t, site.settings, "format", "newer Belfry")
	equal(t, site.redis.Decr(t.Context(), format).Val(), newer-1)
	site.addNode().connect("ann").replayed("a")
}

func TestNewerFormatStopsANodeThatStartedBeforeItsRedis(t *testing.T) {
	t.Parallel()
	server := ownRedis(t, testbed.RedisOptions{AOF: true})
	check(t, server.Do("SET", "belfry:format", 1000).Err())
	server.Kill()
	early, err := testbed.StartNode(program, server.URL(), nil)
	check(t, err)
	defer early.Kill()
	check(t, server.Restart())
	if early.Wait() == nil || !mentions(early.Log(), "newer Belfry") {
		t.Errorf("the node did not refuse: %s", early.Log())
	}
}
