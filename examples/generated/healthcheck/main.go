// Healthcheck polls URLs, each at its own interval, and prints changes of their state.
//
// Usage:
//
//	healthcheck [-timeout 5s] [INTERVAL=]URL...
//
// For example:
//
//	go run ./examples/generated/healthcheck 2s=http://localhost:8080/ready http://localhost:9090/
//
// A URL is up while it answers with a status below 400. Without an interval it is
// polled every ten seconds. Ctrl-C abandons the checks in progress and exits.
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
	err := run(ctx, flag.Args(), *timeout, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "healthcheck:", err)
		os.Exit(2)
	}
}

// run polls until ctx ends.
func run(ctx context.Context, args []string, timeout time.Duration, out io.Writer) error {
	if timeout <= 0 {
		return errors.New("-timeout must be positive")
	}
	targets, err := parseTargets(args)
	if err != nil {
		return err
	}
	pool, err := newProbePool(&monitor{client: &http.Client{Timeout: timeout}, out: out})
	if err != nil {
		return err
	}
	for _, t := range targets {
		// The queue is unbounded, so there is no wait for ctx to cut short.
		if _, err = pool.ScheduleAtFixedRate(context.WithoutCancel(ctx), t, 0, t.interval); err != nil {
			break
		}
	}
	if err == nil {
		<-ctx.Done()
	}
	pool.ShutdownNow()
	return errors.Join(err, pool.Close())
}
