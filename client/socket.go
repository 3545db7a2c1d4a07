package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// A socket is a WebSocket that is read ahead, so that pings are answered while a handler runs.
type socket struct {
	ws      *websocket.Conn
	frames  chan []json.RawMessage // closed when reading has failed,
	err     error                  // and this says why
	silence atomic.Int64           // how long a live node may say nothing
}

func (c *Client) dial(ctx context.Context) (*socket, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	ws, response, err := websocket.Dial(ctx, c.base+"/v1/ws", &websocket.DialOptions{HTTPClient: &c.http}) //nolint:bodyclose // Dial does
	if err != nil && response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		return nil, c.refusal(response)
	}
	if err != nil {
		return nil, c.unreachable(err)
	}
	ws.SetReadLimit(-1) // what any Redis client publishes to a topic has no limit
	s := &socket{ws: ws, frames: make(chan []json.RawMessage, 64)}
	s.expectPings(25 * time.Second)
	go s.read()
	return s, nil
}

func (s *socket) expectPings(every time.Duration) { s.silence.Store(int64(2*every + 5*time.Second)) }

func (s *socket) read() {
	defer close(s.frames)
	for {
		ctx, cancel := context.WithTimeout(context.Background(), time.Duration(s.silence.Load()))
		var events []json.RawMessage
		if s.err = wsjson.Read(ctx, s.ws, &events); ctx.Err() != nil {
			s.err = errors.New("its pings have stopped")
		}
		if cancel(); s.err != nil {
			return
		}
		s.frames <- events
	}
}

// write leaves a failure for the reader to report, which may know the node's reason.
func (s *socket) write(frame object) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_ = wsjson.Write(ctx, s.ws, frame)
}

// close returns when the node has answered, and so has dealt with all that was
// written, or has failed to for a few seconds.
func (s *socket) close() {
	closed := make(chan struct{})
	go func() {
		_ = s.ws.Close(websocket.StatusNormalClosure, "")
		close(closed)
	}()
	for range s.frames { //nolint:revive // frees the reader
	}
	<-closed
}
