package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

const (
	linkBeat    = 500 * time.Millisecond // between checks that the link is alive
	linkSilence = 2 * time.Second        // after which it is taken for dead
	linkSpacing = 2 * time.Millisecond   // between batches, so that a storm of connections shares them
)

var (
	errSilent   = errors.New("the pub/sub connection went silent")
	errStranded = errors.New("the pub/sub connection no longer hears what is published")
)

// Run keeps the link up until ctx ends. go-redis would resubscribe by itself
// and hide the hole, so on any error the connection is replaced.
func (l *Link) Run(ctx context.Context) error {
	var unconfirmed []chan struct{}
	for down := false; ; {
		c := &linkConn{Link: l, unconfirmed: unconfirmed, pongs: make(chan struct{}, 1), echoes: make(chan struct{}, 1)}
		c.up = func() {
			if down {
				slog.Info("the link to Redis is back")
			}
			down = false
			l.handlers.Relinked()
		}
		err := c.run(ctx)
		if unconfirmed = c.unconfirmed; !down && ctx.Err() == nil {
			down = true
			slog.Warn("lost the link to Redis; retrying", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// A linkConn is one connection in the life of a Link.
type linkConn struct {
	*Link
	pubsub        *redis.PubSub
	up            func()
	unconfirmed   []chan struct{} // carried over to the next connection
	pongs, echoes chan struct{}
	heard         hearing
}

func (c *linkConn) run(ctx context.Context) error {
	dialing, cancel := context.WithTimeout(ctx, linkSilence)
	defer cancel()
	master, err := c.store.master(dialing, rand.Text()) // on a Cluster, any of them hears everything
	if err != nil {
		return err
	}
	c.pubsub = master.Subscribe(dialing)
	defer func() { _ = c.pubsub.Close() }()
	if err := c.pubsub.Subscribe(dialing, c.store.nodeChannel(c.node)); err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	defer context.AfterFunc(ctx, func() { _ = c.pubsub.Close() })()
	group.Go(func() error { return c.read(ctx) })
	group.Go(func() error { return c.write(ctx) })
	group.Go(func() error { return c.probe(ctx) })
	return group.Wait()
}

// write sends each batch of changes followed by a PING, whose answer confirms
// them. An idle link sends empty batches, which shows that it is alive.
func (c *linkConn) write(ctx context.Context) error {
	beat := time.NewTicker(linkBeat)
	defer beat.Stop()
	var patterns map[string]bool
	for first := true; ; first = false {
		began := time.Now()
		b := c.takeChanges(first)
		c.unconfirmed = append(c.unconfirmed, b.confirmed)
		if err := c.send(ctx, b, patterns); err != nil {
			return err
		}
		if err := c.await(ctx, c.pongs, errSilent); err != nil {
			return err
		}
		if patterns = b.patterns; first {
			c.up()
		}
		for _, confirmed := range c.unconfirmed {
			close(confirmed)
		}
		c.unconfirmed = nil

		time.Sleep(linkSpacing - time.Since(began))
		select {
		case <-c.wake:
		case <-beat.C:
		case <-ctx.Done():
			return nil
		}
	}
}

// send subscribes before it unsubscribes, so that no topic is uncovered in between.
func (c *linkConn) send(ctx context.Context, b batchOfChanges, had map[string]bool) error {
	ctx, cancel := context.WithTimeout(ctx, linkSilence)
	defer cancel()
	steps := []struct {
		do    func(context.Context, ...string) error
		names []string
	}{
		{c.pubsub.Subscribe, b.subscribe}, {c.pubsub.PSubscribe, without(b.patterns, had)},
		{c.pubsub.Unsubscribe, b.unsubscribe}, {c.pubsub.PUnsubscribe, without(had, b.patterns)},
	}
	for _, step := range steps {
		for names := range slices.Chunk(step.names, 1000) { // never empty, which would mean all
			if err := step.do(ctx, names...); err != nil {
				return err
			}
		}
	}
	return c.pubsub.Ping(ctx)
}

func without(set, other map[string]bool) (names []string) {
	for name := range set {
		if !other[name] {
			names = append(names, name)
		}
	}
	return names
}

// probe publishes to this node the way that everything else is published. A
// connection can answer PING and hear nothing: on a master that was replaced.
func (c *linkConn) probe(ctx context.Context) error {
	for {
		select {
		case <-time.After(2 * linkBeat):
		case <-ctx.Done():
			return nil
		}
		if c.store.publish(ctx, c.store.nodeChannel(c.node), signalEcho) != nil {
			continue // says nothing of this connection
		}
		if err := c.await(ctx, c.echoes, errStranded); err != nil {
			return err
		}
	}
}

func (*linkConn) await(ctx context.Context, answer <-chan struct{}, silence error) error {
	select {
	case <-answer:
		return nil
	case <-time.After(linkSilence):
		return silence
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Store) publish(ctx context.Context, channel, payload string) error {
	return s.run(ctx, reads, command("publish", channel, payload))
}
