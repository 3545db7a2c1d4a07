package queue

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-hub/belfry/notification"
)

// maxPerScript bounds how long one script holds Redis.
const maxPerScript = 200

// A parcel is one script call that carries entries for one destination. It is
// atomic, so a failure can't leave a later entry ahead of an earlier one.
type parcel struct {
	*call
	destination
	sources []int // for each entry, the index of its notification
}

type destination struct{ user, topic, queue string }

// parcels sorts entries by destination, keeping their order.
type parcels struct {
	store *Store
	all   []*parcel
	open  map[destination]*parcel
}

func (ps *parcels) add(to destination, source int, args ...any) {
	p := ps.open[to]
	if p == nil || len(p.sources) == maxPerScript {
		p = &parcel{call: ps.store.callFor(to), destination: to}
		ps.all = append(ps.all, p)
		if ps.open != nil {
			ps.open[to] = p
		}
	}
	p.sources = append(p.sources, source)
	p.args = append(p.args, args...)
}

func (s *Store) callFor(to destination) *call {
	switch {
	case to.topic != "":
		return s.script("publish", s.topicKeys(to.topic), s.topicChannel(to.topic))
	case to.queue != "":
		return s.work("enqueue", to.queue)
	}
	return s.script("deliver", s.inboxKeys(to.user))
}

// Deliver takes notifications to their destinations now, whatever their When,
// and keeps their order for each. It reports for each whether every recipient
// already had it. It is safe to repeat for those marked Once.
func (s *Store) Deliver(ctx context.Context, ns []*notification.Notification) (duplicate []bool, err error) {
	began := time.Now()
	ps := parcels{store: s}
	if len(ns) > 1 {
		ps.open = make(map[destination]*parcel, len(ns))
	}
	duplicate = make([]bool, len(ns))
	for i, n := range ns {
		duplicate[i] = true
		priority, tail := int(n.Priority)+1, any(tail(n))
		if n.Topic != "" || n.Queue != "" {
			once := ""
			if n.Once {
				once = n.ID
			}
			ps.add(destination{topic: n.Topic, queue: n.Queue}, i, priority, once, ticksIn(time.Duration(n.TTL)), ticksAt(n.ExpiresAt), tail)
			continue
		}
		terms := any(terms(n))
		for _, user := range n.Recipients() {
			ps.add(destination{user: user}, i, priority, &n.ID, terms, tail)
		}
	}

	calls := make([]*call, 0, len(ps.all))
	for _, p := range ps.all {
		if calls = append(calls, p.call); p.queue != "" {
			calls = append(calls, s.register(p.queue))
		}
	}
	if err := s.run(ctx, writes, calls...); err != nil {
		return nil, err
	}
	for _, p := range ps.all {
		outcomes := p.reply()
		if p.topic != "" {
			outcomes = outcomes.at(1)
		}
		for i, outcome := range outcomes.text() {
			duplicate[p.sources[i]] = duplicate[p.sources[i]] && outcome == 'd'
		}
	}
	return duplicate, s.followUp(ctx, began.Add(Patience), ns, ps.all)
}

// terms returns what deliver.lua must know of n besides its entry, which for a
// plain notification is nothing.
func terms(n *notification.Notification) string {
	if !n.Once && !n.Transient && n.Key == "" && n.TTL == 0 && n.ExpiresAt.IsZero() && n.Fallback == nil {
		return ""
	}
	var flags string
	var fallback notification.Duration
	if n.Once {
		flags = "o"
	}
	if n.Transient {
		flags += "t"
	}
	if n.Fallback != nil {
		fallback = n.Fallback.After
	}
	return fmt.Sprintf("%d %d %d %d %s %s %s", ticksIn(time.Duration(n.TTL)), ticksAt(n.ExpiresAt),
		ticksIn(time.Duration(fallback)), ticksAt(n.Origin.Accepted), flags, n.Origin.Topic, n.Key)
}

// followUp starts the work in other slots that a delivery calls for. It runs
// for duplicates too, so that a retry completes a send that failed in between.
func (s *Store) followUp(ctx context.Context, deadline time.Time, ns []*notification.Notification, sent []*parcel) error {
	var calls []*call
	for _, p := range sent {
		if p.topic != "" && p.reply().at(0).bool() {
			calls = append(calls, s.wantFanOut(p.topic))
		}
	}
	var timers []*Task
	for _, n := range ns {
		if n.Fallback != nil {
			timers = append(timers, fallbackTimer(n))
		}
	}
	if calls == nil && timers == nil {
		return nil
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if _, err := s.Schedule(ctx, timers...); err != nil {
		return err
	}
	return s.run(ctx, writes, calls...)
}
