package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/belfry-hub/belfry/client"
)

type healthCommand struct {
	Addr string `env:"BELFRY_ADDR" placeholder:"HOST:PORT" help:"Where the node listens. Default: where belfry dev does, or else :8080."`
	Dir  string `default:"${dev_dir}" type:"path" help:"The folder of belfry dev."`
}

// Run fails with exit code 1 only, since Docker reserves 2 in a health check.
func (c *healthCommand) Run(ctx context.Context) error {
	url := cmp.Or(readDevNode(c.Dir).URL, localURL(":8080"))
	if c.Addr != "" {
		url = localURL(c.Addr)
	}
	direct := &http.Client{Transport: new(http.Transport), Timeout: 5 * time.Second} // never through a proxy
	belfry, err := client.New(url, "", client.WithHTTPClient(direct), client.WithAttempts(1))
	if _, _, malformed := net.SplitHostPort(c.Addr); err != nil || c.Addr != "" && malformed != nil {
		return errors.New("BELFRY_ADDR (--addr) must be a host and port, as in 127.0.0.1:8080 or :8080")
	}
	failure, failed := errors.AsType[*client.Error](belfry.Ready(ctx))
	switch {
	case !failed:
		return nil
	case failure.Code == "unavailable":
		return fmt.Errorf("the node at %s can't reach Redis; run belfry doctor", url)
	case failure.Code == "unreachable", failure.Code == "unexpected_answer":
		return fmt.Errorf("%s; start the node, or correct BELFRY_ADDR (--addr)", failure.Message)
	}
	return fmt.Errorf("the node at %s is not ready: %s", url, failure.Message)
}
