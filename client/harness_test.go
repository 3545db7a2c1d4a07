package client_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"iter"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry-hub/belfry/client"
	"github.com/belfry-hub/belfry/internal/testbed"
	"go.uber.org/goleak"
)

var (
	program string
	store   *testbed.Redis
	node    *testbed.Node
	hub     *client.Client
	signer  = client.Signer{Secret: testbed.Secret}
)

func TestMain(m *testing.M) {
	if err := errors.Join(run(m), goleak.Find()); err != nil {
		log.Fatal(err)
	}
}

func run(m *testing.M) error {
	dir, err := os.MkdirTemp("", "belfry-client-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if program, err = testbed.Build(dir, true); err != nil {
		return err
	}
	if store, err = testbed.StartRedis(testbed.RedisOptions{}); err != nil {
		return err
	}
	defer store.Close()
	if node, err = testbed.StartNode(program, store.URL(), testbed.Settings{"BELFRY_PUBLIC_TOPICS": "public.*", "BELFRY_WEBHOOK_HOSTS": "127.0.0.1"}); err != nil {
		return err
	}
	defer node.Kill()
	hub = must(client.New(node.URL, testbed.APIKey))
	// The tests mostly wait. The examples read these variables.
	if err := errors.Join(flag.Set("test.parallel", "8"), os.Setenv("BELFRY_URL", node.URL),
		os.Setenv("BELFRY_API_KEY", testbed.APIKey), os.Setenv("BELFRY_JWT_SECRET", testbed.Secret)); err != nil {
		return err
	}
	m.Run()
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// begin returns a context that bounds the test, and a name that only this run of it uses.
func begin(t *testing.T) (context.Context, string) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx, t.Name() + "-" + time.Now().Format("150405.000000")
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func is(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

func second[T any](_ T, err error) error { return err }

func all[T any](list iter.Seq2[T, error]) (items []T) {
	for item, err := range list {
		items = append(items, must(item, err))
	}
	return items
}

func next[T any](ctx context.Context, t *testing.T, values <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-values:
	case <-ctx.Done():
		t.Fatal("waited in vain")
	}
	return value
}

func titles(ctx context.Context, user string) (titles []string) {
	for _, item := range all(hub.InboxItems(ctx, user, client.InboxFilter{})) {
		titles = append(titles, item.Title)
	}
	return titles
}

func startNode(t *testing.T, settings testbed.Settings) *testbed.Node {
	own := must(testbed.StartNode(program, store.URL(), settings))
	t.Cleanup(own.Kill)
	return own
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// through returns a client that reaches the node under a sub-path, through a proxy.
// If intercept returns true, it has dealt with the request.
func through(t *testing.T, intercept func(w http.ResponseWriter, r *http.Request, node http.Handler) bool) *client.Client {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(node.URL)))
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	forward := http.StripPrefix("/belfry", proxy)
	return must(client.New(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r, forward) {
			forward.ServeHTTP(w, r)
		}
	})+"/belfry/", testbed.APIKey))
}

// lossy returns a client whose every other request takes effect and is answered by a 502.
func lossy(t *testing.T) *client.Client {
	var requests atomic.Int32
	return through(t, func(w http.ResponseWriter, r *http.Request, node http.Handler) bool {
		if requests.Add(1)%2 == 0 {
			return false
		}
		node.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
		return true
	})
}
