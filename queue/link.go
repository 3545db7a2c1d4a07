package queue

import (
	"context"
	"strings"
	"sync"
)

// Handlers take what a Link hears. They are called one at a time, and must not
// block; only Relinked may run alongside the others.
type Handlers struct {
	Inbox  func(user string, u Update)
	Topic  func(topic, payload string) // once for each PUBLISH, however many subscriptions match it
	Signal func(kind, detail string)
	// Relinked says that the link is up, and that anything before may have been missed.
	Relinked func()
}

// A Link is a node's one pub/sub connection. It counts who wants each channel,
// and subscribes in batches. It is safe for concurrent use.
type Link struct {
	store    *Store
	node     string
	handlers Handlers
	wake     chan struct{}

	mu       sync.Mutex
	channels map[string]int
	patterns map[string]int
	changed  map[string]struct{} // channels that began or ceased to be wanted since the last batch
	next     chan struct{}       // closed once Redis has confirmed the next batch
}

// NewLink returns a Link for a node. It does nothing until Run.
func (s *Store) NewLink(node string, handlers Handlers) *Link {
	return &Link{
		store: s, node: node, handlers: handlers, wake: make(chan struct{}, 1),
		channels: map[string]int{s.signalChannel(): 1, s.nodeChannel(node): 1},
		patterns: map[string]int{}, changed: map[string]struct{}{}, next: make(chan struct{}),
	}
}

// WatchInbox adds delta, 1 or -1, to those who want a user's updates.
func (l *Link) WatchInbox(user string, delta int) {
	l.want(l.store.metaKey(user), false, delta)
}

// WatchTopics adds delta, 1 or -1, to those who want the topics that a pattern matches.
//
// Redis tests every pattern on every PUBLISH, so a wildcard rides on one
// PSUBSCRIBE for its first segment, and the hub does the exact matching.
func (l *Link) WatchTopics(pattern string, delta int) {
	if wild := strings.IndexAny(pattern, "*?"); wild >= 0 {
		l.want(l.store.topicChannel(firstSegment(pattern[:wild])+"*"), true, delta)
	} else {
		l.want(l.store.topicChannel(pattern), false, delta)
	}
}

// firstSegment returns text through its first separator, or "" if it has none.
func firstSegment(text string) string { return text[:strings.IndexAny(text, ".:/")+1] }

func (l *Link) want(name string, pattern bool, delta int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	counts := l.channels
	if pattern {
		counts = l.patterns
	}
	before := counts[name]
	if counts[name] += delta; counts[name] == 0 {
		delete(counts, name)
	}
	if pattern || before != 0 && before+delta != 0 {
		return
	}
	// A change that undoes one not yet sent cancels it.
	if _, undone := l.changed[name]; undone {
		delete(l.changed, name)
	} else {
		l.changed[name] = struct{}{}
	}
}

// Confirm waits until Redis has confirmed all that was asked for before it.
func (l *Link) Confirm(ctx context.Context) error {
	l.mu.Lock()
	confirmed := l.next
	l.mu.Unlock()
	select {
	case l.wake <- struct{}{}:
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	select {
	case <-confirmed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// maxPatterns is how many segments are worth their cost on every PUBLISH.
const maxPatterns = 32

// A batchOfChanges is what to tell Redis next.
type batchOfChanges struct {
	subscribe, unsubscribe []string
	patterns               map[string]bool // all that are wanted
	confirmed              chan struct{}
}

// takeChanges returns the changes since the last call, or everything for a new connection.
func (l *Link) takeChanges(everything bool) batchOfChanges {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := batchOfChanges{patterns: map[string]bool{}, confirmed: l.next}
	l.next = make(chan struct{})

	if everything {
		clear(l.changed)
		for name := range l.channels {
			b.subscribe = append(b.subscribe, name)
		}
	}
	for name := range l.changed {
		if l.channels[name] > 0 {
			b.subscribe = append(b.subscribe, name)
		} else {
			b.unsubscribe = append(b.unsubscribe, name)
		}
	}
	l.changed = map[string]struct{}{}

	if all := l.store.topicChannel("*"); l.patterns[all] > 0 || len(l.patterns) > maxPatterns {
		b.patterns[all] = true
	} else {
		for pattern := range l.patterns {
			b.patterns[pattern] = true
		}
	}
	return b
}
