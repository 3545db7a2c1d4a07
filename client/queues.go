package client

import (
	"context"
	"iter"
)

// A Queue is a work queue's depths and settings.
type Queue struct {
	Name       string  `json:"queue"`
	Ready      int     `json:"ready"`
	Leased     int     `json:"leased"`
	Delayed    int     `json:"delayed"`
	Dead       int     `json:"dead"`
	Overflowed int     `json:"overflowed"` // dead jobs that were dropped for want of room
	OldestAge  float64 `json:"oldest_age"` // of the oldest ready job, in seconds
	QueueSettings
}

// QueueSettings are optional: a queue exists once something is sent to it.
type QueueSettings struct {
	MaxAttempts int     `json:"max_attempts,omitempty"` // default 10
	Webhook     Webhook `json:"webhook,omitzero"`
}

// A Webhook makes Belfry the queue's worker: it POSTs each job to URL.
type Webhook struct {
	URL         string `json:"url"`
	Secret      string `json:"secret,omitempty"`      // whsec_ and base64; never returned
	Concurrency int    `json:"concurrency,omitempty"` // default 8
}

// Queues lists the queues by name.
func (c *Client) Queues(ctx context.Context) iter.Seq2[Queue, error] {
	return list[Queue](ctx, c, to("GET /v1/queues"), "queues")
}

// Queue describes one queue. One that was never used is empty.
func (c *Client) Queue(ctx context.Context, queue string) (Queue, error) {
	return call[Queue](ctx, c, to("GET /v1/queues/{queue}", queue))
}

// PutQueue replaces all of a queue's settings.
func (c *Client) PutQueue(ctx context.Context, queue string, settings QueueSettings) (Queue, error) {
	return call[Queue](ctx, c, to("PUT /v1/queues/{queue}", queue).with(settings))
}

// DeleteQueue deletes a queue with its jobs, settings and schedules.
func (c *Client) DeleteQueue(ctx context.Context, queue string) error {
	return c.do(ctx, to("DELETE /v1/queues/{queue}", queue))
}

// DeadJobs lists the jobs that are out of attempts, each with its last Reason.
func (c *Client) DeadJobs(ctx context.Context, queue string) iter.Seq2[Job, error] {
	return list[Job](ctx, c, to("GET /v1/queues/{queue}/dead", queue), "jobs")
}

// Redrive makes the dead jobs ready again, and returns how many its last attempt moved.
func (c *Client) Redrive(ctx context.Context, queue string) (int, error) {
	answer, err := call[struct{ Redriven int }](ctx, c, to("POST /v1/queues/{queue}/redrive", queue))
	return answer.Redriven, err
}

// DropDeadJobs deletes the dead jobs, and returns how many its last attempt deleted.
func (c *Client) DropDeadJobs(ctx context.Context, queue string) (int, error) {
	answer, err := call[struct{ Dropped int }](ctx, c, to("DELETE /v1/queues/{queue}/dead", queue))
	return answer.Dropped, err
}
