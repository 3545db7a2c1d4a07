package main

import (
	"strconv"
	"time"
)

// connecting is how many clients are in their handshake at once.
const connecting = 64

// An audience is one client for each of a ledger's recipients.
type audience struct {
	site    *site
	ledger  *ledger
	clients []*client
}

// newAudience names its users by a prefix and a number. They are not yet connected.
func (s *site) newAudience(prefix string, l *ledger) *audience {
	a := &audience{site: s, ledger: l, clients: make([]*client, l.recipients)}
	for i := range a.clients {
		a.clients[i] = &client{user: prefix + strconv.Itoa(i), ledger: l, recipient: i}
	}
	return a
}

// connected is an audience of so many users, with room for so many sends.
func (s *site) connected(users, sends int) *audience {
	a := s.newAudience("user", newLedger(sends, users))
	a.connect()
	return a
}

// connect opens every client, and returns how long each took.
func (a *audience) connect() latencies {
	took := make(latencies, len(a.clients))
	a.site.each(len(a.clients), connecting, func(i int) {
		began := time.Now()
		a.clients[i].open(a.site)
		took[i] = time.Since(began)
	})
	return took
}

// next issues a payload for the next user in turn.
func (a *audience) next(due time.Time) (user, data string) {
	serial, data := a.ledger.issue(due)
	return a.clients[serial%len(a.clients)].user, data
}

// item is a notification for the next user.
func (a *audience) item(int) string {
	user, data := a.next(time.Now())
	return a.site.product.toUser(user, "", data)
}

// notify sends the next user a notification that was due at that time.
func (a *audience) notify(due time.Time) {
	user, data := a.next(due)
	a.site.send(a.site.product.toUser(user, "", data))
}

// deliver measures n sends, up to the arrival of the last.
func (a *audience) deliver(n int, how shape, item func(int) string) usage {
	return a.site.measure(func() {
		a.site.sendAll(n, how, item)
		a.ledger.await(a.site.trial)
	})
}

// steadily measures n single sends at a fixed rate, up to the arrival of the last.
func (a *audience) steadily(n, perSecond int) usage {
	return a.site.measure(func() {
		a.site.paced(perSecond, upTo(n), a.notify)
		a.ledger.await(a.site.trial)
	})
}
