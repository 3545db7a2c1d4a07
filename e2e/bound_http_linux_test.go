package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestUserWithUnfinishedBodiesHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 96)
	hog := site.as("hog")
	for range 40 { // five times what all users share
		hog.say(hog.head("POST", "/v1/inbox/read", length(4<<20)), "{")
	}
	eventually(t, func() error { return hog.get("/v1/inbox").differs(http.StatusTooManyRequests, nil) })
	site.as("ann").post("/v1/inbox/read", `{"all":true}`+strings.Repeat(" ", 100<<10)).ok(doc{"unread": 0})
	site.served()
}

func TestChunkedBodiesAreChargedForWhatHasArrived(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 256)
	large := strings.Repeat(" ", 4<<20-100)
	refusals := make(chan error, 80)
	for _, user := range numbered("u", cap(refusals)) { // ten times what all users share
		call := site.as(user).beginChunked("/v1/inbox/read", large, "")
		go func() {
			_, err := call.Read(make([]byte, 1))
			refusals <- err
		}()
	}
	for range cap(refusals) - 8 {
		<-refusals
	}
	site.served()
	site.beginChunked(sendPath, `{"user":"ann","title":"a"}`, lastChunk).answer().is(http.StatusAccepted, nil)
}

func TestHTTPConnectionsAreBoundedAndWebSocketsDoNotCount(t *testing.T) {
	t.Parallel()
	const bound = 20
	site := newSiege(t, 64, settings{"BELFRY_MAX_HTTP_CONNECTIONS": fmt.Sprint(bound)})
	for _, user := range numbered("u", 2*bound) {
		site.connect(user)
	}
	var held []*rawCall
	for len(held) <= bound {
		call := site.begin("GET", "/healthz", "")
		if answer := call.answer(); answer.status != http.StatusOK {
			answer.refused(http.StatusServiceUnavailable, "too many HTTP connections")
			break
		}
		held = append(held, call)
	}
	if len(held) > bound || len(held) < bound-3 { // the harness keeps some open
		t.Fatalf("%d connections were let in", len(held))
	}
	site.served()
	for _, call := range held {
		call.Close()
	}
	eventually(t, func() error { return site.begin("GET", "/healthz", "").answer().differs(http.StatusOK, nil) })
}

func TestHeadersThatNeverEndAreDropped(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 128)
	padded := func(bytes int) string {
		return "GET /healthz HTTP/1.1\r\nHost: belfry\r\nX-Padding: " + strings.Repeat("x", bytes) + "\r\n"
	}
	site.say(padded(31<<10), "\r\n").answer().ok(nil)
	for _, bytes := range []int{41 << 10, 320 << 10} {
		site.say(padded(bytes), "\r\n").answer().is(http.StatusRequestHeaderFieldsTooLarge, nil)
	}
	var slow []*rawCall
	for range 250 {
		slow = append(slow, site.say(), site.say(padded(31<<10)))
	}
	site.served()
	for _, call := range slow {
		call.dropped()
	}
}

func TestBodyThatNeverEndsIsDropped(t *testing.T) {
	t.Parallel()
	site := newSiege(t, 64)
	whole := `{"user":"ann","title":"a"}`
	slow := []*rawCall{site.say(site.head("POST", sendPath, length(1000)), whole), site.beginChunked(sendPath, whole, "")}
	anyone := site.bearing("")
	stranger := anyone.say(anyone.head("POST", sendPath, length(1000)))
	site.served()
	for _, call := range slow {
		call.answer().refused(http.StatusBadRequest, "body")
	}
	stranger.dropped()
	site.lists("ann")
}
