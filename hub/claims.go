package hub

import (
	"context"
	"sync"
	"time"

	"github.com/belfry-hub/belfry/queue"
)

// claims holds this node's blocked workers. They wait in line in the node, and
// only the first of each queue asks Redis, when a signal or a deadline says to.
type claims struct {
	mu    sync.Mutex
	lines map[string]*line

	failing sync.Map // the names of the queues whose last claim failed
}

type line struct {
	turn    chan struct{} // held by the first
	wake    alarm
	waiting int
}

func (c *claims) join(queue string) (l *line, leave func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l = c.lines[queue]; l == nil {
		l = &line{turn: make(chan struct{}, 1), wake: newAlarm()}
		c.lines[queue] = l
	}
	l.waiting++
	return l, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if l.waiting--; l.waiting == 0 {
			delete(c.lines, queue)
		}
	}
}

func (c *claims) wake(queue string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l := c.lines[queue]; l != nil {
		l.wake.ring()
	}
}

// Claim leases jobs, and waits up to wait for some if there are none. It gives
// up early, with none, when ctx ends or the node drains.
func (h *Hub) Claim(ctx context.Context, name string, claim queue.Claim, wait time.Duration) ([]queue.Job, error) {
	if jobs, _, err := h.claimNow(ctx, name, claim); len(jobs) > 0 || err != nil || wait == 0 {
		return jobs, err
	}
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(h.working, cancel)()
	l, leave := h.claims.join(name)
	defer leave()

	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-waiting.Done():
	}
	for waiting.Err() == nil {
		jobs, next, err := h.claimNow(ctx, name, claim)
		if len(jobs) > 0 || err != nil {
			return jobs, err
		}
		sleep(waiting, min(next, longestSleep), l.wake)
	}
	return nil, nil
}

// claimNow asks again for as long as the script says that it had too much to tidy.
// It outlasts ctx, because jobs that Redis has leased must reach the worker.
func (h *Hub) claimNow(ctx context.Context, name string, claim queue.Claim) (jobs []queue.Job, next time.Duration, err error) {
	for len(jobs) == 0 && next == 0 && err == nil && ctx.Err() == nil {
		_, claim.Wary = h.claims.failing.Load(name)
		if jobs, next, err = h.store.Claim(context.WithoutCancel(ctx), name, claim); err != nil {
			h.claims.failing.Store(name, true)
		} else if claim.Wary {
			h.claims.failing.Delete(name)
		}
	}
	return jobs, next, err
}
