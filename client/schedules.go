package client

import (
	"context"
	"iter"
	"strconv"
	"time"
)

// A Schedule is a notification that waits. To change one, edit its
// Notification and give that to [Client.PutSchedule].
type Schedule struct {
	Name string
	Next time.Time // when it fires next; without Cron, the same as At
	Notification
}

// A ScheduleFilter narrows a list of schedules. The zero value lists all.
type ScheduleFilter struct {
	Prefix string // of the name
	User   string // addressed to this user
}

// PutSchedule creates or replaces the schedule of that name, and returns when
// it first fires. The notification has no ID, and one of Delay, At and Cron.
func (c *Client) PutSchedule(ctx context.Context, name string, n Notification) (time.Time, error) {
	r := to("PUT /v1/schedules/{schedule}", name).with(n)
	r.idempotencyKey = newID() // or a retry would fire it a second time
	answer, err := call[Sent](ctx, c, r)
	return answer.At, err
}

// Schedule returns a schedule that is waiting, or [ErrNotFound].
func (c *Client) Schedule(ctx context.Context, name string) (Schedule, error) {
	return call[Schedule](ctx, c, to("GET /v1/schedules/{schedule}", name))
}

// Schedules lists what is waiting, by name. Like every list of this package, it
// fetches pages as the loop needs them, and ends after yielding an error.
func (c *Client) Schedules(ctx context.Context, filter ScheduleFilter) iter.Seq2[Schedule, error] {
	return list[Schedule](ctx, c, to("GET /v1/schedules").where("prefix", filter.Prefix).where("user", filter.User), "schedules")
}

// CancelSchedule returns nil if no firing begins from now on, and otherwise
// [ErrAlreadyFired] or [ErrNotFound].
func (c *Client) CancelSchedule(ctx context.Context, name string) error {
	return c.do(ctx, to("DELETE /v1/schedules/{schedule}", name))
}

// CancelSchedules cancels those whose names start with prefix, which may not be
// empty. It returns how many its last attempt cancelled.
func (c *Client) CancelSchedules(ctx context.Context, prefix string) (int, error) {
	answer, err := call[struct{ Cancelled int }](ctx, c, to("DELETE /v1/schedules").where("prefix", prefix))
	return answer.Cancelled, err
}

// CronTimes returns the first count times, 100 at most, at which a rule would
// fire after a time. An empty timezone is UTC, and a zero time is now.
func (c *Client) CronTimes(ctx context.Context, cron, timezone string, after time.Time, count int) ([]time.Time, error) {
	r := to("GET /v1/cron").where("cron", cron).where("timezone", timezone).where("count", strconv.Itoa(count))
	if !after.IsZero() {
		r = r.where("after", after.UTC().Format(time.RFC3339Nano))
	}
	answer, err := call[struct{ Times []time.Time }](ctx, c, r)
	return answer.Times, err
}
