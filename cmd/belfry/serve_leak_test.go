package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/coder/websocket"
	"go.uber.org/goleak"

	"github.com/belfry-hub/belfry/internal/testbed"
)

func TestStoppedNodeLeavesNoGoroutine(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	redis, err := testbed.StartRedis(testbed.RedisOptions{})
	must(err)
	defer redis.Close()
	called := make(chan bool, 10)
	app := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { called <- true }))
	defer app.Close()
	var command serveCommand
	_, err = kong.Must(&command).Parse([]string{
		"--addr=127.0.0.1:0", "--redis-url=" + redis.URL(), "--api-key=" + testbed.APIKey, "--jwt-secret=" + testbed.Secret,
		"--drain=0", "--log-level=error", "--webhook-hosts=" + app.Listener.Addr().String(),
	})
	must(err)
	before := goleak.IgnoreCurrent()

	running, stop := context.WithCancel(ctx)
	defer stop()
	listening, stopped := make(chan string, 1), make(chan error, 1)
	go func() {
		defer close(listening)
		stopped <- command.serve(running, func(addr net.Addr) { listening <- "http://" + addr.String() })
	}()
	base := <-listening
	backend := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	call := func(method, path, body string) error {
		request, _ := http.NewRequestWithContext(ctx, method, base+path, strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+testbed.APIKey)
		response, err := backend.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if answer, _ := io.ReadAll(response.Body); response.StatusCode >= http.StatusMultipleChoices {
			return fmt.Errorf("%s: %s", path, answer)
		}
		return nil
	}
	// open returns once each of the words has come on a new socket, which goes on reading.
	open := func(frames []string, words ...string) {
		conn, _, err := websocket.Dial(ctx, base+"/v1/ws", nil) //nolint:bodyclose // Dial owns the body.
		must(err)
		for _, frame := range frames {
			must(conn.Write(ctx, websocket.MessageText, []byte(frame)))
		}
		var heard []byte
		for _, word := range words {
			for !strings.Contains(string(heard), word) {
				_, frame, err := conn.Read(ctx)
				must(err)
				heard = append(heard, frame...)
			}
		}
		go func() {
			for err == nil {
				_, _, err = conn.Read(ctx)
			}
		}()
	}

	go func() { _ = call(http.MethodPost, "/v1/queues/idle/claim", `{"wait":"1m"}`) }()
	must(call(http.MethodPut, "/v1/queues/hook", `{"webhook":{"url":"`+app.URL+`","secret":"whsec_`+strings.Repeat("A", 32)+`"}}`))
	must(call(http.MethodPut, "/v1/users/ann/inbox/follows/news", ""))
	must(call(http.MethodPost, "/v1/notifications/batch", `{"notifications":[
		{"user":"ann","title":"now"}, {"user":"ann","title":"later","delay":"10ms"}, {"topic":"news","title":"copy"}, {"queue":"hook","title":"job"}]}`))
	must(redis.Do("LPUSH", "belfry:intake", `{"user":"ann","title":"pushed"}`).Err())
	open([]string{`{"type":"connect","token":"` + testbed.Token("ann", "*") + `"}`, `{"type":"subscribe","ref":"1","pattern":"a.*"}`},
		`"now"`, `"later"`, `"copy"`, `"pushed"`, `"ok"`)
	open(nil) // one that has yet to send connect
	must(call(http.MethodGet, "/v1/users/ann", ""))
	select {
	case <-called:
	case <-ctx.Done():
		t.Fatal("the webhook was not called")
	}

	stop()
	must(<-stopped)
	app.CloseClientConnections()
	must(testbed.Poll(func() error { return goleak.Find(before) }))
}
