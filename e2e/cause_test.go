package e2e

import (
	"net/http"
	"testing"

	"github.com/belfry-hub/belfry/internal/testbed"
)

func TestAChangeRefusesAQueryThatItWouldIgnore(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.send("ann", "kept")
	site.post(sendPath+"?delay=5m", doc{"user": "ann", "title": "early"}).refused(http.StatusBadRequest, "delay")
	site.post("/v1/queues/mail/claim?wait=30s", nil).refused(http.StatusBadRequest, "wait")
	site.delete("/v1/queues/mail/dead?id=x").refused(http.StatusBadRequest, "id")
	site.as("ann").post("/v1/inbox/remove?unread=false", doc{"all": true}).refused(http.StatusBadRequest, "unread")
	site.lists("ann", "kept")
}

func TestAFullRedisIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	server := ownRedis(t, testbed.RedisOptions{})
	site := newSiteOn(t, server)
	site.send("ann", "before")
	check(t, server.Do("config", "set", "maxmemory", 1).Err())
	for _, destination := range []doc{{"user": "ann"}, {"user": "bob"}, {"queue": "mail"}, {"user": "ann", "delay": "1h"}} {
		site.post(sendPath, destination.with(doc{"title": "refused"})).refused(http.StatusServiceUnavailable, "out of memory")
	}
	check(t, server.Do("config", "set", "maxmemory", 0).Err())
	site.lists("ann", "before")
}

func TestAReplaySkipsWhatWasReadInTheMiddleOfIt(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.send("ann", "old")
	cursor := site.connect("ann").cursor()
	ids := site.send("ann", "a", "b", "c", "d")
	site.connect("ann", from(cursor)).replayed("a", "b", "c", "d")
	site.change("ann", "read", only(ids[3]))
	site.connect("ann", from(cursor)).replayed("a", "b", "c")
	site.change("ann", "read", only(ids[1]))
	site.change("ann", "remove", only(ids[3]))
	site.connect("ann", from(cursor)).replayed("a", "c")
}

func TestAFullRedisCanBeEmptiedWhileWaitingForReplicas(t *testing.T) {
	t.Parallel()
	set := ownStore(t, "sentinel", testbed.RedisOptions{})
	site := newSiteOn(t, set, waitForOne)
	eventually(t, func() error {
		return site.post(sendPath, doc{"queue": "mail", "title": "a"}).differs(http.StatusAccepted, nil)
	})
	check(t, set.Servers().Masters()[0].Do("config", "set", "maxmemory", 1).Err())
	site.post(sendPath, doc{"queue": "mail", "title": "b"}).refused(http.StatusServiceUnavailable, "out of memory")
	site.delete("/v1/queues/mail").ok(nil)
}
