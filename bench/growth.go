package main

import (
	"fmt"
	"strconv"
	"time"
)

const growthSends = 60_000

func moreConnections(t *trial) {
	n := t.scaled(growthSends)
	with := func(connections int) usage {
		s := t.newSite(1)
		defer s.close()
		a := s.connected(t.scaled(connections), n)
		return a.deliver(n, inBatches, a.item)
	}
	t.noteGrowth("a delivery", n, with(1_500), with(15_000))
}

func morePatterns(t *trial) {
	n, listeners := t.scaled(growthSends), t.scaled(1_000)
	// Half of the patterns share their first segment, and half have one of their own.
	stem := func(i int) string {
		if i%2 == 0 {
			return fmt.Sprintf("orders.%d.", i)
		}
		return fmt.Sprintf("shop%d.", i)
	}
	with := func(patterns int) usage {
		s := t.newSite(1)
		defer s.close()
		a := s.newAudience("user", newLedger(n, listeners))
		for i := range patterns {
			c := a.clients[i%listeners]
			c.patterns = append(c.patterns, stem(i)+"*")
		}
		a.connect()
		return a.deliver(n, inBatches, func(int) string {
			serial, data := a.ledger.issue(time.Now())
			return t.product.toTopic(stem(serial%patterns)+"paid", data)
		})
	}
	t.noteGrowth("a delivery", n, with(listeners), with(10*listeners))
}

func moreUsers(t *trial) {
	n := t.scaled(growthSends)
	s := t.newSite(1)
	defer s.close()
	stored := 0
	with := func(users int) usage {
		s.sendAll(users-stored, shape{senders: 4, perRequest: 1_000}, func(i int) string {
			return t.product.toUser("absent"+strconv.Itoa(stored+i), "", unmarked)
		})
		stored = users
		a := s.newAudience(fmt.Sprintf("among%d-", users), newLedger(n, t.scaled(usersOnline)))
		a.connect()
		u := a.deliver(n, inBatches, a.item)
		for _, c := range a.clients {
			c.drop()
		}
		return u
	}
	t.noteGrowth("a delivery", n, with(t.scaled(100_000)), with(t.scaled(1_000_000)))
}

func moreNodes(t *trial) {
	for _, load := range []struct {
		each string
		n    int
		how  shape
	}{
		{"a batched send", t.scaled(growthSends), inBatches},
		{"a single send", t.scaled(singleSends / 2), singly},
	} {
		with := func(nodes int) usage {
			s := t.newSite(nodes)
			defer s.close()
			a := s.connected(t.scaled(usersOnline), load.n)
			return a.deliver(load.n, load.how, a.item)
		}
		t.noteGrowth(load.each, load.n, with(1), with(4))
	}
}
