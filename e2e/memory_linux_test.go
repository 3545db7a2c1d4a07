package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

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

func TestHugeReplayToASlowReaderCompletesInBoundedMemory(t *testing.T) {
	t.Parallel()
	site := newSiteOn(t, ownRedis(t, testbed.RedisOptions{}))
	// The race detector would multiply both the memory and the time.
	plain, err := testbed.Build(t.TempDir(), false)
	check(t, err)
	site.program = plain
	sender := site.addNode()
	names := numbered("n", 3000)
	for i, priority := range priorities {
		sender.sendHeavy(doc{"user": "ann", "priority": priority}, names[i*1000:][:1000])
	}
	fresh := site.addNode()
	before := fresh.peakMemory()
	ann := fresh.stalled("ann")
	ann.await("connected")
	ann.expect(names[:10]...)
	site.pass(time.Second)
	ann.expect(names[10:]...)
	ann.next().must(t, doc{"type": "synced", "unread": 3000})
	if grown, replay := fresh.peakMemory()-before, len(names)*len(heavyBody); grown > replay/2 {
		t.Errorf("the node grew by %d MB for a replay of %d MB", grown>>20, replay>>20)
	}
}
