package main

import "time"

// The sizes that other workloads share with single and batch, so that their figures compare.
const (
	usersOnline = 2_000
	singleSends = 40_000
	batchSends  = 150_000
)

func idle(t *trial) {
	n := t.scaled(10_000)
	s := t.newSite(1)
	defer s.close()
	a := s.newAudience("user", newLedger(n, n))
	empty := s.settle().resident
	var took latencies
	u := s.measure(func() {
		took = a.connect()
		s.pause(time.Duration(t.scaled(2000)) * time.Millisecond)
	})
	s.sendAll(n, inBatches, a.item) // proves that each connection is live
	a.ledger.await(t)

	t.note("memory a connection", float64(u.resident-empty)/1024/float64(n), kilobytes)
	t.noteCost("a connect", n, u)
	t.noteLatency("connect", took)
}

func single(t *trial) { sendToUsers(t, t.scaled(singleSends), singly, nil) }

func batch(t *trial) { sendToUsers(t, t.scaled(batchSends), inBatches, nil) }

// sendToUsers measures n sends. If vary is set, it may change the audience
// before it connects, and gives the items.
func sendToUsers(t *trial, n int, how shape, vary func(*audience) func(int) string) {
	s := t.newSite(1)
	defer s.close()
	a := s.newAudience("user", newLedger(n, t.scaled(usersOnline)))
	item := a.item
	if vary != nil {
		item = vary(a)
	}
	a.connect()
	u := a.deliver(n, how, item)
	t.noteLoad("a send", n, u, a.ledger.latencies())
}

func broadcast(t *trial) {
	const topic = "all"
	messages, listeners := t.scaled(1_500), t.scaled(usersOnline)
	s := t.newSite(1)
	defer s.close()
	a := s.newAudience("user", newBroadcastLedger(messages, listeners))
	for _, c := range a.clients {
		c.patterns = []string{topic}
	}
	a.connect()
	u := s.measure(func() {
		s.each(messages, 4, func(int) {
			_, data := a.ledger.issue(time.Now())
			s.send(t.product.toTopic(topic, data))
			s.pause(6 * time.Millisecond)
		})
		a.ledger.await(t)
	})
	t.noteLoad("a delivery", messages*listeners, u, a.ledger.latencies())
}

func storm(t *trial) {
	const missed = 20
	n := t.scaled(5_000)
	s := t.newSite(1)
	defer s.close()
	a := s.connected(n, n*missed)
	for i, c := range a.clients {
		c.drop()
		a.clients[i] = c.successor()
	}
	s.settle()
	s.sendAll(n*missed, inBatches, a.item)

	var took latencies
	u := s.measure(func() { took = a.connect() })
	t.expect("deliveries missing from the replays", a.ledger.missing(), 0)
	t.noteLoad("a reconnect", n, u, took)
}
