package e2e

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestEveryConnectionOnEveryNodeReceivesLive(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	other := site.addNode()
	devices := []*client{site.connect("ann"), other.connect("ann"), other.connect("ann")}
	bob := other.connect("bob")

	content := doc{"title": "Shipped", "body": "Tomorrow", "kind": "order.shipped", "url": "/orders/7", "data": doc{"order": 7}}
	id := site.notify(content.with(doc{"user": "ann"})).must(t, doc{"duplicate": nil, "schedule": nil}).text("id")
	for _, device := range devices {
		event := device.expect("Shipped").must(t, content).must(t, doc{"id": id, "priority": "normal", "unread": 1, "replayed": nil})
		equal(t, time.Since(event.time("sent_at")).Abs() < time.Minute, true)
	}
	site.send("bob", "only for bob")
	bob.expect("only for bob")
}

func TestUsersEachGetOneCopy(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	id := site.notify(doc{"users": []any{"ann", 42, "ann", "42"}, "title": "hello"}).text("id")
	for _, user := range []string{"ann", "42"} {
		site.connect(user).replayed("hello").replay[0].must(t, doc{"id": id, "users": nil})
	}
}

func TestBatchKeepsOrderAndReportsEachItem(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	results := site.post(batchPath, doc{"notifications": []any{
		doc{"user": "ann", "title": "a", "id": "first"},
		doc{"user": "ann", "title": "bad", "priority": "urgent"},
		7,
		doc{"user": "ann", "title": "again", "id": "first"},
		doc{"user": "ann", "title": "later", "delay": "1h"},
		doc{"users": []string{"bob", "ann"}, "title": "b"},
	}}).is(http.StatusAccepted, nil).docs("results")
	equal(t, len(results), 6)
	results[0].must(t, doc{"id": "first", "duplicate": nil})
	results[1].doc("error").must(t, doc{"code": "invalid_field", "field": "priority"})
	equal(t, results[2].doc("error").text("message") != "", true)
	results[3].must(t, doc{"id": "first", "duplicate": true})
	equal(t, results[4].text("schedule") != "", true)

	many := numbered("n", 300)
	site.send("ann", many...)
	site.connect("ann").replayed(append([]string{"a", "b"}, many...)...)
}

func TestCallersIDIsAcceptedOncePerRecipient(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.notify(doc{"user": "ann", "title": "first", "id": "x"}).must(t, doc{"id": "x", "duplicate": nil})
	site.with("Idempotency-Key", "x").notify(doc{"user": "ann", "title": "header"}).must(t, doc{"id": "x", "duplicate": true})
	both := doc{"users": []string{"ann", "bob"}, "title": "both", "id": "x", "priority": "high"}
	site.notify(both).must(t, doc{"duplicate": nil})
	site.notify(both).must(t, doc{"duplicate": true})
	site.notify(doc{"user": "ann", "title": "capital", "id": "X"}).must(t, doc{"duplicate": nil})
	site.connect("ann").replayed("first", "capital")
	site.connect("bob").replayed("both")

	cat := site.listen("cat", "news")
	for _, destination := range []doc{{"topic": "news"}, {"user": "cat", "transient": true}} {
		site.notify(destination.with(doc{"title": "once", "id": "x"})).must(t, doc{"duplicate": nil})
		site.notify(destination.with(doc{"title": "twice", "id": "x"})).must(t, doc{"duplicate": true})
		site.notify(destination.with(doc{"title": "end"}))
		cat.hear("once", "end")
	}
}

func TestCallersIDOutlivesItsPlaceInTheInbox(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_INBOX_MAX": "1"})
	site.notify(doc{"user": "ann", "title": "a", "id": "x"})
	site.send("ann", "b")
	site.notify(doc{"user": "ann", "title": "a", "id": "x"}).must(t, doc{"duplicate": true})
}

func TestRacingRetriesDeliverOnce(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	var accepted atomic.Int64
	var senders sync.WaitGroup
	ids := numbered("id", 30)
	for _, node := range slices.Repeat(site.grow(2), 3) {
		senders.Go(func() {
			for _, id := range ids {
				if node.notify(doc{"user": "ann", "title": id, "id": id})["duplicate"] == nil {
					accepted.Add(1)
				}
			}
		})
	}
	senders.Wait()
	equal(t, int(accepted.Load()), len(ids))
	site.connect("ann").replayed(ids...)
}

func TestTransientReachesOpenConnectionsOnly(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.addNode().connect("ann")
	id := site.notify(doc{"user": "ann", "title": "typing", "transient": true}).text("id")
	ann.hear("typing").must(t, doc{"id": id, "cursor": nil, "topic": nil})
	site.connect("ann", from(ann.cursor())).replayed().synced.must(t, doc{"unread": 0})
}

func TestExpiredIsNeitherDeliveredNorCounted(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.listen("ann", "news")
	site.batch(
		doc{"user": "ann", "title": "stale", "expires_at": "2020-01-01T00:00:00Z"},
		doc{"topic": "news", "title": "stale", "expires_at": "2020-01-01T00:00:00Z"},
		doc{"user": "ann", "title": "brief", "ttl": "300ms"},
		doc{"user": "ann", "title": "lasting", "ttl": "1h"},
	)
	site.pass(300 * time.Millisecond)
	event := ann.news()
	if event["title"] == "brief" {
		event = ann.news()
	}
	event.must(t, doc{"title": "lasting"})
	equal(t, event.time("expires_at").Sub(event.time("sent_at")).Round(time.Second), time.Hour)
	site.connect("ann", from(ann.cursor())).replayed("lasting").synced.must(t, doc{"unread": 1})
}
