package web

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"sync"
)

// A wire is the connection under a WebSocket. The library's buffers are kept
// tiny, since every idle connection holds them, so it writes a frame in pieces;
// while the wire is corked it gathers those, to send them with one system call.
type wire struct {
	net.Conn
	early []byte // what the client sent behind its request

	mu       sync.Mutex
	gathered *[]byte // not nil while corked
}

var gatherings = sync.Pool{New: func() any { return new([]byte) }}

// maxGathered bounds the pongs owed to a client that pings and does not read.
const maxGathered = 2 << 20

func (w *wire) Read(p []byte) (int, error) {
	if w.early == nil {
		return w.Conn.Read(p)
	}
	n := copy(p, w.early)
	if w.early = w.early[n:]; len(w.early) == 0 {
		w.early = nil
	}
	return n, nil
}

func (w *wire) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.gathered == nil:
		return w.Conn.Write(p)
	case len(*w.gathered) > maxGathered:
		return 0, errors.New("the client does not read")
	}
	*w.gathered = append(*w.gathered, p...)
	return len(p), nil
}

func (w *wire) cork() {
	w.mu.Lock()
	w.gathered = gatherings.Get().(*[]byte)
	w.mu.Unlock()
}

// uncork sends what was gathered. Control frames keep being gathered while it
// waits for a slow client, because the library closes a socket on which one blocks.
func (w *wire) uncork() (err error) {
	for {
		w.mu.Lock()
		buf := w.gathered
		if w.gathered = nil; len(*buf) > 0 && err == nil {
			w.gathered = gatherings.Get().(*[]byte)
		}
		more := w.gathered != nil
		w.mu.Unlock()

		if more {
			_, err = w.Conn.Write(*buf)
		}
		*buf = (*buf)[:0]
		if gatherings.Put(buf); !more {
			return err
		}
	}
}

// hijacker gives the library a wire and small buffers in place of net/http's 8 KiB.
type hijacker struct {
	http.ResponseWriter
	wire *wire
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	if h.wire.Conn = conn; buffered.Reader.Buffered() > 0 {
		h.wire.early = make([]byte, buffered.Reader.Buffered())
		_, _ = buffered.Read(h.wire.early)
	}
	// 128 bytes hold an ack, or any control frame, whole.
	return h.wire, bufio.NewReadWriter(bufio.NewReaderSize(h.wire, 128), bufio.NewWriterSize(h.wire, 128)), nil
}
