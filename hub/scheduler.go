package hub

import (
	"context"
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

func (h *Hub) fire(ctx context.Context, batch *queue.Firings) error {
	var due []*notification.Notification
	for _, task := range batch.Tasks {
		h.Metrics.scheduleLag.Observe(batch.Now.Sub(task.At).Seconds())
		switch task.Kind {
		case queue.Wake:
			if err := h.store.WakeSnoozed(ctx, task.Notification.User, task.At); err != nil {
				return err
			}
		default:
			due = append(due, firing(batch, task))
		}
	}
	_, err := h.store.Deliver(ctx, due)
	return err
}

// firing returns what a schedule delivers, the same on every node.
func firing(_ *queue.Firings, task *queue.Task) *notification.Notification {
	n := task.Notification
	n.Once, n.Origin = true, notification.Origin{Schedule: task.Name, Accepted: task.Accepted()}
	n.FixExpiry(task.At)
	return n
}
