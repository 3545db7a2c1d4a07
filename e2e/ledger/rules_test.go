package ledger

import (
	"maps"
	"net/http"
	"testing"
	"time"
)

// A story is a made-up book, in which each step takes 10 s and an inbox holds two.
type story struct {
	*book
	now        time.Time
	connection int
	lossy      bool
}

func (s *story) tick() time.Time {
	s.now = s.now.Add(10 * time.Second)
	return s.now
}

// send has n notifications for one user accepted, one after another.
func (s *story) send(n int) *story {
	for range n {
		id := len(s.entries)
		s.entries = append(s.entries, &entry{id: id, request: id, user: "ann", tried: s.tick(), accepted: s.tick()})
	}
	return s
}

func (s *story) get(ids ...int) *story {
	for _, id := range ids {
		s.arrivals["ann"] = append(s.arrivals["ann"], arrival{id, s.connection, s.tick(), s.entries[id].accepted})
	}
	return s
}

func (s *story) gap(reason string) *story {
	s.gaps["ann"] = append(s.gaps["ann"], gap{reason, s.tick(), len(s.arrivals["ann"])})
	return s
}

func (s *story) reconnect() *story {
	s.connection++
	return s
}

// failover lasts from the last acceptance.
func (s *story) failover(lossy bool) *story {
	s.failovers, s.lossy = append(s.failovers, span{s.entries[len(s.entries)-1].accepted, s.tick()}), lossy
	return s
}

// The broken builds show that the audit sees breaches. These are the borders of its excuses.
func TestAuditExcusesOnlyWhatCouldHappen(t *testing.T) {
	type counts = map[finding]int
	for name, c := range map[string]struct {
		tell func(*story)
		want counts
	}{
		"all arrives":                   {func(s *story) { s.send(2).get(0, 1) }, counts{}},
		"overflow with a gap":           {func(s *story) { s.send(3).gap("trimmed").get(1, 2) }, counts{trimmed: 1}},
		"overflow in silence":           {func(s *story) { s.send(3).get(1, 2) }, counts{missing: 1}},
		"gap without overflow":          {func(s *story) { s.send(2).gap("trimmed").get(1) }, counts{missing: 1}},
		"gap for more than overflowed":  {func(s *story) { s.send(3).gap("trimmed").get(2) }, counts{trimmed: 1, missing: 1}},
		"gap before the overflow":       {func(s *story) { s.send(1).gap("trimmed").send(2).get(1, 2) }, counts{missing: 1}},
		"gap after the client moved on": {func(s *story) { s.send(3).get(1).gap("trimmed").get(2) }, counts{missing: 1}},
		"gap of another kind":           {func(s *story) { s.send(3).gap("topics").get(1, 2) }, counts{missing: 1}},
		"reset without a failover":      {func(s *story) { s.send(1).get(0).gap("reset") }, counts{unfounded: 1}},
		"reset, then a replay":          {func(s *story) { s.send(1).get(0).failover(false).reconnect().gap("reset").get(0) }, counts{replayed: 1}},
		"replay without a reset":        {func(s *story) { s.send(1).get(0).failover(false).reconnect().get(0) }, counts{repeated: 1}},
		"repeat on one connection":      {func(s *story) { s.send(1).get(0).failover(false).gap("reset").get(0) }, counts{repeated: 1}},
		"loss despite waiting":          {func(s *story) { s.send(1).failover(false).gap("reset") }, counts{missing: 1}},
		"loss in a failover, told":      {func(s *story) { s.send(1).failover(true).gap("reset") }, counts{lostTold: 1}},
		"loss in a failover, silent":    {func(s *story) { s.send(1).failover(true) }, counts{lostSilent: 1}},
		"loss long before a failover":   {func(s *story) { s.send(2).get(1).failover(true).gap("reset") }, counts{missing: 1}},
		"cancel that came too late":     {func(s *story) { s.send(1).entries[0].cancel = http.StatusConflict }, counts{missing: 1}},
		"cancel in time":                {func(s *story) { s.send(1).entries[0].cancel = http.StatusOK }, counts{}},
		"cancel of an unknown schedule": {func(s *story) { s.send(1).get(0).entries[0].cancel = http.StatusNotFound }, counts{missing: 1}},
	} {
		s, v := &story{book: newBook(), now: time.Now()}, newVerdict()
		c.tell(s)
		if (audit{s.book, v, 2, s.lossy}).all(); !maps.Equal(v.counts, c.want) {
			t.Errorf("%s: found %v, want %v", name, v.counts, c.want)
		}
	}
}
