package queue

import (
	"testing"
	"time"

	"github.com/belfry-hub/belfry/internal/testbed"
)

// A Store on its own makes no other call that would notice the failover.
func TestReplayFromACursorFollowsAClusterFailover(t *testing.T) {
	cluster, err := testbed.StartCluster(testbed.RedisOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	store, err := Open(Options{URL: cluster.URL(), Prefix: "belfry", InboxMax: 10, InboxTTL: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	page, err := store.Replay(t.Context(), "ann", Cursor{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, master := range cluster.Masters() {
		if exists, _ := master.Do("exists", store.metaKey("ann")).Bool(); exists {
			master.Kill()
		}
	}
	if err := testbed.Poll(func() error {
		_, err := store.Replay(t.Context(), "ann", At(page.Epoch, page.Position), 0)
		return err
	}); err != nil {
		t.Errorf("the replay never reached the new master: %v", err)
	}
}
