package queue

import (
	"context"
	"errors"
	"fmt"

	"github.com/belfry-hub/belfry/notification"
)

// ErrTooManySnoozed means that a snooze was refused, and changed nothing.
var ErrTooManySnoozed = errors.New("a user may have 100 notifications snoozed")

// A Selection picks notifications in an inbox. Ids that aren't there are ignored.
type Selection struct {
	IDs    []string
	All    bool   // in place of IDs: all but the snoozed,
	Cursor Cursor // up to here, if given
}

// change runs one of the scripts built on lua/lib/change.lua.
func (s *Store) change(ctx context.Context, script, user, detail string, which Selection) (reply, error) {
	r, err := s.one(ctx, writes, s.changeCall(script, user, detail, which))
	switch r.number() {
	case -1:
		return r, ErrForeignCursor
	case -2:
		return r, ErrTooManySnoozed
	}
	return r, err
}

func (s *Store) changeCall(script, user, detail string, which Selection) *call {
	mode := "ids"
	if which.All {
		mode = "all"
	}
	c := s.script(script, s.inboxKeys(user), append([]any{detail, mode}, which.Cursor.args()...)...)
	for _, id := range which.IDs {
		c.args = append(c.args, id)
	}
	return c
}

// MarkRead marks notifications read, and returns how many are left unread.
// Like MarkUnread and Remove it is safe to repeat, and may return ErrForeignCursor.
func (s *Store) MarkRead(ctx context.Context, user string, which Selection) (int, error) {
	r, err := s.change(ctx, "mark", user, "read", which)
	return r.int(), err
}

// MarkUnread marks notifications unread, and returns how many then are.
func (s *Store) MarkUnread(ctx context.Context, user string, which Selection) (int, error) {
	r, err := s.change(ctx, "mark", user, "unread", which)
	return r.int(), err
}

// Remove deletes notifications, and returns how many are left unread.
func (s *Store) Remove(ctx context.Context, user string, which Selection) (int, error) {
	r, err := s.change(ctx, "remove", user, "", which)
	return r.int(), err
}

// Retract removes what has a key from users' inboxes. It is safe to repeat.
func (s *Store) Retract(ctx context.Context, key string, users ...string) error {
	calls := make([]*call, len(users))
	for i, user := range users {
		calls[i] = s.changeCall("remove", user, key, Selection{})
	}
	return s.run(ctx, writes, calls...)
}

// Snooze hides notifications until a time, and returns how many are left
// unread. Should its timer fail to be set, they still wake when the inbox is
// next used after that time.
func (s *Store) Snooze(ctx context.Context, user string, ids []string, until notification.When) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	r, err := s.change(ctx, "snooze", user, fmt.Sprintf("%d %d", delayTicks(until), ticksAt(until.At)), Selection{IDs: ids})
	// A notification has one timer, which snoozing it again moves, so a user can't pile them up.
	waking := &notification.Notification{User: user, When: notification.When{At: r.at(1).ticks().Time()}}
	var timers []*Task
	for _, id := range r.texts(2) {
		timers = append(timers, &Task{Name: timerName(Wake, user, id), Kind: Wake, Notification: waking})
	}
	if err == nil && len(timers) > 0 {
		_, err = s.Schedule(ctx, timers...)
	}
	return r.at(0).int(), err
}

// WakeSnoozed delivers anew what was snoozed until the tasks' times. It is safe to repeat.
func (s *Store) WakeSnoozed(ctx context.Context, tasks []*Task) error {
	calls := make([]*call, len(tasks))
	for i, task := range tasks {
		calls[i] = s.script("wake", s.inboxKeys(task.Notification.User), ticksAt(task.At))
	}
	return s.run(ctx, writes, calls...)
}
