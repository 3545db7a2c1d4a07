package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/belfry-hub/belfry/internal/testbed"
)

// peakMemory is the most that the node has held, in bytes.
func (n *node) peakMemory() int {
	n.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.PID()))
	check(n.t, err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	_, err = fmt.Sscan(line, &kibibytes)
	check(n.t, err)
	return kibibytes << 10
}

// newPlainSite starts a site on its own Redis, without the race detector, which multiplies memory and time.
func newPlainSite(t *testing.T, with ...settings) (*site, *testbed.Redis) {
	t.Helper()
	server := ownRedis(t, testbed.RedisOptions{})
	plain, err := plainProgram()
	check(t, err)
	return newSiteOf(t, plain, server, with...), server
}

// A siege is a site under overload, and a user who connected before it began.
type siege struct {
	*site
	server    *testbed.Redis
	bystander *client
}

// newSiege fails the test if, by its end, the node has ever held that much memory.
func newSiege(t *testing.T, mebibytes int, with ...settings) siege {
	t.Helper()
	site, server := newPlainSite(t, with...)
	t.Cleanup(func() { site.peakedBelow(mebibytes) })
	return siege{site, server, site.connect("bystander")}
}

// served requires that the bystander gets a notification and can mark it read.
func (s siege) served() {
	s.t.Helper()
	ids := s.send("bystander", "still served")
	s.bystander.await("notification").must(s.t, doc{"id": ids[0]})
	s.as("bystander").post("/v1/inbox/read", only(ids...)).ok(doc{"unread": 0})
}

func (n *node) peakedBelow(mebibytes int) {
	n.t.Helper()
	peak := n.peakMemory() >> 20
	if n.t.Logf("the node peaked at %d MiB", peak); peak >= mebibytes {
		n.t.Errorf("want less than %d MiB", mebibytes)
	}
}
