package jobs

import (
	"context"
	"errors"
	"testing"
	"time"

	"example.com/standalone/internal/poolrt/pools"
)

// A pool knows its workers by reading a traceback, whose form depends on the version of Go.

// beneath calls do beneath so many more frames.
func beneath(frames int, do func() error) error {
	if frames == 0 {
		return do()
	}
	return beneath(frames-1, do)
}

type levelCaller interface {
	Call(context.Context, Level) error
	WaitIdle(context.Context) error
	Close() error
}

// nestsCalls has each level call the next on a pool with one worker, and the last wait for that pool.
func nestsCalls[P levelCaller](t *testing.T, frames int, newPool func(func(context.Context, Level) error, ...pools.Option) (P, error)) {
	t.Helper()
	// This does not derive from a handler's context, so only the stack shows who makes a call.
	soon, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var pool P
	var returned []Level
	pool, err := newPool(func(_ context.Context, level Level) error {
		defer func() { returned = append(returned, level) }()
		return beneath(frames, func() error {
			if level == 3 {
				return pool.WaitIdle(soon)
			}
			return pool.Call(soon, level+1)
		})
	})
	check(t, err)
	if err := pool.Call(soon, 1); !errors.Is(err, pools.ErrDeadlock) {
		t.Fatalf("%T gave %v beneath %d frames", pool, err, frames)
	}
	check(t, pool.Close())
	equal(t, returned, []Level{3, 2, 1})
}

func TestATaskCallsItsOwnPoolOnOneWorker(t *testing.T) {
	for _, frames := range []int{0, 1000} {
		nestsCalls(t, frames, NewLevelPool)
		nestsCalls(t, frames, NewFlowLevelPool)
	}
}
