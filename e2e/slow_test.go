package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/belfry-hub/belfry/internal/testbed"
)

// The race detector makes JSON slow, so the suite encodes and decodes heavyMark in place of heavyBody.
const heavyMark = "(50 KB)"

var heavyBody = strings.Repeat("x", 50_000)

// stalled connects a client that reads only as fast as the test takes its events.
func (c caller) stalled(user string) *client {
	c.t.Helper()
	socket, _ := c.handshake(0)
	return socket.hello(using(testbed.Token(user, "*")))
}

func (c caller) sendHeavy(fields doc, titles []string) {
	c.t.Helper()
	for chunk := range slices.Chunk(titles, 20) {
		var notifications []doc
		for _, title := range chunk {
			notifications = append(notifications, fields.with(doc{"title": title, "body": heavyMark}))
		}
		body := strings.ReplaceAll(encode(doc{"notifications": notifications}), heavyMark, heavyBody)
		// Past the OpenAPI check, which would parse it all.
		call := c.begin("POST", batchPath, body)
		call.answer().is(http.StatusAccepted, nil)
		call.Close()
	}
}

func TestStalledClientHoldsUpNobodyAndLosesNothing(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	slow, quick := site.stalled("ann").sync("ann"), site.connect("ann")
	names := numbered("n", 250) // more than the sockets' buffers hold
	site.sendHeavy(doc{"user": "ann"}, names)
	quick.expect(names...)
	slow.expect(names...).must(t, doc{"body": heavyMark})
}

func TestListenerThatCannotKeepUpIsClosed(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	slow := site.stalled("ann").sync("ann")
	slow.subscribe("news")
	// The node waits only some seconds for the client to take its close frame, so the client starts reading at once.
	for sent := 0; site.get("/v1/topics/news").ok(nil).has(doc{"listeners": 1}); sent += 20 {
		equal(t, sent < 1000, true)
		site.sendHeavy(doc{"topic": "news"}, numbered("n", 20))
	}
	slow.closedWith(websocket.StatusTryAgainLater)
}
