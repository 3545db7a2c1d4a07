package main

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long a trial waits for something that should be prompt.
const patience = 30 * time.Second

// A trial is one run of one workload on one product. As with testing.T, a step
// that fails ends its goroutine, and the others end at their next step.
type trial struct {
	*options
	product product
	name    string

	ctx      context.Context
	abort    context.CancelCauseFunc
	figures  []figure
	profiles int
}

// perform runs the workload and returns its first failure.
func (t *trial) perform(ctx context.Context, run func(*trial)) error {
	runtime.GC() // the last trial's garbage is not this one's load
	t.ctx, t.abort = context.WithCancelCause(ctx)
	defer t.abort(nil)
	var running sync.WaitGroup
	running.Go(func() { run(t) })
	running.Wait()
	return context.Cause(t.ctx)
}

// check ends the calling goroutine if err is set or the trial has failed.
func (t *trial) check(err error) {
	if err != nil {
		t.abort(err)
	}
	if t.ctx.Err() != nil {
		runtime.Goexit()
	}
}

// expect fails the trial unless got equals want.
func (t *trial) expect(what string, got, want int) {
	if got != want {
		t.check(fmt.Errorf("%s: got %d, want %d", what, got, want))
	}
}

// scaled applies --scale to a count.
func (t *trial) scaled(n int) int { return max(1, int(float64(n)*t.Scale)) }

// pause lets time pass that is part of the load.
func (t *trial) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-t.ctx.Done():
	}
	t.check(nil)
}

// each calls do(0) to do(n-1), atOnce of them at a time.
func (t *trial) each(n, atOnce int, do func(i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for range atOnce {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	running.Wait()
	t.check(nil)
}

// paced starts do at a fixed rate, however long earlier calls take, while more
// approves of the number started. A stall thus counts against every call that it delays.
func (t *trial) paced(perSecond int, more func(started int) bool, do func(due time.Time)) {
	var running sync.WaitGroup
	defer running.Wait()
	began := time.Now()
	for i := 0; more(i); i++ {
		due := began.Add(time.Duration(i) * time.Second / time.Duration(perSecond))
		t.pause(time.Until(due))
		running.Go(func() { do(due) })
	}
}

// upTo approves of n calls.
func upTo(n int) func(int) bool { return func(started int) bool { return started < n } }

// await polls count until it reaches want, and fails if it stops rising.
func (t *trial) await(what string, want int, count func() int) {
	for seen, rose := 0, time.Now(); ; t.pause(2 * time.Millisecond) {
		switch now := count(); {
		case now >= want:
			return
		case now > seen:
			seen, rose = now, time.Now()
		case time.Since(rose) > patience:
			t.check(fmt.Errorf("only %d of %d %s", seen, want, what))
		}
	}
}
