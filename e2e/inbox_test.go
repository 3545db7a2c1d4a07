package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestHistoryIsNewestFirstAndPagesStayPut(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.as("ann")
	ann.get("/v1/inbox").ok(doc{"notifications": []doc{}, "unread": 0, "next": nil})
	names := numbered("n", 45)
	var notifications []doc
	for i, name := range names {
		notifications = append(notifications, doc{"user": "ann", "id": name, "title": name, "priority": priorities[i%3], "data": i})
	}
	site.batch(notifications...)
	slices.Reverse(names)

	first := ann.get("/v1/inbox").ok(doc{"unread": 45})
	same(t, titles(first.docs("notifications")), names[:20]...)
	first.docs("notifications")[0].must(t, doc{"id": names[0], "priority": "low", "data": 44, "read": false})

	site.send("ann", "newer")
	site.connect("ann", from(first.text("cursor"))).replayed("newer")
	site.change("ann", "remove", only(names[0], names[19], names[20]))
	rest := ann.get("/v1/inbox?limit=24&page=" + url.QueryEscape(first.text("next"))).ok(doc{"next": nil})
	same(t, titles(rest.docs("notifications")), names[21:]...)

	site.change("ann", "read", only(names[2:42]...))
	same(t, titles(ann.all("/v1/inbox?unread=true&limit=2", "notifications")), "newer", names[1], names[42], names[43], names[44])
}

func TestChangesReachEveryDeviceWithTheCount(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ids := site.send("ann", "a", "b", "c")
	devices := []*client{site.connect("ann"), site.addNode().connect("ann")}
	step := func(verb string, body doc, change string, what doc, unread int) {
		t.Helper()
		site.as("ann").post("/v1/inbox/"+verb, body).ok(doc{"unread": unread})
		for _, device := range devices {
			device.changed(change, what, unread)
		}
	}
	step("read", only(ids[0], "unknown", ids[0]), "read", only(ids[0]), 2)
	site.change("ann", "read", only(ids[0], "unknown")).must(t, doc{"unread": 2}) // changes nothing, so says nothing
	site.lists("ann", "c", "b", "a")[2].must(t, doc{"read": true})
	site.connect("ann").replayed("b", "c")

	step("remove", only(ids[1]), "removed", only(ids[1]), 1)
	step("read", everything, "read", everything, 0)
	site.connect("ann").replayed()
	step("unread", only(ids[0]), "unread", only(ids[0]), 1)
	step("unread", everything, "unread", everything, 2)
	site.connect("ann").replayed("a", "c")
	step("remove", everything, "removed", everything, 0)
	site.lists("ann")
}

func TestAllStopsAtTheCursorThatThePersonSaw(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ids := site.send("ann", "seen")
	seen := everything.with(doc{"cursor": site.as("ann").get("/v1/inbox").ok(nil)["cursor"]})
	site.sendEach(doc{"user": "ann", "priority": "high"}, "unseen")
	ann := site.connect("ann")
	site.change("ann", "read", seen).must(t, doc{"unread": 1})
	ann.changed("read", doc{"ids": ids, "all": nil}, 1)
	site.change("ann", "remove", seen)
	site.lists("ann", "unseen")
}

func TestCountAgreesWithTheListWhenNotificationsLeave(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_INBOX_MAX": "3"})
	reload := func(want ...string) {
		t.Helper()
		site.lists("ann", want...)
		site.connect("ann").synced.must(t, doc{"unread": len(want)})
	}
	site.send("ann", "a", "b")
	reload("b", "a")
	reload("b", "a")
	site.notify(doc{"user": "ann", "title": "expires", "ttl": "100ms"})
	site.pass(100 * time.Millisecond)
	reload("b", "a")
	site.sendEach(doc{"user": "ann", "key": "k"}, "replaced", "c")
	reload("c", "b", "a")
	site.send("ann", "d")
	reload("d", "c", "b")
}

