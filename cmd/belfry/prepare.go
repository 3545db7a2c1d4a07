package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/belfry-hub/belfry/queue"
)

// prepare checks the stored format, and warns of settings that weaken the promise.
func prepare(ctx context.Context, store *queue.Store) error {
	if err := store.Prepare(ctx); err != nil {
		return err
	}
	servers, err := store.Servers(ctx)
	for _, server := range servers {
		for _, warning := range server.Warnings() {
			slog.Warn(warning, "redis", server.Addr)
		}
	}
	return err
}

// awaitRedis tries prepare again for as long as Redis is away, given the first try's error.
func awaitRedis(ctx context.Context, store *queue.Store, err error) error {
	if err != nil {
		slog.Warn("waiting for Redis; check BELFRY_REDIS_URL", "error", err)
	}
	for ; err != nil && !errors.Is(err, queue.ErrUnusable); err = prepare(ctx, store) {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(200 * time.Millisecond):
		}
	}
	return err
}
