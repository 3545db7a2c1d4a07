package queue

import (
	"net/url"
	"strings"
)

// us separates the fields of what is stored or published. No name holds a
// control character, and JSON text holds one only as an escape.
const us = "\x1f"

// What follows the name of each kind's first key, in the order that its scripts take them.
var (
	inboxSuffixes    = []string{"", ":high", ":normal", ":low", ":index", ":deadlines", ":extras", ":seen", ":trace"}
	topicSuffixes    = []string{"", ":outbox", ":progress", ":seen"}
	queueSuffixes    = []string{"", ":high", ":normal", ":low", ":jobs", ":again", ":leases", ":backoff", ":dead", ":notes", ":deadlines", ":seen"}
	scheduleSuffixes = []string{":due", ":tasks", ":names", ":owners", ":ended", ":state", ":batch"}
)

// slot returns prefix:kind:{name}. Escaped, a name can't end the hash tag or
// act as a pattern.
func (s *Store) slot(kind, name string) string {
	return s.Prefix + ":" + kind + ":{" + url.QueryEscape(name) + "}"
}

// withSuffixes returns base with each suffix, all in one allocation.
func withSuffixes(base string, suffixes []string) []string {
	var all strings.Builder
	all.Grow(len(suffixes) * (len(base) + len(":deadlines")))
	keys := make([]string, len(suffixes))
	for i, suffix := range suffixes {
		start := all.Len()
		all.WriteString(base)
		all.WriteString(suffix)
		keys[i] = all.String()[start:]
	}
	return keys
}

// metaKey is also the name of the inbox's channel.
func (s *Store) metaKey(user string) string     { return s.slot("inbox", user) }
func (s *Store) followsKey(user string) string  { return s.metaKey(user) + ":follows" }
func (s *Store) inboxKeys(user string) []string { return withSuffixes(s.metaKey(user), inboxSuffixes) }

func (s *Store) topicKeys(topic string) []string {
	return withSuffixes(s.slot("followers", topic), topicSuffixes)
}

func (s *Store) queueKeys(queue string) []string {
	return withSuffixes(s.slot("queue", queue), queueSuffixes)
}

func (s *Store) scheduleKeys() []string {
	return withSuffixes(s.Prefix+":{schedules}", scheduleSuffixes)
}

func (s *Store) topicChannel(topic string) string { return s.Prefix + ":topic:" + topic }
func (s *Store) signalChannel() string            { return s.Prefix + ":signal" }
func (s *Store) nodeChannel(node string) string   { return s.Prefix + ":node:" + node }
