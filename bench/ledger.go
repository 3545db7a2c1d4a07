package main

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	dataSize = 200
	// A payload opens with mark and a serial number, which a search finds in any product's frame.
	mark       = `{"mark":"`
	serialSize = 8
)

// unmarked is a payload that no ledger counts.
var unmarked = `{"text":"` + strings.Repeat("x", dataSize-len(`{"text":""}`)) + `"}`

// A ledger counts and times deliveries to recipients numbered from 0. Serial
// number n is for recipient n modulo their number, or with a broadcast for all.
// Any goroutine may issue and receive.
type ledger struct {
	recipients int
	copies     int // deliveries of each payload
	tail       string

	due       []atomic.Int64 // by serial number, in Unix nanoseconds
	arrived   []atomic.Int64 // by serial number and copy; 0 until then
	issued    atomic.Int64
	delivered atomic.Int64
	reported  int
}

// newLedger has room for so many payloads, each for one recipient.
func newLedger(payloads, recipients int) *ledger {
	l := &ledger{recipients: recipients, copies: 1, due: make([]atomic.Int64, payloads), arrived: make([]atomic.Int64, payloads)}
	l.resize(dataSize)
	return l
}

// newBroadcastLedger has room for so many payloads, each for every recipient.
func newBroadcastLedger(payloads, recipients int) *ledger {
	l := newLedger(payloads, recipients)
	l.copies, l.arrived = recipients, make([]atomic.Int64, payloads*recipients)
	return l
}

// resize sets the length of payloads, before the first is issued.
func (l *ledger) resize(size int) {
	l.tail = `","text":"` + strings.Repeat("x", size-len(mark+`","text":""}`)-serialSize) + `"}`
}

// issue makes the next payload, whose latency counts from due.
func (l *ledger) issue(due time.Time) (serial int, data string) {
	serial = int(l.issued.Add(1)) - 1
	l.due[serial].Store(due.UnixNano())
	return serial, fmt.Sprintf("%s%0*d%s", mark, serialSize, serial, l.tail)
}

// receive enters every payload in the frame, and fails on one that is
// repeated, early, someone else's or unknown.
func (l *ledger) receive(recipient int, frame []byte) error {
	now := time.Now().UnixNano()
	for {
		_, rest, found := bytes.Cut(frame, []byte(mark))
		if !found {
			return nil
		}
		frame = rest
		serial, err := strconv.Atoi(string(rest[:min(serialSize, len(rest))]))
		switch {
		case err != nil || serial < 0 || serial >= int(l.issued.Load()):
			return fmt.Errorf("recipient %d got %.20q, which was never sent", recipient, rest)
		case l.copies == 1 && serial%l.recipients != recipient:
			return fmt.Errorf("recipient %d got payload %d, which is another's", recipient, serial)
		case now < l.due[serial].Load():
			return fmt.Errorf("payload %d came %s early", serial, time.Duration(l.due[serial].Load()-now))
		case l.arrived[serial*l.copies+recipient%l.copies].Swap(now) != 0:
			return fmt.Errorf("recipient %d got payload %d twice", recipient, serial)
		}
		l.delivered.Add(1)
	}
}

// missing is the number of deliveries still to come.
func (l *ledger) missing() int { return int(l.issued.Load())*l.copies - int(l.delivered.Load()) }

// await blocks until all that was issued has arrived, and fails the trial if some never does.
func (l *ledger) await(t *trial) {
	t.await("deliveries arrived", int(l.issued.Load())*l.copies, func() int { return int(l.delivered.Load()) })
}

// latencies are those of the deliveries since the last call. It follows await.
func (l *ledger) latencies() latencies {
	first, end := l.reported, int(l.delivered.Load())
	l.reported = end
	all := make(latencies, 0, end-first)
	for i := first; i < end; i++ {
		all = append(all, time.Duration(l.arrived[i].Load()-l.due[i/l.copies].Load()))
	}
	return all
}
