package web

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"
)

// A budget bounds how much of something is in use at one time.
type budget struct {
	limit int64
	used  atomic.Int64
}

// take reports whether n more fits. If so the caller must give it back.
func (b *budget) take(n int64) bool {
	if b.used.Add(n) > b.limit {
		b.give(n)
		return false
	}
	return true
}

func (b *budget) give(n int64) { b.used.Add(-n) }

// A tally counts what happens within a second. It is not safe for concurrent use.
type tally struct {
	began time.Time
	count int
}

// add counts one more, and returns how many there have been in this second.
func (t *tally) add() int {
	if now := time.Now(); now.Sub(t.began) >= time.Second {
		*t = tally{began: now}
	}
	t.count++
	return t.count
}

// tallies keeps a tally for each name, and forgets those gone quiet. It is safe for concurrent use.
type tallies struct {
	mu          sync.Mutex
	recent, old map[string]*tally
	turned      time.Time
}

func (t *tallies) add(name string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.turned) >= time.Second {
		t.recent, t.old, t.turned = map[string]*tally{}, t.recent, time.Now()
	}
	t.recent[name] = cmp.Or(t.recent[name], t.old[name], new(tally))
	return t.recent[name].add()
}
