package ledger

import (
	"context"
	"encoding/json"
	"math"
	"sync"
	"time"

	"github.com/belfry-hub/belfry/internal/testbed"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// The sleeper is a user who is sent much, and stays away until the inbox has overflowed.
const sleeper = "sleeper"

// A client is one user's device. It knows only the protocol, and hides no repeat.
type client struct {
	*run
	dice
	user string
	// A client with a home stays connected to that node. The others come and
	// go, also in the middle of a replay or of a frame.
	home   int
	synced func()

	cursor      string
	connections int
}

// A delivery is what a notification event and a job have in common.
type delivery struct {
	ID     int `json:",string"`
	Body   string
	SentAt time.Time `json:"sent_at"`
}

func (r *run) checkContent(d delivery) {
	if d.Body != content(d.ID) {
		r.t.Errorf("%d arrived with the body %q", d.ID, d.Body)
	}
}

// startClient marks ready once the client has a cursor.
func (r *run) startClient(user string, home int, ready *sync.WaitGroup) {
	c := &client{run: r, dice: r.newDice(), user: user, home: home, synced: sync.OnceFunc(ready.Done)}
	r.users = append(r.users, user)
	ready.Add(1)
	r.receivers.Go(func() {
		defer c.synced()
		for r.receiving.Err() == nil {
			c.visit()
			c.stayAway()
		}
	})
}

func (c *client) stayAway() {
	pause(c.receiving, c.millis(20, 100))
	if c.home != anyNode || c.cursor == "" {
		return
	}
	pause(c.sending, c.millis(0, 1000))
	for since := c.book.size(); c.user == sleeper && c.sending.Err() == nil && c.book.size() < since+100*c.inboxMax; {
		pause(c.sending, 100*time.Millisecond)
	}
}

// visit is one connection.
func (c *client) visit() {
	ctx, node, events := c.receiving, c.home, math.MaxInt
	if node == anyNode {
		node, events = c.IntN(nodeCount), 2+c.IntN(2*c.batch)
	}
	if c.user == sleeper {
		events = 2 + c.IntN(6*c.inboxMax)
	}
	socket, _, err := websocket.Dial(ctx, c.url(node)+"/v1/ws", nil) //nolint:bodyclose // Dial owns the body
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(1 << 20)
	c.connections++
	hello := map[string]string{"type": "connect", "token": testbed.Token(c.user)}
	if c.cursor != "" {
		hello["cursor"] = c.cursor
	}
	for err = wsjson.Write(ctx, socket, hello); err == nil && events > 0; {
		events, err = c.takeFrame(ctx, socket, events)
	}
}

// takeFrame takes up to so many events from the next frame, and returns how many are left to take.
func (c *client) takeFrame(ctx context.Context, socket *websocket.Conn, events int) (int, error) {
	_, text, err := socket.Read(ctx)
	if err != nil {
		return 0, err
	}
	var frame []struct {
		Type, Cursor, Reason string
		delivery
	}
	if err := json.Unmarshal(text, &frame); err != nil {
		c.t.Errorf("%s got the frame %s: %v", c.user, text, err)
	}
	frame = frame[:min(events, len(frame))]
	for _, event := range frame {
		switch event.Type {
		case "notification":
			c.checkContent(event.delivery)
			c.book.arrive(c.user, arrival{event.ID, c.connections, time.Now(), event.SentAt})
			c.cursor = event.Cursor
		case "synced":
			c.cursor = event.Cursor
			c.synced()
		case "gap":
			c.book.announce(c.user, event.Reason)
		}
	}
	if c.cursor != "" && c.oneIn(20) {
		err = wsjson.Write(ctx, socket, map[string]string{"type": "ack", "cursor": c.cursor})
	}
	return events - len(frame), err
}
