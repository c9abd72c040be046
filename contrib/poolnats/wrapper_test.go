//go:build withpools

package poolnats_test

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/runtime/pools"
)

type tenantKey struct{}

// switchingPool is a user's wrapper that adds a value to each context, and whose pool can be replaced.
type switchingPool struct{ current atomic.Value }

func (s *switchingPool) pool() poolnats.Pool[job] { return s.current.Load().(poolnats.Pool[job]) }

func (s *switchingPool) Stats() pools.Stats { return s.pool().Stats() }

func (s *switchingPool) Group(ctx context.Context) *pools.Group[job] {
	return s.pool().Group(context.WithValue(ctx, tenantKey{}, "acme"))
}

func TestWrapperChoosesThePoolAndContextOfEachTask(t *testing.T) {
	r := newRig(t, config{Attempts: 5, Backoff: time.Millisecond})
	seen := make(chan string, 5)
	note := func(ctx context.Context, pool string) {
		seen <- fmt.Sprintf("%s pool, %v, attempt %d", pool, ctx.Value(tenantKey{}), pools.Attempt(ctx))
	}
	wrapper := new(switchingPool)
	second := r.pool(func(ctx context.Context, _ job) error {
		note(ctx, "second")
		return pools.Permanent(io.EOF)
	})
	wrapper.current.Store(r.pool(func(ctx context.Context, _ job) error {
		note(ctx, "first")
		wrapper.current.Store(second)
		return io.EOF
	}))
	r.publish(1)
	consume(t, r.queue, wrapper)

	for _, want := range []string{"first pool, acme, attempt 1", "second pool, acme, attempt 2"} {
		if got := receive(t, seen); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	r.awaitDeadLetter(`{"ID":0}`, "EOF")
	if len(seen) > 0 {
		t.Errorf("the task ran again after a permanent failure: %s", <-seen)
	}
}
