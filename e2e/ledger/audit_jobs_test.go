package ledger

import (
	"cmp"
	"slices"
)

// jobs checks that every job reached a worker who kept it, and only one at a time.
func (a audit) jobs(sent map[line][]*entry) {
	offers := map[int][]*offer{}
	for _, o := range a.offers {
		if o.id >= len(a.entries) || a.entries[o.id].queue == "" {
			a.add(stray, "%d reached a worker", o.id)
			continue
		}
		offers[o.id] = append(offers[o.id], o)
	}
	for l, entries := range sent {
		if l.queue == "" {
			continue
		}
		var firsts []*offer
		for _, e := range entries {
			mine := offers[e.id]
			slices.SortStableFunc(mine, func(x, y *offer) int { return x.attempt - y.attempt })
			if a.job(e, mine); len(mine) > 0 && mine[0].attempt == 1 {
				firsts = append(firsts, mine[0])
			}
		}
		a.jobOrder(firsts)
	}
}

func (a audit) job(e *entry, offers []*offer) {
	for i, o := range offers {
		if a.timely(e, o.sentAt, o.claim.to); i == 0 {
			continue
		}
		switch before := offers[i-1]; {
		case before.attempt == o.attempt:
			a.breach(jobShared, e, o.claim.to, "had attempt %d twice", o.attempt)
		case before.completed:
			a.breach(jobShared, e, o.claim.to, "was offered after it was completed")
		case o.claim.to.Before(before.claim.from.Add(lease)):
			a.breach(jobShared, e, o.claim.to, "was offered at %s, under a lease from %s", clock(o.claim.to), clock(before.claim.from))
		}
	}
	switch kept := slices.ContainsFunc(offers, func(o *offer) bool { return !o.abandoned }); {
	case kept || !e.owed():
	case a.exposed(e, e.accepted):
		a.allow(lostJob)
	default:
		a.add(jobMissing, "%s after %d offers", e, len(offers))
	}
}

// jobOrder checks the first attempts of one line. Claims that overlap have no order between them.
func (a audit) jobOrder(firsts []*offer) {
	byStart := slices.SortedFunc(slices.Values(firsts), func(x, y *offer) int {
		return cmp.Or(x.claim.from.Compare(y.claim.from), x.claim.to.Compare(y.claim.to), x.index-y.index)
	})
	byEnd := slices.SortedFunc(slices.Values(firsts), func(x, y *offer) int { return x.claim.to.Compare(y.claim.to) })
	var answered, passed front // by the claims that were over when this one began; and by this one too
	for i, o := range byStart {
		for ; byEnd[0].claim.to.Before(o.claim.from); byEnd = byEnd[1:] {
			answered.pass(a.entries[byEnd[0].id])
		}
		if i == 0 || o.claim != byStart[i-1].claim {
			passed = answered
		}
		e := a.entries[o.id]
		if other := passed.overtaker(e); other != nil {
			a.breach(disordered, e, o.claim.to, "was claimed after %s", other)
		}
		passed.pass(e)
	}
}
