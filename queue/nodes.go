package queue

import (
	"context"
	"time"
)

// Announce counts a node as alive for a time, or with 0 no longer, and returns
// the nodes that are.
func (s *Store) Announce(ctx context.Context, node string, alive time.Duration) ([]string, error) {
	r, err := s.one(ctx, reads, s.script("nodes", []string{s.Prefix + ":nodes"}, node, ticksIn(alive)))
	return r.texts(0), err
}

// Signal publishes to the Handlers of one node, or of all if node is empty. It may be lost.
func (s *Store) Signal(ctx context.Context, node, kind, detail string) error {
	channel := s.signalChannel()
	if node != "" {
		channel = s.nodeChannel(node)
	}
	return s.publish(ctx, channel, kind+us+detail)
}
