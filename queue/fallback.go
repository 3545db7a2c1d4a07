package queue

import (
	"context"
	"time"

	"github.com/belfry-hub/belfry/notification"
)

// fallbackTimer returns the task that will look at a notification just delivered.
func fallbackTimer(n *notification.Notification) *Task {
	later := *n
	later.When = notification.When{Delay: new(time.Duration(n.Fallback.After))}
	name := timerName(FallBack, n.ID, owners(n))
	return &Task{Name: name, Kind: FallBack, Notification: &later, guard: name}
}

// FallBack makes a job for each recipient who has left the tasks' notifications
// unread. It is safe to repeat.
func (s *Store) FallBack(ctx context.Context, tasks []*Task) error {
	var jobs []*notification.Notification
	var checks []*call
	checked := map[[2]string]bool{} // an id sent to overlapping lists of users has a task for each list
	for _, task := range tasks {
		n := task.Notification
		for _, user := range n.Recipients() {
			if checked[[2]string{n.ID, user}] {
				continue
			}
			checked[[2]string{n.ID, user}] = true
			checks = append(checks, s.script("fallback", s.inboxKeys(user), n.ID, "check"))
			jobs = append(jobs, &notification.Notification{
				ID: notification.DeriveID(task.Name, task.serial, user), Once: true, Queue: n.Fallback.Queue, Priority: n.Priority,
				Title: n.Title, Body: n.Body, Kind: n.Kind, URL: n.URL, Data: n.Data,
				Origin: notification.Origin{SourceID: n.ID, User: user},
			})
		}
	}
	if err := s.run(ctx, writes, checks...); err != nil {
		return err
	}

	var due []*notification.Notification
	var ends []*call
	for i, job := range jobs {
		if expires := checks[i].reply.ticks(); expires >= 0 {
			job.ExpiresAt = expires.Time()
			due = append(due, job)
			ends = append(ends, s.script("fallback", s.inboxKeys(job.Origin.User), job.Origin.SourceID, "end"))
		}
	}
	if _, err := s.Deliver(ctx, due); err != nil {
		return err
	}
	return s.run(ctx, writes, ends...)
}
