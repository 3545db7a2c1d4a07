package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/belfry-hub/belfry/client"
	"github.com/belfry-hub/belfry/notification"
)

type workCommand struct {
	Queue       string                 `arg:"" help:"The queue's name."`
	Command     []string               `arg:"" sep:"none" help:"After --, a program and its arguments. It gets the job as JSON on standard input."`
	Concurrency int                    `short:"c" default:"1" help:"Jobs to run at once."`
	Lease       notification.Duration  `default:"1m" help:"How long a job stays with a worker that has died."`
	Timeout     notification.Duration  `placeholder:"DURATION" help:"Stop and fail a job that takes longer. Default: none."`
	Backoff     *notification.Duration `placeholder:"DURATION" help:"The wait before a failed job is tried again. Default: 2s, tripled each time, up to 1h."`
	Grace       notification.Duration  `default:"30s" help:"On SIGINT or SIGTERM, how long running jobs may go on."`
	UntilEmpty  bool                   `help:"Exit when no job is ready."`
	connection
}

func (c *workCommand) Help() string {
	return `A job is completed if the command exits with 0, and otherwise tried again. Example:

  belfry work email --concurrency 4 -- python3 send_email.py`
}

func (c *workCommand) Run(ctx context.Context) error {
	if _, err := exec.LookPath(c.Command[0]); err != nil {
		return usageError("%v; give a program and its arguments as separate words, or use sh -c '…'", err)
	}
	if c.Concurrency < 1 || c.Concurrency > 10_000 {
		return usageError("--concurrency must be from 1 to 10000")
	}
	if lease := time.Duration(c.Lease); lease < time.Millisecond || lease > 12*time.Hour {
		return usageError("--lease must be from 1ms to 12h; it is extended while the command runs")
	}
	belfry, err := c.connect()
	if err != nil {
		return err
	}
	// A node that goes away later is waited for. A wrong URL is not.
	q, err := belfry.Queue(ctx, c.Queue)
	if err != nil {
		return err
	}
	note("working on %s, with %s ready", c.Queue, counted(q.Ready, "job"))

	opts := client.WorkOptions{
		Concurrency: c.Concurrency, Lease: time.Duration(c.Lease), Grace: max(time.Duration(c.Grace), 1), UntilEmpty: c.UntilEmpty,
		OnError: func(err error) { note("%v", err) },
	}
	if c.Backoff != nil {
		opts.Backoff = func(client.Job, error) time.Duration { return time.Duration(*c.Backoff) }
	}
	defer context.AfterFunc(ctx, func() { note("stopping; running jobs have %s to finish", time.Duration(c.Grace)) })()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err = belfry.Work(ctx, c.Queue, opts, func(ctx context.Context, job client.Job) error { return c.runJob(ctx, job, stop) })
	if broken, ok := errors.AsType[*exitError](context.Cause(ctx)); ok {
		return broken
	}
	return err
}

// runJob calls stop if the command can't even start, which would use up every job's attempts.
func (c *workCommand) runJob(ctx context.Context, job client.Job, stop func(error)) error {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(c.Timeout), fmt.Errorf("it took more than %s", time.Duration(c.Timeout)))
		defer cancel()
	}
	var complaint tail
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(jsonLine(job)), os.Stdout, &complaint
	cmd.SysProcAttr, cmd.WaitDelay = childAttributes(), 5*time.Second
	cmd.Cancel = func() error { return terminate(cmd.Process) }
	started := time.Now()
	if err := cmd.Start(); err != nil {
		if ctx.Err() == nil {
			stop(usageError("the command can't be started: %v; a script needs a first line such as #!/bin/sh", err))
		}
		return err
	}
	err := cmd.Wait()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // it left something running, and succeeded
		note("job %s done in %s", job.ID, time.Since(started).Round(time.Millisecond))
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("%w: %s", err, cmp.Or(complaint.lastLine(), "nothing on standard error"))
}

// A tail passes a command's standard error on, and keeps its end as the reason for a failure.
type tail struct{ end []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.end = append(t.end, p...)
	t.end = t.end[max(len(t.end)-500, 0):]
	return os.Stderr.Write(p)
}

func (t *tail) lastLine() string {
	text := strings.TrimSpace(string(t.end))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
