package queue

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// UpdateKind says what happened in an inbox.
type UpdateKind byte

// The kinds of Update, as the scripts publish them.
const (
	Appended  UpdateKind = 'n'
	Transient UpdateKind = 'm'
	Changed   UpdateKind = 'c'
	Revoked   UpdateKind = 'r'
)

// An Update is what an inbox's channel says. It is a hint: it may be lost, and
// the LISTs are the truth.
type Update struct {
	Kind  UpdateKind
	Epoch string
	// Previous is the head that an Appended follows, or the revision that a Changed does.
	Previous int64
	Unread   int

	Entry  Entry    // of an Appended or Transient
	Change string   // of a Changed
	IDs    []string // of a Changed; none means all
	Since  Ticks    // of a Revoked
}

func parseUpdate(payload string) (u Update, ok bool) {
	var kind, previous, unread, rest string
	if !cut(payload, &kind, &rest) || len(kind) != 1 {
		return u, false
	}
	var err error
	switch u.Kind = UpdateKind(kind[0]); u.Kind {
	case Appended:
		ok = cut(rest, &u.Epoch, &previous, &unread, &rest)
		u.Entry, err = parseEntry(rest)
	case Transient:
		ok = true
		u.Entry, err = parseEntry(rest)
	case Changed:
		ok = cut(rest, &u.Epoch, &previous, &unread, &rest)
		fields := strings.Split(rest, us)
		u.Change, u.IDs = fields[0], fields[1:]
	case Revoked:
		ok, u.Since = true, Ticks(atoi(rest))
	}
	u.Previous, u.Unread = atoi(previous), int(atoi(unread))
	return u, ok && err == nil
}

// ParseEnvelope returns the entry in what was published to a topic, or false if
// that came from some other Redis client.
func ParseEnvelope(payload string) (Entry, bool) {
	text, marked := strings.CutPrefix(payload, us)
	entry, err := parseEntry(text)
	ok := marked && err == nil && utf8.ValidString(text) && json.Valid([]byte(`{"":0`+entry.title+entry.details+`}`))
	return entry, ok
}

// Signals that wake other nodes. The scripts publish them too.
const (
	SignalSchedule = "schedule" // a task is now the earliest
	SignalFanOut   = "fanout"   // a topic has something for its followers
	SignalQueue    = "queue"    // the queue named in the detail has a job, or an earlier deadline
	SignalWebhooks = "webhooks" // a queue's settings changed
	SignalQuestion = "question" // the detail is a question for every node
	SignalAnswer   = "answer"   // the detail answers this node's question
)
