package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/belfry-hub/belfry/internal/testbed"
)

func TestPresenceIsCountedAcrossNodes(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	other := site.addNode()
	site.get(userPath("ann")).ok(doc{"online": false, "connections": 0, "unread": 0})
	phone := site.listen("ann", "orders.7", "orders.*")
	other.listen("ann", "*.7")
	other.listen("ann", "orders.8")
	site.awaitDoc(userPath("ann"), doc{"online": true, "connections": 3})
	site.awaitDoc("/v1/topics/orders.7", doc{"listeners": 2, "followers": 0})

	other.kill()
	site.awaitDoc(userPath("ann"), doc{"online": true, "connections": 1})
	site.awaitDoc("/v1/topics/orders.7", doc{"listeners": 1})
	phone.close()
	site.awaitDoc(userPath("ann"), doc{"online": false, "connections": 0})
	site.awaitDoc("/v1/topics/orders.7", doc{"listeners": 0})
}

func TestTraceTellsWhatBecameOfEachNotification(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_INBOX_MAX": "6"})
	site.sendEach(doc{"user": "ann", "priority": "low"}, "trimmed", "delivered", "delivered", "delivered", "delivered", "delivered", "delivered")
	ann := site.connect("ann")
	ann.ack(ann.cursor())
	ids := site.send("ann", "read", "removed", "snoozed")
	site.change("ann", "read", only(ids[0]))
	site.change("ann", "remove", only(ids[1]))
	site.change("ann", "snooze", snooze("1h", ids[2]))
	site.sendEach(doc{"user": "ann", "key": "k"}, "replaced", "waiting")
	site.sendEach(doc{"user": "ann", "ttl": "100ms"}, "expired")
	site.pass(100 * time.Millisecond)

	trace := site.all(userPath("ann")+"/trace?limit=4", "notifications")
	equal(t, len(trace), 13)
	same(t, pluck(trace, "state"), titles(trace)...)
	for _, entry := range trace {
		equal(t, entry.text("id") != "" && !entry.time("sent_at").IsZero(), true)
	}
	site.sendEach(doc{"user": "bob", "key": "k"}, numbered("n", 150)...)
	same(t, sorted(titles(site.all(userPath("bob")+"/trace", "notifications"))), numbered("n", 150)[49:]...)
}

func TestRevokeEndsOldTokensEverywhereAndAllowsNewOnes(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	other := site.addNode()
	old, ageless := testbed.Token("ann", "*"), tokenWith(doc{"iat": nil})
	devices := []*client{site.connect("ann", using(old)), other.connect("ann", using(ageless))}
	bob := other.connect("bob")
	site.send("ann", "kept")
	site.bearing(old).put("/v1/inbox/follows/chosen", nil).ok(nil)
	site.follow("assigned", "ann")

	equal(t, site.post(userPath("ann")+"/revoke", nil).status, http.StatusOK)
	renewed := other.connect("ann").replayed("kept")
	for _, device := range devices {
		device.closedWith(closeRevoked)
	}
	for token, word := range map[string]string{old: "revoked", ageless: "iat"} {
		other.dial().hello(using(token)).closedWith(closeRevoked)
		other.bearing(token).get("/v1/inbox").denied(word)
		other.bearing(token).post("/v1/inbox/remove", everything).denied(word)
		other.bearing(token).put("/v1/inbox/follows/chosen", nil).denied("")
		renewed.ask(doc{"type": "refresh", "token": token}).must(t, doc{"type": "error"})
	}
	site.as("ann").get("/v1/inbox/follows").ok(doc{"follows": []string{"assigned"}})
	site.get("/v1/topics/chosen").ok(doc{"followers": 0})
	site.sendEach(doc{"users": []string{"ann", "bob"}}, "after")
	renewed.expect("after")
	bob.expect("after")
}

func TestRevokeReachesANodeThatMissedIt(t *testing.T) {
	t.Parallel()
	site, link := newLinkedSite(t)
	healthy := site.addNode()
	ann := site.connect("ann")
	link.cut()
	healthy.post(userPath("ann")+"/revoke", nil).ok(nil)
	healthy.send("ann", "secret")
	link.mend()
	equal(t, ann.take(func(event doc) bool { return event["type"] == "notification" }) == nil, true)
	ann.closedWith(closeRevoked)
}

func TestEraseLeavesNothingOfTheUser(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	const private = "private-text"
	ann, bob := site.connect("ann"), site.connect("bob")
	ids := site.send("ann", private, private, private)
	site.change("ann", "remove", only(ids[0]))
	site.change("ann", "snooze", snooze("1h", ids[1]))
	site.follow("news", "ann", "bob")
	site.notify(doc{"user": "ann", "title": private, "fallback": doc{"after": "1h", "queue": "email"}})
	site.notify(doc{"user": "ann", "title": private, "delay": "1h"})
	site.put(schedulePath("daily"), doc{"user": "ann", "title": private, "cron": "@daily"}).ok(nil)
	site.notify(doc{"users": []string{"ann", "bob"}, "title": "shared", "delay": "3s"})

	site.delete(userPath("ann")).ok(nil)
	ann.closedWith(closeRevoked)
	bob.expect("shared")
	site.publish("news")
	bob.expect("news")
	site.lists("ann")
	site.connect("ann", from(ann.cursor())).replayedAfterGap("reset")
	site.get(userPath("ann") + "/trace").ok(doc{"notifications": []doc{}})
	site.get("/v1/topics/news").ok(doc{"followers": 1})
	site.awaitDoc("/v1/schedules", doc{"schedules": []doc{}})
	eventually(t, func() error {
		for _, key := range site.keys() {
			if strings.Contains(site.contents(key), private) {
				return fmt.Errorf("%s still holds the user's text", key)
			}
		}
		return nil
	})
	site.send("ann", "welcome back")
	site.connect("ann").replayed("welcome back")
}

// contents is the value of a key of any type, as text.
func (s *site) contents(key string) string {
	ctx := s.t.Context()
	command := map[string][]any{
		"string": {"GET", key}, "hash": {"HGETALL", key}, "set": {"SMEMBERS", key},
		"list": {"LRANGE", key, 0, -1}, "zset": {"ZRANGE", key, 0, -1}, "none": {"GET", key},
	}[s.redis.Type(ctx, key).Val()]
	return fmt.Sprint(s.redis.Do(ctx, command...).Val())
}
