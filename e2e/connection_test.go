package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/belfry-hub/belfry/internal/testbed"
)

func TestFirstFrameMustBeConnect(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	silent := site.dial()
	for _, frame := range []string{"hello", "[]", "{}", `{"type":"subscribe","pattern":"a"}`, `{"type":"connect","token":7}`} {
		socket := site.dial()
		socket.write(frame)
		socket.closedWith(closeNoConnect)
	}
	silent.closedWith(closeNoConnect)
}

func TestBadFramesAreAnsweredAndTheConnectionStays(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.listen("ann")
	for _, frame := range []doc{
		{}, {"type": "dance"}, {"type": "subscribe"}, {"type": "subscribe", "pattern": true}, {"type": "ack"},
		{"type": "connect", "token": testbed.Token("bob")},
	} {
		equal(t, ann.ask(frame).must(t, invalidFrame).text("message") != "", true)
	}
	for _, frame := range []string{"{", "[]", `{"type":"` + "\xff" + `"}`} {
		ann.write(frame)
		ann.news().must(t, invalidFrame)
	}
	ann.write(subscription("news")) // without a ref, so without an answer
	ann.subscribe("other")
	site.publish("news")
	ann.hear("news")
}

func TestFramesSentBehindConnectWaitTheirTurn(t *testing.T) {
	t.Parallel()
	ann := newSite(t).dial().hello(using(testbed.Token("ann", "*")))
	ann.write(subscription("news").with(doc{"ref": "1"}))
	ann.next().must(t, doc{"type": "connected"})
	ann.news().must(t, doc{"type": "ok", "ref": "1"})
}

func TestFrameSizeIsLimited(t *testing.T) {
	t.Parallel()
	ann := newSite(t).listen("ann")
	frame := encode(subscription("news").with(doc{"ref": "1"}))
	frame += strings.Repeat(" ", 16<<10-len(frame))
	ann.write(frame)
	ann.news().must(t, granted)
	ann.write(frame + " ")
	ann.closedWith(websocket.StatusMessageTooBig)
}

// Not parallel: other tests could slow the flood down to the allowed rate.
func TestFloodOfFramesIsClosed(t *testing.T) {
	ann := newSite(t).listen("ann")
	frame := []byte(`{"type":"unsubscribe","pattern":"news"}`)
	for range 5000 {
		if ann.conn.Write(t.Context(), websocket.MessageText, frame) != nil {
			break
		}
	}
	ann.closedWith(closeTooMany)
}

func TestUserHas64ConnectionsOnEachNode(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	var last *client
	for range 64 {
		last = site.connect("ann")
	}
	site.dial().hello(using(testbed.Token("ann"))).closedWith(closeTooMany)
	site.connect("bob")
	site.addNode().connect("ann")
	last.close()
	eventually(t, func() error {
		if site.dial().hello(using(testbed.Token("ann"))).take(func(event doc) bool { return event["type"] == "synced" }) == nil {
			return errors.New("a closed connection keeps its place")
		}
		return nil
	})
}

func TestPingsComeAndAnUnansweredOneEndsTheConnection(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_PING": "1s"})
	ann := site.dial().hello(using(testbed.Token("ann")))
	ann.next().must(t, doc{"type": "connected", "ping": 1})

	dead, _ := site.handshake(0) // reads no further than the test does, so it sends no pong
	dead.hello(using(testbed.Token("bob"))).next()
	site.awaitDoc("/v1/users/bob", doc{"online": true})
	site.awaitDoc("/v1/users/bob", doc{"online": false})

	ann.await("ping")
	ann.await("ping")
	site.send("ann", "alive")
	ann.expect("alive")
}

func TestDrainSpreadsClosesAndLosesNothing(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	leaving := site.addNode(settings{"BELFRY_DRAIN": "3s"})
	var clients []*client
	for range 20 {
		clients = append(clients, leaving.connect("ann"))
	}
	start := time.Now()
	leaving.Terminate()
	leaving.awaitReadiness(http.StatusServiceUnavailable)
	leaving.get("/healthz").ok(nil)
	site.send("ann", "meanwhile")
	for _, client := range clients {
		client.closedWith(websocket.StatusServiceRestart)
	}
	equal(t, time.Since(start) > time.Second, true)
	check(t, leaving.Wait())
	site.connect("ann", from(clients[0].cursor())).replayed("meanwhile")
}

func TestRefAndFieldsOfAFrameAreBounded(t *testing.T) {
	t.Parallel()
	ann := newSite(t).listen("ann")
	ann.write(encode(subscription("news").with(doc{"ref": strings.Repeat("r", 510)})))
	ann.news().must(t, granted)
	ann.write(encode(subscription("news").with(doc{"ref": strings.Repeat("r", 511)})))
	ann.news().must(t, doc{"type": "error", "code": "invalid_frame"})

	wide := subscription("news")
	for i := range 64 {
		wide[fmt.Sprint("x", i)] = 1
	}
	ann.write(encode(wide))
	ann.news().must(t, doc{"type": "error", "code": "invalid_frame"})
}
