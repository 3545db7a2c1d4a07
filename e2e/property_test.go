package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"
)

// A walk takes random steps on one user's inbox and on its model.
type walk struct {
	caller
	model
	random  *rand.Rand
	live    *client
	cursors []mark
	sent    int
}

type mark struct {
	cursor string
	clock  int
}

func TestInboxAgreesWithItsModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			site := newSite(t, settings{"BELFRY_INBOX_MAX": "3"})
			w := &walk{caller: site.caller, model: model{max: 3}, random: rand.New(rand.NewPCG(seed, 0)), live: site.connect("ann")}
			w.cursors = []mark{{cursor: w.live.cursor()}}
			steps := append(slices.Repeat([]func(){w.send}, 8), w.mark, w.mark, w.markAll, w.discard, w.retract, w.sleep, w.nap, w.expire)
			for range 200 {
				pick(w, steps)()
				w.compare()
			}
		})
	}
}

func pick[T any](w *walk, choices []T) T { return choices[w.random.IntN(len(choices))] }

// some picks an entry, and now and then one that the inbox does not hold.
func (w *walk) some() *entry { return pick(w, append(slices.Clone(w.items), &entry{id: "unknown"})) }

func (w *walk) sendWith(fields doc) *entry {
	w.sent++
	e := &entry{id: fmt.Sprint(w.sent), priority: pick(w, priorities), key: pick(w, []string{"", "", "", "", "x", "y"})}
	fields = fields.with(doc{"user": "ann", "id": e.id, "title": e.id, "priority": e.priority})
	if e.key != "" {
		fields["key"] = e.key
	}
	w.t.Log("send", fields)
	w.notify(fields)
	w.deliver(e)
	return e
}

func (w *walk) arrives(e *entry) {
	w.live.require(func(event doc) bool { return event["type"] == "notification" && event["id"] == e.id }).
		must(w.t, doc{"unread": len(w.unread())})
}

func (w *walk) apply(verb string, body doc) {
	w.t.Log(verb, body)
	w.change("ann", verb, body).must(w.t, doc{"unread": len(w.unread())})
}

func (w *walk) send() { w.arrives(w.sendWith(doc{})) }

func (w *walk) expire() {
	w.remove(w.sendWith(doc{"ttl": "20ms"}))
	w.pass(20 * time.Millisecond)
}

func (w *walk) mark() {
	e, verb := w.some(), pick(w, []string{"read", "read", "unread"})
	e.read = verb == "read"
	w.apply(verb, only(e.id))
}

func (w *walk) markAll() {
	upTo, verb := pick(w, w.cursors), pick(w, []string{"read", "unread", "remove"})
	for _, e := range w.where(func(e *entry) bool { return e.arrival <= upTo.clock }) {
		if e.read = verb == "read"; verb == "remove" {
			w.remove(e)
		}
	}
	w.apply(verb, everything.with(doc{"cursor": upTo.cursor}))
}

func (w *walk) discard() {
	e := pick(w, append(slices.Clone(w.snoozed), w.some(), w.some()))
	w.remove(e)
	w.apply("remove", only(e.id))
}

func (w *walk) retract() {
	w.t.Log("retract x")
	w.drop(func(e *entry) bool { return e.key == "x" })
	w.post("/v1/retractions", doc{"user": "ann", "key": "x"}).is(http.StatusAccepted, nil)
}

// sleep snoozes for longer than the test runs; nap waits for the waking.
func (w *walk) sleep() {
	e := w.some()
	w.remove(e)
	w.snoozed = append(w.snoozed, e)
	w.apply("snooze", snooze("1h", e.id))
}

func (w *walk) nap() {
	if len(w.items) == 0 {
		return
	}
	e := pick(w, w.items)
	w.remove(e)
	w.apply("snooze", snooze("20ms", e.id))
	w.deliver(e)
	w.arrives(e)
}

// compare checks list and count, then reconnects with a recent cursor or none, and checks replay and gaps.
func (w *walk) compare() {
	w.lists("ann", newestFirst(w.items)...)
	same(w.t, titles(w.all(userPath("ann")+"/inbox?unread=true&limit=4", "notifications")), newestFirst(w.unread())...)

	start, option := mark{clock: w.acked}, doc{}
	if w.random.IntN(3) > 0 {
		start = pick(w, w.cursors[max(len(w.cursors)-25, 0):])
		option = from(start.cursor)
	}
	device := w.connect("ann", option)
	defer device.close()
	ids, gaps := w.replay(start.clock)
	same(w.t, titles(device.replay), ids...)
	same(w.t, device.gaps, gaps...)
	device.synced.must(w.t, doc{"unread": len(w.unread())})
	w.cursors = append(w.cursors, mark{device.cursor(), w.clock})
	if w.random.IntN(10) == 0 {
		acked := pick(w, w.cursors[max(len(w.cursors)-10, 0):])
		device.ack(acked.cursor)
		w.acked = max(w.acked, acked.clock)
	}
}
