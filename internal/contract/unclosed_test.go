//go:build withpools

package contract

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/poolgen/poolgen/internal/contract/typedpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// expectCollected uses a pool, forgets it, and wants it gone after the default keep-alive.
func expectCollected[T, S any, P interface {
	*S
	typedPool[T]
}](t *testing.T, newPool func(func(context.Context, T) error, ...pools.Option) (P, error), tasks ...T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := newPool(func(context.Context, T) error {
			time.Sleep(time.Second)
			return nil
		})
		must(t, err)
		for _, task := range tasks {
			must(t, p.Execute(t.Context(), task))
		}
		time.Sleep(time.Minute)
		if workers := p.Stats().Workers; workers == 0 {
			t.Error("every worker left before it had idled for a minute")
		}
		time.Sleep(time.Minute)
		if workers := p.Stats().Workers; workers != 0 {
			t.Errorf("%d workers are left after an idle minute", workers)
		}

		forgotten := weak.Make((*S)(p))
		// The first collection may only clear what the runtime keeps in a sync.Pool.
		runtime.GC()
		runtime.GC()
		if forgotten.Value() != nil {
			t.Error("the pool was not collected")
		}
	})
}

func TestAPoolThatNobodyClosesIsCollected(t *testing.T) {
	t.Run("priority", func(t *testing.T) { expectCollected(t, typedpools.NewNumberPool, 1, 2) })
	t.Run("keyed", func(t *testing.T) { expectCollected(t, typedpools.NewKeyPool, "a", "b", "a") })
	t.Run("flow", func(t *testing.T) { expectCollected(t, typedpools.NewKeyFlowPool, "a", "b", "a") })
	t.Run("keyed and scheduled", func(t *testing.T) { expectCollected(t, typedpools.NewKeyScheduledPool, "a", "b", "a") })
	t.Run("scheduled", func(t *testing.T) { expectCollected(t, typedpools.NewScheduledPool, 1, 2) })
	t.Run("default", func(t *testing.T) { expectCollected(t, typedpools.NewDefaultPool, 1, 2) })
}
