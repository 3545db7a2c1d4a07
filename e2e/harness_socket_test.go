package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"
)

// A socket is a WebSocket to a node. It holds the server to the rules that apply to every frame.
type socket struct {
	t      *testing.T
	conn   *websocket.Conn
	events chan doc
	err    error // why events closed
}

// handshake returns the HTTP status, and with 101 a socket that reads at most
// ahead events before the test takes them.
func (c caller) handshake(ahead int) (*socket, int) {
	c.t.Helper()
	header := http.Header{}
	if origin := c.header["Origin"]; origin != "" {
		header.Set("Origin", origin)
	}
	//nolint:bodyclose // Dial owns the body.
	conn, response, err := websocket.Dial(c.t.Context(), c.base+"/v1/ws", &websocket.DialOptions{HTTPHeader: header})
	if response == nil {
		c.t.Fatal(err)
	}
	if err != nil {
		return nil, response.StatusCode
	}
	conn.SetReadLimit(1 << 20)
	s := &socket{t: c.t, conn: conn, events: make(chan doc, ahead)}
	go func() {
		s.err = s.read()
		s.close()
		close(s.events)
	}()
	return s, response.StatusCode
}

func (s *socket) read() error {
	ctx := s.t.Context()
	seen := map[string]bool{}
	for {
		kind, frame, err := s.conn.Read(ctx)
		if err != nil {
			return err
		}
		size := len(frame)
		if size > len(heavyBody) {
			frame = []byte(strings.ReplaceAll(string(frame), heavyBody, heavyMark))
		}
		var events []doc
		if kind != websocket.MessageText || !utf8.Valid(frame) || unmarshal(frame, &events) != nil || len(events) == 0 {
			return fmt.Errorf("a frame is no JSON array of events in UTF-8: %.200q", frame)
		}
		if len(events) > 1 && size > 32<<10 {
			return fmt.Errorf("a frame of %d events has %d bytes", len(events), size)
		}
		for _, event := range events {
			if event["type"] == "notification" {
				// A snoozed notification comes anew under its id, but then under a new cursor.
				arrival := event.text("id")
				if event["woken"] == true {
					arrival += event.text("cursor")
				}
				if seen[arrival] {
					return fmt.Errorf("a notification is repeated: %.500s", event)
				}
				seen[arrival] = true
			}
			select {
			case s.events <- event:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

func (s *socket) write(frame any) {
	s.t.Helper()
	check(s.t, s.conn.Write(s.t.Context(), websocket.MessageText, []byte(encode(frame))))
}

// close drops the connection without a word, as a lost network does.
func (s *socket) close() { _ = s.conn.CloseNow() }

// take returns the next event that is wanted, or nil once the connection has ended.
func (s *socket) take(wanted func(doc) bool) doc {
	s.t.Helper()
	timeout := time.After(patience)
	for {
		select {
		case event := <-s.events:
			if event == nil || wanted(event) {
				return event
			}
		case <-timeout:
			s.t.Fatalf("the awaited event did not come within %s", patience)
		}
	}
}

func (s *socket) require(wanted func(doc) bool) doc {
	s.t.Helper()
	event := s.take(wanted)
	if event == nil {
		s.t.Fatalf("the connection ended: %v", s.err)
	}
	return event
}

// next returns the next event other than a ping.
func (s *socket) next() doc {
	s.t.Helper()
	return s.require(func(event doc) bool { return event["type"] != "ping" })
}

// await skips to the next event of a type.
func (s *socket) await(kind string) doc {
	s.t.Helper()
	return s.require(func(event doc) bool { return event["type"] == kind })
}

// closedWith reads to the end of the connection and requires the close code.
func (s *socket) closedWith(code websocket.StatusCode) {
	s.t.Helper()
	s.take(func(doc) bool { return false })
	if websocket.CloseStatus(s.err) != code {
		s.t.Fatalf("the connection ended with %q, want code %d", s.err, code)
	}
}
