package queue

import (
	"context"
	"strings"
)

// A View says what a page of history holds.
type View string

// The views. A Trace also holds what is snoozed and the last 100 that left,
// each without its content but the title.
const (
	Everything View = "all"
	OnlyUnread View = "unread"
	Trace      View = "trace"
)

// An Item is an entry with its state: waiting or read, and in a Trace also
// delivered, snoozed, replaced, removed, expired or trimmed.
type Item struct {
	Entry
	State string
}

// History is one page of an inbox, newest first.
type History struct {
	Items  []Item
	Unread int
	Cursor Cursor // has passed everything in the inbox
	Next   Ticks  // where the next page starts, or 0
}

// History returns up to limit items from below a position, or from the newest
// if that is 0. Positions never move, so paging is stable while the inbox changes.
func (s *Store) History(ctx context.Context, user string, view View, below Ticks, limit int) (*History, error) {
	r, err := s.one(ctx, reads, s.script("history", s.inboxKeys(user), string(view), int64(below), limit+1))
	if err != nil {
		return nil, err
	}
	page := &History{Unread: r.at(2).int(), Cursor: At(r.at(0).text(), r.at(1).ticks())}
	for i, text := range r.texts(3) {
		if i == limit {
			page.Next = page.Items[i-1].Position
			break
		}
		state, text, _ := strings.Cut(text, us)
		entry, err := parseEntry(text)
		if err != nil {
			return nil, err
		}
		page.Items = append(page.Items, Item{entry, state})
	}
	return page, nil
}

// Unread returns how many notifications a user has unread.
func (s *Store) Unread(ctx context.Context, user string) (int, error) {
	r, err := s.one(ctx, reads, s.script("unread", s.inboxKeys(user)))
	return r.int(), err
}
