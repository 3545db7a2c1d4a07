package e2e

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/belfry-hub/belfry/internal/testbed"
)

// admitted reports whether a connect frame is answered with connected.
func (c caller) admitted(options ...doc) bool {
	c.t.Helper()
	return c.dial().hello(options...).take(func(event doc) bool { return event["type"] == "connected" }) != nil
}

func TestSocketsThatHaveNotSentConnectAreBounded(t *testing.T) {
	t.Parallel()
	const bound, lifetime = 20, 10 * time.Second
	site := newSiege(t, 64, settings{"BELFRY_MAX_HANDSHAKES": "20"})
	start := time.Now()
	var silent []*socket
	for range 10 * bound {
		if socket, status := site.handshake(1); status == http.StatusSwitchingProtocols {
			silent = append(silent, socket)
		} else {
			equal(t, status, http.StatusServiceUnavailable)
		}
	}
	// On a slow machine the first ones time out and make room.
	if most := bound * (1 + int(time.Since(start)/lifetime)); len(silent) < bound-1 || len(silent) > most {
		t.Errorf("%d sockets were let in", len(silent))
	}
	site.served()
	for _, socket := range silent {
		socket.closedWith(closeNoConnect)
	}
	for range 2 * bound {
		site.connect("ann")
	}
}

func TestConnectionsAndGuestsAreBounded(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 64, settings{"BELFRY_MAX_CONNECTIONS": "21", "BELFRY_MAX_GUESTS": "10", "BELFRY_PUBLIC_TOPICS": "news"})
	refuse := func(count int, cause string, options ...doc) {
		for range count {
			refused := site.dial().hello(options...)
			refused.closedWith(closeTooMany)
			equal(t, mentions(refused.err.Error(), cause), true)
		}
	}
	guest := site.dial().hello()
	guest.await("connected")
	for range 9 {
		equal(t, site.admitted(), true)
	}
	refuse(100, "limit of guests")
	for _, user := range numbered("u", 10) {
		site.connect(user)
	}
	refuse(200, "limit of connections", using(testbed.Token("late")))
	site.served()

	guest.close()
	eventually(t, func() error {
		if !site.admitted() {
			return errors.New("a closed connection keeps its place")
		}
		return nil
	})
	refuse(1, "limit")
}

var overLimit = doc{"type": "error", "code": "limit"}

func TestPatternsOfANodeAreBounded(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 64, settings{"BELFRY_MAX_PATTERNS": "20"})
	ann, bob := site.listen("ann", numbered("a.*", 19)...), site.listen("bob", "news")
	for _, pattern := range numbered("b.*", 200) {
		bob.ask(subscription(pattern)).must(t, overLimit).must(t, doc{"pattern": pattern})
	}
	ann.subscribe("news") // the node has that one already
	site.publish("b.x0000", "news")
	ann.hear("news")
	bob.hear("news")
	site.served()

	ann.ask(doc{"type": "unsubscribe", "pattern": "a.*0000"}).must(t, granted)
	bob.subscribe("b.*0000")
	bob.ask(subscription("b.*0001")).must(t, overLimit)
}

func TestStalledListenersShareWhatWaitsForThem(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 128)
	for _, user := range numbered("u", 80) {
		site.stalled(user).sync(user).subscribe("news")
	}
	site.sendHeavy(doc{"topic": "news"}, numbered("n", 250)) // 1 GB, if each had its own copy
	site.served()
	site.awaitDoc("/v1/topics/news", doc{"listeners": 0})
}

func TestStalledInboxesLeaveTheirBacklogInRedis(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 128)
	var devices []*client
	for range 16 {
		devices = append(devices, site.stalled("ann").sync("ann"))
	}
	names := numbered("n", 250)
	site.sendHeavy(doc{"user": "ann"}, names)
	for range 16 {
		site.stalled("ann").await("connected")
	}
	site.served()
	devices[0].expect(names...)
}

func TestSendsThatWaitForRedisAreBounded(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 512)
	item := `{"user":"ann","title":"a","body":"` + heavyBody + `"}`
	large := `{"notifications":[` + strings.Repeat(item+",", 79) + item + `]}`
	site.server.Freeze()
	var senders []*rawCall
	for range 1000 {
		senders = append(senders, site.begin("POST", sendPath, `{"user":"ann","title":"a"}`))
	}
	for range 160 { // 640 MB, ten times what a node takes in at once
		senders = append(senders, site.begin("POST", batchPath, large))
	}
	codes := map[string]int{}
	for _, sender := range senders {
		answer := sender.answer()
		answer.refused(http.StatusServiceUnavailable)
		codes[decode(answer.raw).doc("error").text("code")]++
	}
	// On a slow machine all may time out before the bound is reached, so only the memory shows that it holds.
	t.Log(codes)
	site.server.Thaw()
	site.awaitReadiness(http.StatusOK)
	site.served()
}
