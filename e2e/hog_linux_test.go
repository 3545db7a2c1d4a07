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
