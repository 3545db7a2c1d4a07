package e2e

import (
	"strings"
	"testing"

	"github.com/belfry-hub/belfry/internal/testbed"
)

// publish sends each topic its own name as the title, one after the other, and waits for none of it.
func (c caller) publish(topics ...string) {
	c.t.Helper()
	for _, topic := range topics {
		c.notify(doc{"topic": topic, "title": topic})
	}
}

// hearAmong requires exactly these messages next, in any order: topics are not ordered among each other.
func (c *client) hearAmong(titles ...string) {
	c.t.Helper()
	var heard []string
	for range titles {
		heard = append(heard, c.news().must(c.t, doc{"type": "message"}).text("title"))
	}
	same(c.t, sorted(heard), sorted(titles)...)
}

func TestTopicReachesListenersOnEveryNodeAndIsNotKept(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.publish("orders.1")
	listeners := []*client{site.listen("ann", "orders.*"), site.addNode().listen("bob", "orders.7")}
	id := site.notify(doc{"topic": "orders.7", "title": "paid", "data": 7}).text("id")
	for _, listener := range listeners {
		message := listener.hear("paid").must(t, doc{"id": id, "topic": "orders.7", "data": 7, "cursor": nil})
		equal(t, message.time("sent_at").IsZero(), false)
	}
	site.connect("ann").replayed()
}

func TestPatternsMatchAsInRedis(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	topics := []string{"orders", "orders.", "orders.7", "orders.77", "orders.7.paid", "ordersX7", "Orders.7", "x.paid", "{a}:b", "(a|b)+"}
	cases := map[string][]string{
		"orders":    {"orders"},
		"orders.*":  {"orders.", "orders.7", "orders.77", "orders.7.paid"},
		"orders.?":  {"orders.7"},
		"orders?7":  {"orders.7", "ordersX7"},
		"*.paid":    {"orders.7.paid", "x.paid"},
		"o*s.*7.p*": {"orders.7.paid"},
		"{a}:*":     {"{a}:b"},
		"(a|b)+":    {"(a|b)+"},
		"*":         topics,
	}
	listeners := map[string]*client{}
	for pattern := range cases {
		listeners[pattern] = site.listen("ann", pattern, "end")
	}
	site.publish(topics...)
	for pattern, want := range cases {
		listeners[pattern].hearAmong(want...)
	}
	site.publish("end")
	for _, listener := range listeners {
		listener.hear("end")
	}
}

func TestOverlappingPatternsDeliverOnceAndEndOneByOne(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	patterns := []string{"*", "orders.*", "orders.?", "*.7", "orders.7"}
	ann, bob := site.listen("ann", append(patterns, "orders.*", "end")...), site.listen("bob", "orders.*")
	for _, pattern := range patterns {
		site.sendEach(doc{"topic": "orders.7"}, "a", "b")
		ann.hear("a", "b")
		bob.hear("a", "b")
		ann.ask(doc{"type": "unsubscribe", "pattern": pattern}).must(t, granted)
	}
	site.publish("orders.7")
	bob.hear("orders.7")
	site.publish("end")
	ann.hear("end")
}

func TestManyWildcardsStillDeliverOnceEach(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.listen("ann")
	segments := numbered("s", 256)
	for i, segment := range segments {
		ann.subscribe(segment + ".*")
		if i < 50 || i == 255 {
			site.publish(segments[0] + ".x")
			ann.hear(segments[0] + ".x")
			site.publish(segment + ".y")
			ann.hear(segment + ".y")
		}
	}
	ann.ask(subscription("more")).must(t, doc{"type": "error", "code": "limit"})
	ann.subscribe(segments[0] + ".*")
	ann.ask(doc{"type": "unsubscribe", "pattern": segments[0] + ".*"}).must(t, granted)
	ann.subscribe("more")
}

func TestSubscriptionNeedsAGrantThatCoversIt(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.connect("ann", using(testbed.Token("ann", "order_1.*", "room.?", "news")))
	for _, pattern := range []string{"order_1.*", "order_1.paid", "order_1.?", "order_1.*.x", "room.a", "room.?", "news"} {
		ann.subscribe(pattern)
	}
	for _, pattern := range []string{"orderX1.*", "order_1*", "order_1?a", "order_1", "*", "room.*", "room.ab", "new?", "news*", "News"} {
		ann.ask(subscription(pattern)).must(t, forbidden)
	}
	for _, pattern := range []string{"", "order_1.[ab]", `order_1.\*`, "order_1. a", "order_1." + strings.Repeat("a", 248)} {
		ann.ask(subscription(pattern)).must(t, invalidFrame)
	}
	site.connect("bob").ask(subscription("news")).must(t, forbidden)
	site.publish("orderX1.a", "room.ab", "news")
	ann.hear("news")
}

func TestNoPatternReachesAnInbox(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann, bob := site.listen("ann", "*", "*bob*"), site.connect("bob")
	site.batch(doc{"user": "bob", "title": "private"}, doc{"user": "bob", "title": "typing", "transient": true})
	bob.expect("private")
	bob.hear("typing")
	site.publish("end")
	ann.hear("end")
}

// Matching by backtracking would take years here.
func TestPatternOfManyStarsIsAnswered(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	stars, as := strings.Repeat("*a", 8)+"*b", strings.Repeat("a", 255)
	ann := site.connect("ann", using(testbed.Token("ann", stars)))
	ann.ask(subscription(as)).must(t, forbidden)
	ann.subscribe(stars)
	site.publish(as, as[1:]+"b")
	ann.hear(as[1:] + "b")
}

func TestGuestsHearPublicTopicsOnly(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_PUBLIC_TOPICS": "status,news.*"})
	guest := site.dial().hello()
	equal(t, guest.next().must(t, doc{"type": "connected"}).text("user"), "")
	guest.write(subscription("news.*").with(doc{"ref": "first"}))
	guest.next().must(t, doc{"type": "ok", "ref": "first"}) // and no synced before it
	guest.ask(subscription("orders.*")).must(t, forbidden)
	ann := site.connect("ann")
	guest.ask(doc{"type": "ack", "cursor": ann.cursor()}).must(t, doc{"type": "error"})
	guest.ask(doc{"type": "refresh", "token": testbed.Token("ann", "*")}).must(t, doc{"type": "error"})
	ann.subscribe("news.sport")
	site.publish("news.sport")
	guest.hear("news.sport")
	ann.hear("news.sport")
	site.dial().hello(using("bad")).closedWith(closeBadToken)
}
