package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/belfry-hub/belfry/client"
)

const (
	unpaidQueue = "shop.unpaid"
	outboxQueue = "shop.outbox" // SMS and email
)

type shop struct {
	belfry                           *client.Client
	payWithin, rateAfter, emailAfter time.Duration

	mu     sync.Mutex
	orders map[string]string // each order's state; a real shop has a database
}

// settle gives an unpaid order its final state, and reports whether the order
// has that state. This, not the schedule, decides between paying and cancelling.
func (s *shop) settle(order, state string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.orders[order] == "unpaid" {
		s.orders[order] = state
	}
	return s.orders[order] == state
}

// order takes an order, and sets the timer that cancels it.
func (s *shop) order(ctx context.Context) (string, error) {
	order := rand.Text()[:6]
	s.mu.Lock()
	s.orders[order] = "unpaid"
	s.mu.Unlock()
	_, err := s.belfry.PutSchedule(ctx, "unpaid:"+order, client.Notification{Queue: unpaidQueue, Data: order, Delay: s.payWithin})
	return order, err
}

// pay calls the timer off, and asks for a rating later. The ids make it safe to repeat.
func (s *shop) pay(ctx context.Context, order string) error {
	if !s.settle(order, "paid") {
		return fmt.Errorf("order %s is no longer open", order)
	}
	if err := s.belfry.CancelSchedule(ctx, "unpaid:"+order); err != nil && !errors.Is(err, client.ErrAlreadyFired) {
		return err
	}
	return s.send(ctx,
		client.Notification{ID: "paid:" + order, User: customer, Title: "Order " + order + " is paid"},
		client.Notification{ID: "rate:" + order, User: customer, Title: "How was order " + order + "?", Delay: s.rateAfter})
}

// cancelUnpaid works the timers that fired. A customer who doesn't read of it gets an email.
func (s *shop) cancelUnpaid(ctx context.Context, job client.Job) error {
	var order string
	if err := json.Unmarshal(job.Data, &order); err != nil || !s.settle(order, "cancelled") {
		return err
	}
	return s.send(ctx, client.Notification{
		ID: "cancelled:" + order, User: customer, Title: "Order " + order + " was cancelled",
		Fallback: client.Fallback{After: s.emailAfter, Queue: outboxQueue},
	})
}

// verify queues marketing and then a code, which overtakes it.
func (s *shop) verify(ctx context.Context) error {
	return s.send(ctx,
		client.Notification{Queue: outboxQueue, Priority: client.Low, Title: "Our spring sale is on"},
		client.Notification{Queue: outboxQueue, Priority: client.High, Kind: "sms", Title: "Your code is " + rand.Text()[:4], TTL: 5 * time.Minute})
}

// remind sets a reminder for weekdays at 09:00 in the customer's zone, and returns its first time.
func (s *shop) remind(ctx context.Context, timezone string) (string, error) {
	first, err := s.belfry.PutSchedule(ctx, "offers:"+customer, client.Notification{
		User: customer, Title: "Today's offers", Key: "offers", Cron: "0 9 * * mon-fri", Timezone: timezone,
	})
	return first.Format(time.RFC3339), err
}

// dispatch works the outbox. A real shop calls its SMS or email provider; this one tells the page.
func (s *shop) dispatch(ctx context.Context, job client.Job) error {
	medium := "Email: "
	if job.Kind == "sms" {
		medium = "SMS: "
	}
	return s.send(ctx, client.Notification{User: customer, Transient: true, Title: medium + job.Title})
}

func (s *shop) send(ctx context.Context, notifications ...client.Notification) error {
	results, err := s.belfry.SendBatch(ctx, notifications)
	for _, result := range results {
		if err == nil {
			err = result.Err
		}
	}
	return err
}
