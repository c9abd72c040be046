package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// A task is only a name, such as "photo-1042.jpg". Its pool's handler pretends to work on it.
type task string

// LogValue lets the page show the task.
func (t task) LogValue() slog.Value { return slog.StringValue(string(t)) }

// numbered returns a function that makes a task from format and the next number. Goroutines may share it.
func numbered(format string) func() task {
	var count atomic.Int64
	return func() task { return task(fmt.Sprintf(format, 1000+count.Add(1))) }
}

type handler = func(context.Context, task) error

var errBackend = errors.New("503 Service Unavailable")

// takes returns a handler that succeeds after about the given time.
func takes(mean time.Duration) handler {
	return func(ctx context.Context, _ task) error { return sleep(ctx, around(mean)) }
}

// fails returns a handler that takes about the given time, and fails in that share of its runs.
func fails(share float64, mean time.Duration) handler {
	return func(ctx context.Context, _ task) error {
		if err := sleep(ctx, around(mean)); err != nil {
			return err
		}
		if rand.Float64() < share {
			return errBackend
		}
		return nil
	}
}

// hang is a handler that returns only when its task is cancelled.
func hang(ctx context.Context, _ task) error {
	<-ctx.Done()
	return ctx.Err()
}

// breaksDown returns a handler that is healthy for the first seconds, so that the charts show
// the trouble begin, and broken from then on.
func breaksDown(healthy, broken handler) handler {
	outage := time.Now().Add(troubleDelay)
	return func(ctx context.Context, t task) error {
		if time.Now().Before(outage) {
			return healthy(ctx, t)
		}
		return broken(ctx, t)
	}
}

// around returns a random duration with the given mean. It is log-normal, as the times of real
// requests roughly are, so the 99th percentile lies well above the median.
func around(mean time.Duration) time.Duration {
	const sigma = 0.5
	return time.Duration(float64(mean) * math.Exp(sigma*rand.NormFloat64()-sigma*sigma/2))
}

// sleep waits for d, or returns the error of ctx if that ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
