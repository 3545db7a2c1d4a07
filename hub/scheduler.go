package hub

import (
	"context"
	"log/slog"
	"time"

	"github.com/belfry-hub/belfry/notification"
	"github.com/belfry-hub/belfry/queue"
)

// fireSchedules fires due tasks until ctx ends. Any number of nodes may run it:
// one holds the batch at a time, and a batch that is done twice delivers once.
func (h *Hub) fireSchedules(ctx context.Context) error {
	var done queue.Firings
	return repeat(ctx, "schedules", h.scheduled, func() (time.Duration, error) {
		batch, err := h.store.NextFirings(ctx, done)
		if err != nil {
			return 0, err
		}
		if done = (queue.Firings{}); batch.ID == "" {
			return batch.Wait, nil
		}
		if err := h.fire(ctx, &batch); err != nil {
			return 0, err
		}
		done = batch
		return 0, nil
	})
}

// fire does a batch's tasks in order. Those of one kind in a row share their round trips.
func (h *Hub) fire(ctx context.Context, batch *queue.Firings) error {
	for tasks := batch.Tasks; len(tasks) > 0; {
		n := 1
		for n < len(tasks) && tasks[n].Kind == tasks[0].Kind {
			n++
		}
		if err := h.fireAlike(ctx, batch, tasks[:n]); err != nil {
			return err
		}
		tasks = tasks[n:]
	}
	for _, task := range batch.Tasks {
		h.Metrics.scheduleLag.Observe(batch.Now.Sub(task.At).Seconds())
	}
	return nil
}

func (h *Hub) fireAlike(ctx context.Context, batch *queue.Firings, tasks []*queue.Task) error {
	switch tasks[0].Kind {
	case queue.Wake:
		return h.store.WakeSnoozed(ctx, tasks)
	case queue.FallBack:
		return h.store.FallBack(ctx, tasks)
	default:
		due := make([]*notification.Notification, len(tasks))
		for i, task := range tasks {
			due[i] = firing(batch, task)
		}
		_, err := h.store.Deliver(ctx, due)
		return err
	}
}

// firing returns what a schedule delivers, under the same id on every node, and
// sets the next time of one that repeats.
func firing(batch *queue.Firings, task *queue.Task) *notification.Notification {
	n, due := task.Notification, task.At
	if n.ID == "" {
		n.ID = task.FiringID()
	}
	if n.Cron != "" {
		rule, err := notification.ParseRule(n.Cron, n.Timezone)
		if err != nil { // it was accepted, so this node lacks a zone that another has
			slog.Error("can't read a schedule's rule; trying it again in an hour", "schedule", task.Name, "error", err)
			rule, _ = notification.ParseRule("@every 1h", "")
		}
		batch.Repeat(task, rule.Following(due, batch.Now))
		if n.TTL != 0 {
			due = rule.Latest(due, batch.Now)
		}
	}
	n.Once, n.Origin = true, notification.Origin{Schedule: task.Name, Accepted: task.Accepted()}
	n.FixExpiry(due)
	return n
}
