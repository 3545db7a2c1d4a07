package e2e

import (
	"net/http"
	"strings"
	"testing"
)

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
