package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

// A rawCall is a request on a connection of its own, for what an HTTP client would not do.
type rawCall struct {
	net.Conn
	t *testing.T
}

// say opens a connection and sends the texts in the background, for as long as the node takes them.
func (c caller) say(texts ...string) *rawCall {
	c.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.base, "http://"))
	check(c.t, err)
	c.t.Cleanup(func() { conn.Close() })
	go func() {
		buffer := make([]byte, 4096)
		for _, text := range texts {
			// The wrappers keep io from copying a text whole.
			_, _ = io.CopyBuffer(struct{ io.Writer }{conn}, struct{ io.Reader }{strings.NewReader(text)}, buffer) // a node that refuses stops reading
		}
	}()
	return &rawCall{conn, c.t}
}

func (c caller) head(method, path, framing string) string {
	return fmt.Sprintf("%s %s HTTP/1.1\r\nHost: belfry\r\nAuthorization: %s\r\n%s\r\n\r\n", method, path, c.header["Authorization"], framing)
}

func length(bytes int) string { return fmt.Sprint("Content-Length: ", bytes) }

// begin sends a whole request and reads nothing.
func (c caller) begin(method, path, body string) *rawCall {
	c.t.Helper()
	return c.say(c.head(method, path, length(len(body))), body)
}

// beginChunked sends a body without announcing its length, and then the ending, which may be empty.
func (c caller) beginChunked(path, body, ending string) *rawCall {
	c.t.Helper()
	return c.say(c.head("POST", path, "Transfer-Encoding: chunked"), fmt.Sprintf("%x\r\n", len(body)), body, ending)
}

const lastChunk = "\r\n0\r\n\r\n"

func (r *rawCall) answer() reply {
	r.t.Helper()
	check(r.t, r.SetReadDeadline(time.Now().Add(2*patience)))
	response, err := http.ReadResponse(bufio.NewReader(r), nil)
	check(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(r.t, err)
	return reply{t: r.t, to: "a raw request", status: response.StatusCode, header: response.Header, raw: body}
}

// dropped requires that the node closes the connection.
func (r *rawCall) dropped() {
	r.t.Helper()
	check(r.t, r.SetReadDeadline(time.Now().Add(2*patience)))
	_, err := io.Copy(io.Discard, r)
	check(r.t, err)
}
