package web

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// The library's client reads what the wire frames, while the library's server writes control frames in between.
func TestWireFramesEverySizeAmongControlFrames(t *testing.T) {
	sizes := []int{1, 125, 126, 127, 1<<16 - 1, 1 << 16, 4 << 20}
	afterClose := make(chan error, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var under wire
		ws, err := websocket.Accept(hijacker{w, &under}, r, nil)
		if err != nil {
			afterClose <- err
			return
		}
		reading := ws.CloseRead(t.Context())
		go func() {
			for err := ws.Ping(reading); err == nil; {
				err = ws.Ping(reading)
			}
		}()
		for _, size := range sizes {
			_ = under.sendText([]byte(strings.Repeat("x", size))) // the client notices a failure
		}
		_ = ws.Close(4400, strings.Repeat("r", 123))
		afterClose <- under.sendText([]byte("late"))
	}))
	defer server.Close()

	ws, _, err := websocket.Dial(t.Context(), server.URL, nil) //nolint:bodyclose // the library closes it
	check(t, err)
	defer func() { _ = ws.CloseNow() }()
	ws.SetReadLimit(-1)
	for _, size := range sizes {
		kind, text, err := ws.Read(t.Context())
		if err != nil || kind != websocket.MessageText || string(text) != strings.Repeat("x", size) {
			t.Fatalf("a frame of %d bytes came as %v of %d: %v", size, kind, len(text), err)
		}
	}
	if _, _, err := ws.Read(t.Context()); websocket.CloseStatus(err) != 4400 {
		t.Errorf("got %v, want the close frame", err)
	}
	if err := <-afterClose; !errors.Is(err, net.ErrClosed) {
		t.Errorf("text after the close frame: %v", err)
	}
}
