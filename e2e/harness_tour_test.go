package e2e

import (
	"testing"

	"github.com/belfry-hub/belfry/internal/testbed"
)

// tour uses each feature once, across two nodes, for a test of an unusual Redis.
func (s *site) tour() {
	t := s.t
	t.Helper()
	other := s.addNode()
	ann := other.listen("ann", "news", "orders.*")
	ids := s.sendEach(doc{"user": "ann", "ttl": "1h"}, "a", "b", "c")
	ann.ack(ann.expect("a", "b", "c").text("cursor"))
	s.connect("ann", from(ann.cursor())).replayed("a", "b", "c").close()
	s.awaitDoc(userPath("ann"), doc{"connections": 1, "unread": 3})

	s.publish("orders.7")
	ann.hear("orders.7")
	check(t, s.redis.Publish(t.Context(), s.prefix+":topic:news", "raw").Err())
	ann.news().must(t, doc{"type": "message", "data": "raw"})
	s.push(doc{"user": "ann", "title": "pushed", "key": "k", "id": "p"}, "invalid")
	ann.expect("pushed")
	s.post("/v1/retractions", doc{"user": "ann", "key": "k"}).is(202, nil)
	s.follow("blog", "ann")
	s.publish("blog")
	ann.expect("blog")

	s.change("ann", "read", only(ids[0]))
	s.change("ann", "remove", only(ids[1]))
	s.change("ann", "snooze", snooze("50ms", ids[2]))
	ann.expect("c")
	s.lists("ann", "c", "blog", "a")
	equal(t, len(s.all(userPath("ann")+"/trace", "notifications")), 5)

	s.schedule("daily", doc{"user": "ann", "title": "daily", "cron": "@yearly"})
	same(t, s.schedules(""), "daily")
	s.delete(schedulePath("daily")).ok(cancelled)
	s.notify(doc{"user": "ann", "title": "later", "delay": "50ms"}.with(fallback("50ms")))
	ann.expect("later")

	email := other.queue("email")
	email.configure(doc{"max_attempts": 1})
	email.settle("retry", receipts(email.take("later", "1m")))
	email.holds(0, 0, 0, 1)
	email.post(email.path+"/redrive", nil).ok(nil)
	email.settle("complete", receipts(email.take("later", "1m")))
	same(t, pluck(s.all("/v1/queues", "queues"), "queue"), "email")
	email.delete(email.path).ok(nil)

	s.delete(userPath("ann")).ok(nil)
	ann.closedWith(closeRevoked)
	s.lists("ann")
	equal(t, len(s.rejected()), 1)
}

// refusesToStart requires that serve ends by itself, unsuccessfully, with these words.
func refusesToStart(t *testing.T, with settings, words ...string) {
	t.Helper()
	process, err := testbed.Start(testbed.Defaults(sharedRedis.URL()).With(with).Command(program, "serve"))
	check(t, err)
	_, err = process.Await("msg=listening")
	process.Kill()
	if err == nil || process.Wait() == nil || !mentions(process.Log(), words...) {
		t.Errorf("%v: want a refusal to start that mentions %q, got: %s", with, words, process.Log())
	}
	checkSecrets(t, process)
}
