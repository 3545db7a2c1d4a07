package ledger

import (
	"net/http"
	"slices"
	"time"
)

// An audit compares the two sides of a book that is no longer written to.
type audit struct {
	*book
	*verdict
	inboxMax int
	lossy    bool // a failover may undo what was accepted
}

// A line is one user's or queue's notifications of one priority, within which order holds.
type line struct{ user, queue, priority string }

func (e *entry) line() line { return line{e.user, e.queue, e.priority} }

func (a audit) all() {
	sent := map[line][]*entry{}
	for _, e := range a.entries {
		sent[e.line()] = append(sent[e.line()], e)
		if e.cancel == http.StatusNotFound {
			a.breach(missing, e, e.accepted, "was unknown to a cancel")
		}
	}
	got := map[line][]firstArrival{}
	for user := range a.arrivals {
		for _, f := range a.firstArrivals(user) {
			got[f.line()] = append(got[f.line()], f)
		}
	}
	for l, entries := range sent {
		if l.user != "" {
			a.inbox(entries, got[l])
		}
	}
	for user, gaps := range a.gaps {
		for _, g := range gaps {
			if g.reason == "reset" && !a.failedOver(span{to: g.at}) {
				a.add(unfounded, "%s at %s", user, clock(g.at))
			}
		}
	}
	a.jobs(sent)
}

func (a audit) failedOver(during span) bool { return slices.ContainsFunc(a.failovers, during.overlaps) }

// exposed reports whether a failover may have undone a step of e that Belfry
// had confirmed. until is the time of its last step that is known.
func (a audit) exposed(e *entry, until time.Time) bool {
	const lag = time.Second // of a replica, or of a firing
	return a.lossy && a.failedOver(span{e.tried, latest(e.accepted, e.due, until).Add(lag)})
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// breach is add, unless a failover accounts for it.
func (a audit) breach(kind finding, e *entry, until time.Time, format string, args ...any) {
	if a.exposed(e, until) {
		a.allow(upset)
	} else {
		a.add(kind, "%s "+format, append([]any{e}, args...)...)
	}
}

// owed reports whether e must arrive.
func (e *entry) owed() bool { return !e.accepted.IsZero() && e.cancel != http.StatusOK }

// timely checks one delivery against its entry's cancel and delay.
func (a audit) timely(e *entry, sentAt, arrived time.Time) {
	if e.cancel == http.StatusOK {
		a.breach(revived, e, sentAt, "was sent at %s", clock(sentAt))
	}
	if e.delay == 0 {
		return
	}
	// sent_at shows an early firing even to a client that came late. It has only milliseconds.
	soonest := latest(e.tried.Add(e.delay).Truncate(time.Millisecond), e.due)
	if sentAt.Before(soonest) || arrived.Before(soonest) {
		a.breach(early, e, sentAt, "was sent at %s and arrived at %s", clock(sentAt), clock(arrived))
	}
}

// precedes reports whether Belfry must deliver e before other, of the same line.
// Requests that overlap, and a firing against a send, have no order.
func (e *entry) precedes(other *entry) bool {
	switch {
	case e.accepted.IsZero() || other.accepted.IsZero() || (e.delay > 0) != (other.delay > 0):
		return false
	case !e.due.Equal(other.due):
		return e.due.Before(other.due)
	case e.request == other.request:
		return e.id < other.id
	}
	return e.accepted.Before(other.tried)
}

// A front holds, of the entries that have passed, the send and the firing that belong last.
type front struct{ sent, fired *entry }

func (f *front) of(e *entry) **entry {
	if e.delay > 0 {
		return &f.fired
	}
	return &f.sent
}

// overtaker returns an entry that has passed though e precedes it, or nil.
func (f front) overtaker(e *entry) *entry {
	if last := *f.of(e); last != nil && e.precedes(last) {
		return last
	}
	return nil
}

func (f *front) pass(e *entry) {
	if last := f.of(e); *last == nil || e.due.After((*last).due) || e.due.Equal((*last).due) && e.id > (*last).id {
		*last = e
	}
}
