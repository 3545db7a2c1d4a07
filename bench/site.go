package main

import (
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/belfry-hub/belfry/internal/testbed"
)

// A site is a new Redis and the product's nodes on it.
type site struct {
	*trial
	store *testbed.Redis
	redis *redis.Client
	nodes []*node

	requests atomic.Int64
	closing  atomic.Bool
	loops    sync.WaitGroup
}

// newSite starts the processes. The caller defers close.
func (t *trial) newSite(nodes int) *site {
	store, err := testbed.StartRedis(testbed.RedisOptions{})
	t.check(err)
	s := &site{trial: t, store: store, redis: redis.NewClient(&redis.Options{Addr: store.Addr})}
	for range nodes {
		n, err := t.product.start(store, t.Profile != "")
		if err != nil {
			s.close()
			t.check(err)
		}
		s.nodes = append(s.nodes, n)
	}
	return s
}

// close ends the processes, and with them every connection and loop.
func (s *site) close() {
	s.closing.Store(true)
	for _, n := range s.nodes {
		n.Kill()
	}
	s.loops.Wait()
	for _, n := range s.nodes {
		n.close()
	}
	s.redis.Close()
	s.store.Close()
}

// background runs a loop. An error from it fails the trial, unless the site is closing.
func (s *site) background(loop func() error) {
	s.loops.Go(func() {
		if err := loop(); err != nil && !s.closing.Load() {
			s.abort(err)
		}
	})
}

// request goes to each node in turn, as a backend.
func (s *site) request(method, path, body string) ([]byte, error) {
	n := s.nodes[int(s.requests.Add(1))%len(s.nodes)]
	answer, err := n.request(method, path, s.product.credential(), body)
	if err != nil {
		return nil, fmt.Errorf("%w\n%.2000s", err, n.Log())
	}
	return answer, nil
}

// call is a request that must succeed. If into is not nil, it gets the decoded answer.
func (s *site) call(method, path, body string, into any) {
	answer, err := s.request(method, path, body)
	if err == nil && into != nil {
		err = json.Unmarshal(answer, into)
	}
	s.check(err)
}

// send posts the items in one request.
func (s *site) send(items ...string) {
	path, body := s.product.post(items)
	s.call("POST", path, body, nil)
}

// A shape says how sends are spread over requests.
type shape struct{ senders, perRequest int }

var (
	singly    = shape{senders: 64, perRequest: 1}
	inBatches = shape{senders: 8, perRequest: 100}
)

// sendAll sends item(0) to item(n-1) as fast as they are accepted.
func (s *site) sendAll(n int, how shape, item func(i int) string) {
	s.each((n+how.perRequest-1)/how.perRequest, how.senders, func(request int) {
		first := request * how.perRequest
		s.send(itemRange(first, min(how.perRequest, n-first), item)...)
	})
}

// itemRange makes n items, numbered from first.
func itemRange(first, n int, item func(i int) string) []string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(first + i)
	}
	return items
}
