package e2e

import (
	"net/http"
	"slices"
	"sync"
	"testing"
)

func TestFollowersGetACopyInTheirInbox(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.as("ann", "news/*")
	for range 2 {
		ann.put("/v1/inbox/follows/news%2Fsport", nil).ok(doc{"topic": "news/sport", "following": true})
	}
	ann.get("/v1/inbox/follows").ok(doc{"follows": []string{"news/sport"}})
	site.follow("news/sport", "bob")
	site.get("/v1/topics/news%2Fsport").ok(doc{"followers": 2})
	both := site.addNode().listen("ann", "news/*")

	goal := doc{"topic": "news/sport", "title": "goal", "priority": "high", "data": 1}
	source := site.notify(goal.with(doc{"id": "goal-1"})).text("id")
	events := []doc{both.news(), both.news()}
	if events[0]["type"] != "message" {
		slices.Reverse(events)
	}
	events[0].must(t, doc{"type": "message", "id": source})
	events[1].must(t, goal).must(t, doc{"type": "notification", "source_id": source, "unread": 1})
	equal(t, events[1].text("id") != source, true)
	site.awaitDoc(userPath("bob"), doc{"unread": 1})
	site.connect("bob").replayed("goal")

	ann.delete("/v1/inbox/follows/news%2Fsport").ok(doc{"following": false})
	ann.get("/v1/inbox/follows").ok(doc{"follows": []string{}})
	bob := site.connect("bob")
	site.notify(goal.with(doc{"id": "goal-1"})).must(t, doc{"duplicate": true})
	site.notify(goal.with(doc{"title": "later", "delay": "10ms"}))
	bob.expect("later")
	site.lists("ann", "goal")
}

func TestFollowingNeedsAGrantAndHasALimit(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_PUBLIC_TOPICS": "status"})
	ann := site.as("ann", "news.*")
	ann.put("/v1/inbox/follows/orders", nil).refused(http.StatusForbidden, "orders")
	ann.put("/v1/inbox/follows/news.*", nil).invalid("topic")
	ann.put("/v1/inbox/follows/status", nil).ok(nil)
	for _, topic := range numbered("t", 255) {
		site.follow(topic, "ann")
	}
	ann.put("/v1/inbox/follows/news.more", nil).denied("256")
	site.get("/v1/topics/news.more").ok(doc{"followers": 0})
	site.follow("t0000", "ann")
	ann.delete("/v1/inbox/follows/t0000").ok(nil) // leaving needs no grant
	ann.put("/v1/inbox/follows/news.more", nil).ok(nil)
}

func TestCopiesKeepTheirOrderAndCanBeReplacedAndRetracted(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.grow(3)
	site.follow("news", "ann")
	ann := site.connect("ann")
	names := numbered("n", 30)
	site.sendEach(doc{"topic": "news"}, names...)
	ann.expect(names...)
	site.change("ann", "remove", everything)

	site.sendEach(doc{"topic": "news", "key": "score"}, "1:0", "2:0")
	site.sendEach(doc{"topic": "news", "key": "rumour"}, "oops")
	site.post("/v1/retractions", doc{"topic": "news", "key": "rumour"}).is(http.StatusAccepted, nil)
	site.sendEach(doc{"topic": "news"}, "end")
	ann.require(func(event doc) bool { return event["title"] == "end" })
	site.lists("ann", "end", "2:0")
}

func TestFanOutSurvivesTheDeathOfItsNode(t *testing.T) {
	t.Parallel()
	site, link := newLinkedSite(t)
	users := numbered("user", 1500)
	forEach := func(step func(user string)) {
		var callers sync.WaitGroup
		for chunk := range slices.Chunk(users, 200) {
			callers.Go(func() {
				for _, user := range chunk {
					step(user)
				}
			})
		}
		callers.Wait()
	}
	forEach(func(user string) { site.follow("news", user) })
	halfway := link.stallAfter(len(users)/2, "fan-out")
	site.notify(doc{"topic": "news", "title": "fan-out"})
	receive(t, halfway)
	site.kill()

	heir := site.addNode()
	heir.notify(doc{"topic": "news", "title": "next"})
	forEach(func(user string) {
		var items []doc
		eventually(t, func() error {
			answer := heir.get(userPath(user) + "/inbox")
			items = decode(answer.raw).docs("notifications")
			return answer.differs(http.StatusOK, doc{"unread": 2})
		})
		same(t, titles(items), "next", "fan-out")
	})
}
