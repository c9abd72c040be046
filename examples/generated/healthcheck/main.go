// Healthcheck polls URLs, each at its own interval or time of day, and prints changes of their state.
//
// Usage:
//
//	healthcheck [-timeout 5s] [INTERVAL=|@HH:MM=]URL...
//
// For example:
//
//	go run ./examples/generated/healthcheck 2s=http://localhost:8080/ready @02:00=http://localhost:9090/
//
// A URL is up while it answers with a status below 400. With @02:00 it is polled daily
// at that local time, and by default every ten seconds. Ctrl-\ or SIGQUIT lists the checks
// in progress. Ctrl-C abandons them and exits.
package main

//go:generate go tool poolgen

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	timeout := flag.Duration("timeout", 5*time.Second, "how long a check may take")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	requests := make(chan os.Signal, 1)
	signal.Notify(requests, syscall.SIGQUIT)
	err := run(ctx, flag.Args(), *timeout, requests, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "healthcheck:", err)
		os.Exit(2)
	}
}

// run polls until ctx ends, and answers each request with the checks in progress.
func run(ctx context.Context, args []string, timeout time.Duration, requests <-chan os.Signal, out io.Writer) error {
	if timeout <= 0 {
		return errors.New("-timeout must be positive")
	}
	targets, err := parseTargets(args)
	if err != nil {
		return err
	}
	m := &monitor{client: &http.Client{Timeout: timeout}, out: out}
	pool, err := newProbePool(m)
	if err != nil {
		return err
	}
	for _, t := range targets {
		// The queue is unbounded, so there is no wait for ctx to cut short.
		if t.calendar != nil {
			_, err = pool.ScheduleOn(context.WithoutCancel(ctx), t, t.calendar)
		} else {
			_, err = pool.ScheduleAtFixedRate(context.WithoutCancel(ctx), t, 0, t.interval)
		}
		if err != nil {
			break
		}
	}
	for err == nil && ctx.Err() == nil {
		select {
		case <-requests:
			m.list(pool.Running())
		case <-ctx.Done():
		}
	}
	pool.ShutdownNow()
	return errors.Join(err, pool.Close())
}
