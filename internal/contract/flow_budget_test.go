//go:build withpools

package contract

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// The pools of these tests have a budget of 100 a second.

func spends(weight int64) trait {
	return does(func(ctx context.Context) error {
		pools.Spend(ctx, weight)
		return nil
	})
}

func TestBudget(t *testing.T) {
	bubble(t, "it starts full, and a run starts while it is not in debt", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(jobs("a b c d e", weighs(50))...)
		r.wantOrder("a@0s b@0s c@0s d@500ms e@1s")
	})
	bubble(t, "it holds at most its burst", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, pools.WithWeightRate(100, sec, 200))
		r.until(time.Minute)
		r.execute(jobs("a b c d", weighs(100))...)
		r.wantOrder("a@1m0s b@1m0s c@1m0s d@1m1s")
	})
	bubble(t, "a task that is heavier than the burst keeps its turn, and leaves a debt", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(job("a", weighs(200)), job("b", weighs(1000)), job("c"))
		r.wantOrder("a@0s b@1s c@11s")
	})
	bubble(t, "each attempt pays", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(job("a", weighs(500), alwaysFails))
		r.wantOrder("a@0s a@4s a@9s")
	})
	bubble(t, "a batch pays for all its tasks, and a merged task once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedBatchPool)
		r.execute(jobs("a.1 a.2 b c d", weighs(200))...)
		r.wantOrder("a.1+b+c@0s d@5s")
	})
	bubble(t, "a probe pays", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, oneAttempt)
		r.execute(job("a", alwaysFails), job("b", weighs(300)), job("c"))
		r.wantOrder("a@0s b@10s c@12s")
	})
	bubble(t, "a task that another waits for from inside waits and pays", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(job("a", weighs(200), does(func(ctx context.Context) error {
			return errorOf(r.pool.Call(ctx, job("b", weighs(300))))
		})), job("c"))
		r.wantOrder("a@0s b@1s c@4s")
	})
	bubble(t, "a task that is cancelled in the queue pays nothing", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(job("a", weighs(200)))
		r.submit(job("b", weighs(1000))).Cancel()
		r.execute(job("c"))
		r.wantOrder("a@0s c@1s")
	})
	bubble(t, "nor does one that its worker skips", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(job("a", weighs(200)))
		r.submitAndEndUnheard(job("b", weighs(1000)))
		r.execute(job("c"))
		r.wantOrder("a@0s c@1s")
	})
	bubble(t, "a new rate keeps the debt, and no limit ends it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(jobs("a b c", weighs(1100))...)
		r.until(5 * sec)
		r.configure(pools.WithWeightRate(250, sec, 1))
		r.until(8 * sec)
		r.configure(pools.WithWeightRate(pools.Unbounded, sec, 1))
		r.wantOrder("a@0s b@7s c@8s")
	})
	bubble(t, "a shutdown keeps to it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(jobs("a b", weighs(600))...)
		r.wantClosedAt(5 * sec)
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
}

func TestSpend(t *testing.T) {
	bubble(t, "it takes more", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(job("a", weighs(100), spends(300)), job("b"))
		r.wantOrder("a@0s b@3s")
	})
	bubble(t, "what it gives back starts a task at once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, workers(2))
		r.execute(job("a", weighs(1000), takes(sec), does(func(ctx context.Context) error {
			pools.Spend(ctx, -500)
			time.Sleep(sec)
			pools.Spend(ctx, -500)
			time.Sleep(time.Minute)
			return nil
		})), job("b"))
		r.wantOrder("a@0s b@2s")
	})
	bubble(t, "it gives back no more than the burst", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(job("a", spends(math.MinInt64)), job("b", weighs(300)), job("c"))
		r.wantOrder("a@0s b@0s c@2s")
	})
	bubble(t, "the largest debt does not overflow", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.execute(job("a", weighs(1000), spends(math.MaxInt64)), job("b"))
		r.wantOrder("a@0s")
	})
	bubble(t, "with a derived ctx, in a task with a future", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		r.submit(job("a", does(func(ctx context.Context) error {
			pools.Spend(context.WithoutCancel(ctx), 300)
			return nil
		})))
		r.execute(job("b"))
		r.wantOrder("a@0s b@2s")
	})
	bubble(t, "in a batch", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedBatchPool)
		r.execute(jobs("a b c d", spends(200))...)
		r.wantOrder("a+b+c@0s d@5s")
	})
	bubble(t, "the ctx of a run that has ended does nothing, even during a later run", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool)
		var kept context.Context
		r.execute(job("a", does(func(ctx context.Context) error {
			kept = ctx
			return nil
		})))
		synctest.Wait()
		pools.Spend(kept, 1000)
		r.execute(job("b", calls(func() { pools.Spend(kept, 1000) })), job("c"))
		r.wantOrder("a@0s b@0s c@0s")
	})
	// wantNothingSpent checks that a pool does not hear what a task of another spends, which it calls.
	wantNothingSpent := func(t *testing.T, inner caller) {
		t.Helper()
		outer := newFlowRig(t, flowpools.NewGuardedPool)
		outer.execute(job("a", does(func(ctx context.Context) error {
			return errorOf(inner.Call(ctx, job("x", spends(1000))))
		})), job("b"))
		outer.wantIdleAt(0)
	}
	bubble(t, "only the innermost pool hears it", func(t *testing.T) {
		inner := newFlowRig(t, flowpools.NewGuardedPool)
		wantNothingSpent(t, inner.pool)
		inner.execute(job("y"))
		inner.wantOrder("x@0s y@9s")
	})
	bubble(t, "even if that has no budget", func(t *testing.T) {
		wantNothingSpent(t, newFlowRig(t, flowpools.NewPlainPool).pool)
		wantNothingSpent(t, newFlowRig(t, flowpools.NewOrdinaryPool).pool)
		wantNothingSpent(t, newFlowRig(t, flowpools.NewJoiningPool).pool)
	})
}
