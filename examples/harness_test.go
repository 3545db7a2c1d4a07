package examples_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belfry-hub/belfry/internal/testbed"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const patience = time.Minute

var belfry string // the program

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "belfry-examples-")
	if err == nil {
		defer os.RemoveAll(dir)
		belfry, err = testbed.Build(dir, false)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1) //nolint:gocritic // the folder is empty
	}
	m.Run()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// read returns a file, named from the top of the repository.
func read(name string) string { return string(must(os.ReadFile(filepath.Join("..", name)))) }

// save writes a file in a new folder, and returns its path.
func save(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// A block is fenced code in a page.
type block struct{ language, text string }

var fence = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

func blocks(page string) (found []block) {
	for _, match := range fence.FindAllStringSubmatch(read(page), -1) {
		found = append(found, block{match[1], match[2]})
	}
	return found
}

// snippet returns a page's first block in a language that holds some text.
func snippet(t *testing.T, page, language, holding string) string {
	t.Helper()
	for _, b := range blocks(page) {
		if b.language == language && strings.Contains(b.text, holding) {
			return b.text
		}
	}
	t.Fatalf("%s has no %s block with %q", page, language, holding)
	return ""
}

// startNode runs a node on a new Redis, and returns the variables that the pages assume.
func startNode(t *testing.T, settings testbed.Settings) testbed.Settings {
	redis := must(testbed.StartRedis(testbed.RedisOptions{}))
	t.Cleanup(redis.Close)
	node := must(testbed.StartNode(belfry, redis.URL(), settings))
	t.Cleanup(node.Kill)
	return testbed.Settings{
		"BELFRY_URL": node.URL, "BELFRY_REDIS_URL": redis.URL(), "BELFRY_API_KEY": testbed.APIKey, "BELFRY_JWT_SECRET": testbed.Secret,
	}
}

// start runs a program until the test ends.
func start(t *testing.T, cmd *exec.Cmd) *testbed.Process {
	process := must(testbed.Start(cmd))
	t.Cleanup(process.Kill)
	return process
}

// run returns what a program printed, which must succeed.
func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var output, complaints bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &complaints
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v\n%s\n%s", cmd.Path, err, &output, &complaints)
	}
	return output.String()
}

// fetch returns the body of an answer, which must be a 2xx.
func fetch(t *testing.T, method, url, credential, body string) string {
	t.Helper()
	request := must(http.NewRequest(method, url, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+credential)
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	text := string(must(io.ReadAll(response.Body)))
	if response.StatusCode/100 != 2 {
		t.Fatalf("%s %s: %s: %s", method, url, response.Status, text)
	}
	return text
}

type event struct {
	Type, Title string
	Ping        float64
}

// A socket is a user's connection.
type socket struct {
	t      *testing.T
	conn   *websocket.Conn
	events []event
}

// connect opens a socket as a page of that origin would.
func connect(t *testing.T, url, origin, token string) *socket {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), url+"/v1/ws", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	check(wsjson.Write(t.Context(), conn, map[string]string{"type": "connect", "token": token}))
	return &socket{t: t, conn: conn}
}

// next returns the next event of a type, and skips others.
func (s *socket) next(kind string) event {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	for {
		for len(s.events) > 0 {
			first := s.events[0]
			if s.events = s.events[1:]; first.Type == kind {
				return first
			}
		}
		s.events = nil
		if err := wsjson.Read(ctx, s.conn, &s.events); err != nil {
			s.t.Fatalf("waiting for %s: %v", kind, err)
		}
	}
}

func (s *socket) expect(title string) {
	s.t.Helper()
	got := s.next("notification")
	if got.Title != title {
		s.t.Fatalf("got the notification %q, want %q", got.Title, title)
	}
}
