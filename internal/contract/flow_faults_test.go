//go:build withpools

package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// These are faults that other libraries have shipped.

func TestEventsForAFailingKeyLeaveItsBackoffToGrow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewSyncPool, pools.WithRetry(pools.Unbounded, sec, time.Minute))
		for r.now() < 20*sec {
			r.execute(job("a", takes(250*ms), alwaysFails))
			r.until(r.now() + 100*ms)
		}
		r.pool.ShutdownNow()
		r.wantOrder("a@0s a@1.25s a@3.5s a@7.75s a@16s")
	})
}

func TestBacklogOfALimitedKeyDelaysNoOtherKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, capacity(pools.Unbounded), pools.WithKeyRate(1, 2*day, 1))
		_, err := r.pool.ExecuteBatch(background, slices.Repeat(jobs("a"), 100_001))
		must(t, err)
		r.wantStats("Queued=100000")
		r.execute(job("b"))
		r.wantOrder("a@0s b@0s")
	})
}

func TestWaitForATokenIsNoAttemptAndNoTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool, pools.WithRate(1, time.Hour, 1))
		r.execute(job("a"))
		f := r.submit(job("b", does(func(ctx context.Context) error {
			deadline, _ := ctx.Deadline()
			equal(t, "the time left", time.Until(deadline), 10*sec)
			equal(t, "Attempt", pools.Attempt(ctx), 1)
			return ctx.Err()
		})))
		r.wantOrder("a@0s b@1h0m0s")
		r.wantOutcome(f, "b")
	})
}

func TestCancelledAndRefusedTasksLeaveTheBucketsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, capacity(10), pools.WithRate(1, sec, 1), pools.WithKeyRate(1, sec, 1))
		r.execute(job("a1"))
		var waiting []*flowpools.KeyedFuture
		for _, j := range many("a", 10) {
			waiting = append(waiting, r.submit(j))
		}
		for _, j := range many("a", 100) {
			r.wantFull(j)
		}
		r.until(500 * ms)
		for _, f := range waiting {
			equal(t, "Cancel", f.Cancel(), true)
		}
		r.execute(jobs("a2 a3")...)
		r.wantOrder("a1@0s a2@1s a3@2s")
	})
}

func TestStartsAfterALongTaskAreStillSpaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithRate(1, sec, 1))
		r.execute(job("a", takes(time.Minute)), job("b"), job("c"), job("d"))
		r.wantOrder("a@0s b@1m0s c@1m1s d@1m2s")
	})
}

// A timer is never late in fake time, so this shows only that no interval is too short for the pool.
func TestHighRateWithBurstOneIsReached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithRate(20_000, sec, 1))
		r.execute(many("a", 2001)...)
		r.wantIdleAt(100 * ms)
	})
}

func TestBurstOfZeroIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		wantText(t, r.pool.Configure(pools.WithRate(1, sec, 0)), "WithRate", "burst")
		wantText(t, r.pool.Configure(pools.WithKeyRate(1, sec, 0)), "WithKeyRate", "burst")
	})
}

func TestRetriesThatComeDueTogetherKeepToTheBatchSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, workers(2), capacity(10_000), pools.WithBatch(100, sec))
		r.onBatch = func(ctx context.Context, batch []Job) ([]string, error) {
			equal(t, "the size of a batch", len(batch), 100)
			if pools.Attempt(ctx) == 1 {
				return nil, pools.RetryAfter(errFlaky, time.Minute)
			}
			return namesOf(batch), nil
		}
		r.execute(many("a", 10_000)...)
		r.wantStats("BackingOff=10000")
		r.until(time.Minute)
		r.wantStats("Completed=10000 Failed=0 Batches=200")
	})
}

func TestBatchOfALoneTaskStartsAfterTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.until(time.Minute)
		r.execute(job("a"))
		r.wantOrder("a@1m1s")
	})
}

func TestShutdownRunsAFullQueueAndAHalfFilledBatchAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, capacity(7), pools.WithBatch(3, time.Hour))
		r.pool.Pause()
		r.execute(jobs("a b c d e f g")...)
		r.wantFull(job("h"))
		r.wantClosedAt(0)
		r.wantOrder("a+b+c@0s d+e+f@0s g@0s")
	})
}

func TestPanicHalfWayThroughABatchSettlesEveryFuture(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		for _, f := range []*flowpools.BatchFuture{r.submit(job("a")), r.submit(job("b", calls(func() { panic("boom") }))), r.submit(job("c"))} {
			r.wantPanic(f)
		}
		r.wantHook("error", "a b c")
	})
}

func TestErrorOfAnInvokeAllFailsTheWholeBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, inner := newFlowRig(t, flowpools.NewBatchPool, pools.WithRetry(1, 0, 0)), newFlowRig(t, flowpools.NewOrdinaryPool)
		r.onBatch = inner.pool.InvokeAll
		for _, f := range []*flowpools.BatchFuture{r.submit(job("a")), r.submit(job("b", alwaysFails)), r.submit(job("c"))} {
			r.wantOutcome(f, "", errFlaky)
		}
	})
}

func TestDelayAtAttempt100IsTheLongest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithRetry(pools.Unbounded, 5*ms, time.Minute))
		f := r.submit(job("a", fails(100)))
		r.until(day)
		r.wantOutcome(f, "a")
		equal(t, "the delays from the 15th on", fmt.Sprint(slices.Compact(r.delays()[14:])), "[1m0s]")
	})
}

func TestTaskSubmittedOnAttempt3IsOnAttempt1(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, ordinary, timed := newFlowRig(t, flowpools.NewPlainPool), newFlowRig(t, flowpools.NewOrdinaryPool), newFlowRig(t, flowpools.NewTimedPool)
		var runs atomic.Int32
		child := job("b", does(func(ctx context.Context) error {
			runs.Add(1)
			equal(t, "Attempt", pools.Attempt(ctx), 1)
			equal(t, "the ctx's value", valueOf(ctx), "mine")
			return nil
		}))
		parent := r.submitUnder(withValue("mine"), job("a", does(func(ctx context.Context) error {
			if pools.Attempt(ctx) < 3 {
				return errFlaky
			}
			_, ordinaryErr := ordinary.pool.Call(ctx, child)
			_, timedErr := timed.pool.Call(ctx, child)
			_, periodicErr := timed.pool.ScheduleAtFixedRate(ctx, child, 0, 2*day)
			return errors.Join(ordinaryErr, timedErr, periodicErr, r.pool.Execute(ctx, child), ordinary.pool.Execute(ctx, child))
		})))
		r.until(day)
		r.wantOutcome(parent, "a")
		equal(t, "runs", runs.Load(), 5)
	})
}
