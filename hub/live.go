package hub

import "github.com/belfry-hub/belfry/queue"

// maxAhead is how many bytes of notifications may wait for a connection, in its
// outbox or held. Beyond that they wait in the inbox.
const maxAhead = 256 << 10

// An update is what an inbox's channel said, with its event encoded once for all connections.
type update struct {
	queue.Update
	event []byte
}

func (h *Hub) hearInbox(user string, heard queue.Update) {
	u := &update{Update: heard}
	switch u.Kind {
	case queue.Appended:
		u.event = notificationEvent(&u.Entry, queue.At(u.Epoch, u.Entry.Position), false, u.Unread)
	case queue.Transient:
		u.event = messageEvent("", &u.Entry)
	case queue.Changed:
		u.event = changedEvent(&u.Update)
	case queue.Revoked:
	}
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, c := range h.users[user] {
		c.mu.Lock()
		c.apply(u)
		c.mu.Unlock()
	}
}

// apply sends an update that follows on from the connection's place, skips one
// that it has passed, and otherwise reads the inbox. The caller holds mu.
func (c *Conn) apply(u *update) {
	switch {
	case u.Kind == queue.Transient:
		c.push(u.event)
		c.hub.Metrics.messages.Inc()
	case u.Kind == queue.Revoked:
		if why := c.identity.Refusal(u.Since.Time()); why != nil {
			c.end(why)
		}
	case c.reading:
		c.hold(u)
	case u.Epoch != c.head.Epoch:
		c.catchUp()
	case u.Kind == queue.Changed && u.Previous < c.head.Revision,
		u.Kind == queue.Appended && u.Entry.Position <= c.head.Position:
		// Already read from the inbox.
	case u.Kind == queue.Changed && u.Previous == c.head.Revision:
		c.head.Revision++
		c.push(u.event)
	case u.Kind == queue.Appended && queue.Ticks(u.Previous) == c.head.Position && c.backlog < maxAhead:
		if c.head.Position = u.Entry.Position; c.recent.repeats(&u.Entry) {
			c.push(syncedEvent(queue.At(u.Epoch, u.Entry.Position), u.Unread)) // its list may have lost it
			return
		}
		c.push(u.event)
		c.hub.Metrics.live.Inc()
	default:
		// The pass covers u, or else u came from a master that was replaced.
		c.catchUp()
	}
}

func (c *Conn) hold(u *update) {
	if c.heldBytes += len(u.event); c.heldBytes > maxAhead {
		c.held, c.stale = nil, true
	} else {
		c.held = append(c.held, *u)
	}
}

// catchUp starts reading what follows the connection's place. The caller holds mu.
func (c *Conn) catchUp() {
	if !c.closed {
		c.reading = true
		go c.read(c.newPass())
	}
}

// goLive ends a reading and applies what was held meanwhile. The caller holds mu.
func (c *Conn) goLive() {
	held, stale := c.held, c.stale
	c.place = place{head: c.head}
	if stale {
		c.catchUp()
	}
	for i := range held {
		c.apply(&held[i])
	}
}

func (c *Conn) gap(reason string) {
	c.hub.Metrics.gaps.WithLabelValues(reason).Inc()
	c.send(gapEvent(reason))
}
