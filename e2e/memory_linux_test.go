package e2e

import (
	"testing"
	"time"
)

func TestHugeReplayToASlowReaderCompletesInBoundedMemory(t *testing.T) {
	t.Parallel()
	site, _ := newPlainSite(t)
	names := numbered("n", 3000)
	for i, priority := range priorities {
		site.sendHeavy(doc{"user": "ann", "priority": priority}, names[i*1000:][:1000])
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