func TestWhatWasReadOrRemovedCausesNoGap(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_INBOX_MAX": "2"})
	start := site.connect("ann").cursor()
	ids := site.send("ann", "read", "removed")
	site.change("ann", "read", only(ids[0]))
	site.change("ann", "remove", only(ids[1]))
	site.send("ann", "a")
	site.lists("ann", "a", "read")
	site.send("ann", "b")
	site.connect("ann", from(start)).replayed("a", "b")
}

func TestCountSurvivesRacingDevices(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ids := site.send("ann", numbered("n", 40)...)
	var devices sync.WaitGroup
	for _, node := range slices.Repeat(site.grow(2), 2) {
		devices.Go(func() {
			for _, id := range ids[1:] {
				node.change("ann", "read", only(id))
			}
		})
	}
	devices.Wait()
	site.connect("ann").replayed("n0000").synced.must(t, doc{"unread": 1})
}

func TestTokenReachesOnlyItsOwnInbox(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ids := site.send("ann", "private")
	bob := site.as("bob")
	bob.get("/v1/inbox").ok(doc{"notifications": []doc{}})
	for _, verb := range []string{"read", "remove"} {
		bob.post("/v1/inbox/"+verb, only(ids...)).ok(doc{"unread": 0})
		bob.post("/v1/inbox/"+verb, everything).ok(doc{"unread": 0})
		bob.post("/v1/inbox/"+verb, everything.with(doc{"user": "ann"})).invalid("user")
	}
	bob.post("/v1/inbox/snooze", doc{"ids": ids, "delay": "1h"}).ok(doc{"unread": 0})
	site.connect("ann").replayed("private")
}

func TestUserInAPathIsPercentEncoded(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	for _, name := range awkwardNames {
		site.notify(doc{"user": name, "title": name, "id": name, "key": name})
	}
	for _, name := range awkwardNames {
		site.lists(name, name)[0].must(t, doc{"id": name, "key": name})
		site.change(name, "read", only(name)).must(t, doc{"unread": 0})
	}
	site.get("/v1/users/a%0Ab/inbox").invalid("user")
}

func TestMalformedInboxRequestsChangeNothing(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ids := site.send("ann", "a")
	ann := site.as("ann")
	for query, field := range map[string]string{"limit=0": "limit", "limit=101": "limit", "limit=many": "limit", "page=%21": "page", "unread=maybe": "unread"} {
		ann.get("/v1/inbox?" + query).invalid(field)
	}
	for _, verb := range []string{"read", "unread", "remove"} {
		path := "/v1/inbox/" + verb
		ann.post(path, doc{}).refused(http.StatusBadRequest, "ids", "all")
		ann.post(path, doc{"all": false}).refused(http.StatusBadRequest, "all")
		ann.post(path, doc{"ids": ids, "all": true}).refused(http.StatusBadRequest, "ids", "all")
		ann.post(path, doc{"ids": ids[0]}).invalid("ids")
		ann.post(path, only(ids[0], "")).invalid("ids")
		ann.post(path, only(append(numbered("n", 1000), ids[0])...)).invalid("ids")
		ann.post(path, everything.with(doc{"cursor": "nonsense"})).invalid("cursor")
	}
	ann.post("/v1/inbox/snooze", only(ids...)).refused(http.StatusBadRequest, "delay")
	ann.post("/v1/inbox/snooze", doc{"ids": ids, "delay": "soon"}).invalid("delay")
	ann.post("/v1/inbox/snooze", doc{"ids": ids, "delay": "2000d"}).invalid("delay")
	ann.post("/v1/inbox/snooze", doc{"all": true, "delay": "1h"}).refused(http.StatusBadRequest)
	site.connect("ann").replayed("a")
}

// Not parallel: other tests could slow the flood down to the allowed rate.
func TestFloodOfRequestsLimitsOnlyThatUser(t *testing.T) {
	site := newSite(t)
	ann := site.as("ann")
	for range 100 {
		ann.get("/v1/inbox").ok(nil)
	}
	answer := ann.get("/v1/inbox")
	for i := 0; i < 2000 && answer.status == http.StatusOK; i++ {
		answer = ann.get("/v1/inbox")
	}
	answer.refused(http.StatusTooManyRequests)
	site.as("bob").get("/v1/inbox").ok(nil)
	site.lists("ann")
}
