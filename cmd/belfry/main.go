// Command belfry runs a Belfry node, and the tools that go with one.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve  serveCommand  `cmd:"" help:"Run a node."`
	Dev    devCommand    `cmd:"" help:"Run a node with its own Redis, secrets and demo page, for this machine only."`
	Token  tokenCommand  `cmd:"" help:"Print a token for a user."`
	Health healthCommand `cmd:"" help:"Exit with 0 if the node on this machine is ready."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	parser := kong.Must(new(commands), kong.Name("belfry"), kong.Description("A real-time notification hub."),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Vars{"dev_dir": defaultDevDir()})
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "belfry: %v (see belfry --help)\n", err)
		os.Exit(2)
	}
	if err := command.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "belfry:", err)
		os.Exit(1)
	}
}
