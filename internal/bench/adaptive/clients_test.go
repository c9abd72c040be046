//go:build withpools

package adaptive

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/failsafe-go/failsafe-go/adaptivelimiter"

	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	// maxLimit is the max in withpools.yaml, and failsafe-go's default.
	maxLimit = 200
	// outstanding is how many tasks each client always has, running or waiting. It is above maxLimit, so
	// that some always wait.
	outstanding = 256
)

// A client calls a backend as often as its limit allows.
type client struct {
	limit func() int
	stop  func() // returns once no call is under way
}

// A contender starts a client. The target is for the mean run time, or 0 for none, and call reports
// whether the backend served it.
type contender func(t *testing.T, target time.Duration, call func() bool) client

var errRefused = errors.New("refused")

func poolgen(t *testing.T, target time.Duration, call func() bool) client {
	// Pools that share a backend may warn that they miss the target.
	silent := pools.WithLogger(slog.New(slog.DiscardHandler))
	return startPool(t, newAdaptingPool, call, pools.WithLatencyTarget(target), silent)
}

// fixedSize is a pool that does not adapt.
func fixedSize(workers int) contender {
	return func(t *testing.T, _ time.Duration, call func() bool) client {
		return startPool(t, newFixedPool, call, pools.WithWorkers(workers, workers))
	}
}

type handler = func(context.Context, int) error

type pool interface {
	Execute(context.Context, int) error
	Stats() pools.Stats
	ShutdownNow() []int
	Close() error
}

func startPool[P pool](t *testing.T, newPool func(handler, ...pools.Option) (P, error), call func() bool, opts ...pools.Option) client {
	var p P
	submit := func() {
		if err := p.Execute(context.Background(), 0); err != nil && !errors.Is(err, pools.ErrShutdown) {
			t.Error(err)
		}
	}
	p, err := newPool(func(context.Context, int) error {
		served := call()
		submit()
		if !served {
			return pools.Throttled(errRefused, 0)
		}
		return nil
	}, opts...)
	if err != nil {
		t.Fatal(err)
	}
	for range outstanding {
		submit()
	}
	return client{
		limit: func() int { return p.Stats().Limit },
		stop: func() {
			p.ShutdownNow()
			if err := p.Close(); err != nil {
				t.Error(err)
			}
		},
	}
}

// failsafe is failsafe-go's adaptive limiter with its defaults: a limit from 1 to 200 that starts at 20.
// Each outstanding task is a goroutine that waits in AcquirePermit, which never rejects it.
//
// The limiter has no latency target, and cannot be told of overload. A refused call drops its permit,
// as the documentation advises for one that ends prematurely.
func failsafe(t *testing.T, _ time.Duration, call func() bool) client {
	limiter := adaptivelimiter.NewWithDefaults[any]()
	stopping, stop := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	for range outstanding {
		callers.Go(func() {
			for stopping.Err() == nil {
				// Waiting is quicker with a ctx that cannot end.
				permit, err := limiter.AcquirePermit(context.Background())
				if err != nil {
					t.Error(err)
					return
				}
				if stopping.Err() == nil && call() {
					permit.Record()
				} else {
					permit.Drop()
				}
			}
		})
	}
	return client{
		limit: limiter.Limit,
		stop: func() {
			stop()
			callers.Wait()
		},
	}
}
