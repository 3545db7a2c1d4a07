package ledger

import (
	"slices"
	"sort"
	"time"
)

// A firstArrival is the first time that an entry reached its user.
type firstArrival struct {
	*entry
	sentAt time.Time
	index  int // among all of the user's arrivals
}

// firstArrivals checks each of a user's arrivals by itself, and sets the repeats aside.
func (a audit) firstArrivals(user string) (firsts []firstArrival) {
	arrivals, previous := a.arrivals[user], map[int]int{}
	for i, now := range arrivals {
		if now.id >= len(a.entries) || a.entries[now.id].user != user {
			a.add(stray, "%d reached %s", now.id, user)
			continue
		}
		e := a.entries[now.id]
		a.timely(e, now.sentAt, now.at)
		j, again := previous[now.id]
		previous[now.id] = i
		switch before := arrivals[j]; {
		case !again:
			firsts = append(firsts, firstArrival{e, now.sentAt, i})
		case now.connection != before.connection && a.undone(e, before.sentAt, now.sentAt):
			a.allow(rewritten)
		case now.sentAt.Equal(before.sentAt) && now.connection != before.connection && a.resetBetween(user, j, i):
			a.allow(replayed)
		default:
			a.breach(repeated, e, now.sentAt, "arrived at %s (sent %s, connection %d) and at %s (sent %s, connection %d)",
				clock(before.at), clock(before.sentAt), before.connection, clock(now.at), clock(now.sentAt), now.connection)
		}
	}
	return firsts
}

// undone reports whether e was written twice because a failover came before the
// first write was confirmed. A client hears of a write before the replica has it.
func (a audit) undone(e *entry, first, second time.Time) bool {
	if first.After(second) {
		first, second = second, first
	}
	unconfirmed := e.delay > 0 || e.accepted.IsZero() || a.failedOver(span{e.tried, e.accepted})
	return !first.Equal(second) && unconfirmed && a.failedOver(span{first, second})
}

func (a audit) resetBetween(user string, first, second int) bool {
	return slices.ContainsFunc(a.gaps[user], func(g gap) bool { return g.reason == "reset" && first < g.after && g.after <= second })
}

// inbox checks that one line arrived whole and in order.
func (a audit) inbox(sent []*entry, got []firstArrival) {
	var passed front
	fronts := make([]front, len(got))
	entered := make(map[*entry]time.Time, len(got))
	for i, f := range got {
		if other := passed.overtaker(f.entry); other != nil {
			a.breach(disordered, f.entry, f.sentAt, "arrived after %s", other)
		}
		passed.pass(f.entry)
		fronts[i], entered[f.entry] = passed, f.sentAt
	}
	for i, e := range sent {
		if _, arrived := entered[e]; arrived || !e.owed() {
			continue
		}
		// The gap must come before anything that belongs after e.
		gaps := a.gaps[e.user]
		if next := sort.Search(len(got), func(j int) bool { return fronts[j].overtaker(e) != nil }); next < len(got) {
			gaps = gaps[:sort.Search(len(gaps), func(j int) bool { return gaps[j].after > got[next].index })]
		}
		switch told := lastTrim(gaps); {
		case told.After(latest(e.tried, e.due)) && a.overflowed(sent, i, entered, told):
			a.allow(trimmed)
		case !a.exposed(e, e.accepted):
			a.add(missing, "%s", e)
		case a.resetFollowed(e):
			a.allow(lostTold)
		default:
			a.allow(lostSilent)
		}
	}
}

func lastTrim(gaps []gap) time.Time {
	for _, g := range slices.Backward(gaps) {
		if g.reason == "trimmed" {
			return g.at
		}
	}
	return time.Time{}
}

// overflowed reports whether a full inbox's worth can have entered behind sent[i] by a given time.
func (a audit) overflowed(sent []*entry, i int, entered map[*entry]time.Time, by time.Time) bool {
	e, behind := sent[i], 0
	for n := 1; n < len(sent) && behind < a.inboxMax; n++ {
		other := sent[(i+n)%len(sent)] // the likely ones first
		last, known := entered[other]
		if last = last.Add(time.Millisecond); other.delay == 0 {
			last, known = other.accepted, !other.accepted.IsZero()
		}
		ahead := other.precedes(e) || known && last.Before(latest(e.tried, e.due))
		if (other.owed() || other.accepted.IsZero()) && !ahead && latest(other.tried, other.due).Before(by) {
			behind++
		}
	}
	return behind >= a.inboxMax
}

// resetFollowed reports whether e's user got a reset between e and the failover after the one that lost it.
func (a audit) resetFollowed(e *entry) bool {
	next := 1 + slices.IndexFunc(a.failovers, func(s span) bool { return s.to.After(e.tried) })
	return slices.ContainsFunc(a.gaps[e.user], func(g gap) bool {
		return g.reason == "reset" && g.at.After(e.tried) && (next == len(a.failovers) || g.at.Before(a.failovers[next].from))
	})
}
