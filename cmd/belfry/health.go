package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

type healthCommand struct {
	Addr string `env:"BELFRY_ADDR" default:":8080" help:"Where the node listens."`
}

func (c *healthCommand) Run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+c.Addr+"/readyz", nil)
	if err != nil {
		return err
	}
	request.Host = "localhost"
	response, err := new(http.Transport).RoundTrip(request) // never through a proxy
	if err != nil {
		return fmt.Errorf("no node answers at %s: %w", c.Addr, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the node at %s is not ready: %s", c.Addr, response.Status)
	}
	return nil
}
