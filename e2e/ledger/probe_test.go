package ledger

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// within reports whether done came true in time.
func (r *run) within(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); pause(r.ctx, 10*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// reach sends to each user through a node, and reports whether all of them had
// something in time. It sends anew each second, since a failover or a full
// inbox may take one notification; the audit judges that.
func (r *run) reach(limit time.Duration, node int, users []string, like entry) bool {
	ctx, cancel := context.WithTimeout(r.ctx, limit)
	defer cancel()
	var sent []*entry
	users = slices.Clone(users)
	for len(users) > 0 && ctx.Err() == nil {
		entries := make([]*entry, len(users))
		for i, user := range users {
			entries[i] = new(like)
			entries[i].user = user
		}
		r.send(ctx, node, entries)
		sent = append(sent, entries...)
		r.within(time.Second+like.delay, func() bool {
			for _, e := range r.book.arrived(sent) {
				users = slices.DeleteFunc(users, func(user string) bool { return user == e.user })
			}
			return len(users) == 0
		})
	}
	return len(users) == 0
}

// timeRecovery returns how long it takes until what is sent through every node
// reaches connections on every node. Those stay open through a fault of Redis.
func (r *run) timeRecovery() (took time.Duration, recovered bool) {
	began := time.Now()
	var probes sync.WaitGroup
	var failed atomic.Bool
	for node := range nodeCount {
		probes.Go(func() {
			if !r.reach(3*r.recovery, node, r.anchored, entry{priority: "high"}) {
				failed.Store(true)
			}
		})
	}
	probes.Wait()
	return time.Since(began), !failed.Load()
}

// drain returns when nothing more can arrive. It sends each user a notification
// that fires last and is replayed last, and then waits for the queues to empty.
func (r *run) drain() {
	if !r.reach(2*time.Minute, anyNode, r.users, entry{priority: "low", delay: longestDelay * time.Millisecond}) {
		r.t.Error("the last notifications did not arrive")
	}
	for _, queue := range queues {
		var depth struct{ Ready, Leased, Delayed, Dead int }
		empty := r.within(2*time.Minute, func() bool {
			pause(r.ctx, 100*time.Millisecond)
			r.insist(r.ctx, anyNode, "GET /v1/queues/"+queue, nil, &depth)
			return depth.Ready+depth.Leased+depth.Delayed == 0
		})
		if !empty || depth.Dead > 0 {
			r.t.Errorf("the queue %s ended with %+v", queue, depth)
		}
	}
}
