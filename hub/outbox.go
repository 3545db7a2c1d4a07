package hub

import (
	"sync"
	"time"
)

const (
	maxFrame = 32 << 10
	// maxBacklog is how far a client may fall behind on what can't be read again.
	maxBacklog = 4 << 20

	// A busy connection on a busy node gets one frame in each linger, which is
	// what makes a broadcast cheap. Anywhere else an event is written at once.
	linger      = 20 * time.Millisecond
	freeFrames  = 3  // in quick succession, before a connection counts as busy
	busyWriters = 32 // at one time, before the node does
)

// An outbox holds the events that wait for a connection's socket. Events are
// shared between connections, and never changed.
type outbox struct {
	pending [][]byte
	backlog int // bytes pending or being written
	writing bool
	idle    alarm     // if not nil, closed when the writing stops
	paidTo  time.Time // each flush moves this one linger on
}

// push queues an event and makes sure that it gets written. The caller holds mu.
func (c *Conn) push(event []byte) {
	if c.closed || !c.greeted {
		return
	}
	if c.backlog > maxBacklog {
		c.pending = nil
		c.end(errSlow)
		return
	}
	c.pending = append(c.pending, event)
	c.backlog += len(event)
	if !c.writing {
		c.writing = true
		c.hub.writers.Add(1)
		go c.flush()
	}
}

// send is push for a caller that doesn't hold mu.
func (c *Conn) send(event []byte) {
	c.mu.Lock()
	c.push(event)
	c.mu.Unlock()
}

// flushed returns a channel that is closed once nothing waits to be written. The caller holds mu.
func (c *Conn) flushed() alarm {
	if !c.writing {
		return rung
	}
	if c.idle == nil {
		c.idle = make(alarm)
	}
	return c.idle
}

var rung = func() alarm {
	a := make(alarm)
	close(a)
	return a
}()

// flush writes until nothing is pending.
func (c *Conn) flush() {
	defer c.hub.writers.Add(-1)
	var events [][]byte
	for written := 0; ; {
		if events = c.swap(events, written); len(events) == 0 {
			return
		}
		var err error
		if written, err = writeFrames(c.socket, events); err != nil {
			c.Close(ErrGone)
		}
		if c.busy() && written < maxFrame/2 && c.hub.writers.Load() > busyWriters {
			time.Sleep(linger)
		}
	}
}

// swap trades the events that were written for those now pending.
func (c *Conn) swap(spent [][]byte, written int) [][]byte {
	clear(spent)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.backlog -= written
	events := c.pending
	if c.pending = spent[:0]; len(events) == 0 {
		c.pending, c.writing = nil, false
		if c.idle != nil {
			close(c.idle)
			c.idle = nil
		}
	}
	return events
}

// busy charges the connection for a flush, and reports whether it has used up
// its free ones. Only the flushing goroutine calls it.
func (c *Conn) busy() bool {
	now := time.Now()
	owed := min(max(c.paidTo.Sub(now), 0), freeFrames*linger)
	c.paidTo = now.Add(owed + linger)
	return owed >= (freeFrames-1)*linger
}

var frames = sync.Pool{New: func() any { return new([]byte) }}

// writeFrames writes events as JSON arrays, and returns the events' size.
func writeFrames(socket Socket, events [][]byte) (size int, err error) {
	buf := frames.Get().(*[]byte)
	defer frames.Put(buf)
	frame := (*buf)[:0]
	for i, event := range events {
		size += len(event)
		frame = append(append(frame, ','), event...)
		if i == len(events)-1 || len(frame)+len(events[i+1])+len(",]") > maxFrame {
			frame[0] = '['
			if frame = append(frame, ']'); err == nil {
				err = socket.Write(frame)
			}
			frame = frame[:0]
		}
	}
	*buf = frame
	return size, err
}
