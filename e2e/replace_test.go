package e2e

import (
	"net/http"
	"testing"
)

func TestKeyReplacesWhateverThePriority(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.connect("ann")
	order := doc{"users": []string{"ann"}, "key": "order-7"}
	packed := site.sendEach(order.with(doc{"priority": "high"}), "packed")[0]
	ann.expect("packed").must(t, doc{"key": "order-7", "replaces": nil})
	site.send("ann", "other")
	ann.expect("other")
	shipped := site.sendEach(order.with(doc{"priority": "low"}), "shipped")[0]
	ann.expect("shipped").must(t, doc{"replaces": packed, "unread": 2})
	site.change("ann", "read", only(shipped))
	site.sendEach(order, "delivered")
	ann.expect("delivered").must(t, doc{"replaces": shipped, "unread": 2})

	site.notify(doc{"user": "bob", "key": "order-7", "title": "bob's"})
	site.lists("ann", "delivered", "other")
	site.connect("ann", from(ann.cursor())).replayed("other", "delivered").replay[1].must(t, doc{"replaces": shipped})
}

func TestDuplicateReplacesNothing(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	old := doc{"user": "ann", "key": "k", "id": "1", "title": "old"}
	site.batch(old, doc{"user": "ann", "key": "k", "id": "2", "title": "new"}, old)
	site.lists("ann", "new")
}

func TestRetractionRemovesWhatHasTheKey(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	users := []string{"ann", "bob", "cat"}
	ids := site.sendEach(doc{"users": users, "key": "k"}, "oops")
	site.send("ann", "kept")
	ann := site.addNode().connect("ann")
	site.post("/v1/retractions", doc{"user": "ann"}).invalid("key")
	site.post("/v1/retractions", doc{"key": "k"}).refused(http.StatusBadRequest, "user")
	site.post("/v1/retractions", doc{"user": "ann", "key": "unknown"}).is(http.StatusAccepted, nil)

	site.post("/v1/retractions", doc{"user": "ann", "key": "k"}).is(http.StatusAccepted, nil)
	ann.changed("removed", only(ids...), 1)
	site.connect("ann").replayed("kept")
	site.lists("bob", "oops")
	site.post("/v1/retractions", doc{"users": users, "key": "k"}).is(http.StatusAccepted, nil)
	for _, user := range users[1:] {
		site.awaitDoc(userPath(user)+"/inbox", doc{"notifications": []doc{}, "unread": 0})
	}
}

func TestFullInboxStopsGrowingInRedis(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_INBOX_MAX": "20"})
	churn := func(round string) (bytes int64) {
		var notifications []doc
		for i, name := range numbered(round, 500) {
			notifications = append(notifications, doc{"user": "ann", "title": name, "key": name, "ttl": "1h", "priority": priorities[i%3]})
		}
		ids := pluck(site.batch(notifications[:450]...), "id")
		site.change("ann", "read", only(ids[430:]...))
		site.change("ann", "remove", only(ids[440:]...))
		site.batch(notifications[450:]...)
		for _, key := range site.keys() {
			bytes += site.redis.MemoryUsage(t.Context(), key, 0).Val()
		}
		return bytes
	}
	full := churn("a")
	churn("b")
	if later := churn("c"); full == 0 || later > full*11/10 {
		t.Errorf("%d bytes when full, %d after another 1,000", full, later)
	}
}
