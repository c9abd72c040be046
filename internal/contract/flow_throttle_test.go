//go:build withpools

package contract

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// throttledOnce makes the first attempt ask for a pause.
func throttledOnce(d time.Duration) trait { return failsOnceWith(pools.Throttled(errFlaky, d)) }

func TestThrottled(t *testing.T) {
	bubble(t, "a pool without keys starts nothing for that long", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(2))
		f := r.submit(job("a", takes(sec), throttledOnce(5*sec)))
		r.execute(job("b", takes(2*sec)), job("c"))
		r.wantStarts("a@0s b@0s a@6s c@6s")
		r.wantOutcome(f, "a")
		equalSlices(t, "delays", r.delays(), []time.Duration{5 * sec})
		r.wantStats("Retried=1 Failed=0")
	})
	bubble(t, "with keys only that key waits, until ResumeKey", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyConcurrency(2))
		r.execute(job("a1", throttledOnce(time.Hour)), job("a2"), job("b1"))
		r.until(time.Minute)
		r.pool.ResumeKey("a")
		r.wantOrder("a1@0s b1@0s a1@1m0s a2@1m0s")
	})
	bubble(t, "the pause outlives the key's last task", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.execute(job("a1", returns(pools.Permanent(pools.Throttled(errFlaky, 5*sec)))))
		r.wantIdleAt(0)
		r.execute(job("a2"))
		r.wantOrder("a1@0s a2@5s")
	})
	bubble(t, "a shorter pause does not end a longer one", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(2))
		r.execute(job("a", takes(sec), throttledOnce(9*sec)), job("b", takes(2*sec), throttledOnce(sec)))
		r.wantStarts("a@0s b@0s a@10s b@10s")
	})
	bubble(t, "the pause begins before a slow hook has returned", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(2))
		r.on("retry", "a", func() { time.Sleep(3 * sec) })
		r.execute(job("a", throttledOnce(5*sec)))
		r.until(sec)
		r.execute(job("b"))
		r.wantStarts("a@0s a@5s b@5s")
	})
	bubble(t, "without retry the task fails, and the pool pauses", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewAdaptivePool)
		r.wantOutcome(r.submit(job("a", throttledOnce(5*sec))), "", errFlaky)
		r.execute(job("b"))
		r.wantOrder("a@0s b@5s")
	})
	bubble(t, "the first 100 such runs spend no attempt, though Attempt counts them", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		f := r.submit(job("a", returns(pools.Throttled(errFlaky, sec))))
		r.wantIdleAt(102 * sec)
		r.wantOutcome(f, "", errFlaky)
		runs := r.callsOf("before")
		equal(t, "the last attempt", runs[len(runs)-1].Attempt, 103)
	})
	bubble(t, "they do not make the back-off grow", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(job("a", throttledOnce(5*sec), alwaysFails))
		r.wantOrder("a@0s a@5s a@6s a@8s")
	})
	for _, d := range []time.Duration{0, -sec} {
		bubble(t, fmt.Sprintf("with %v it is an ordinary failure", d), func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewPlainPool)
			r.execute(job("a", returns(pools.Throttled(errFlaky, d))), job("b"))
			r.wantOrder("a@0s b@0s a@1s a@3s")
		})
	}
	bubble(t, "a batch pauses for the longest that its tasks ask", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBatchPool, oneAttempt)
		r.execute(job("a", throttledOnce(5*sec)), job("b"), job("c", throttledOnce(2*sec)), job("d"))
		r.wantOrder("a+b+c@0s a+c+d@5s")
		r.wantLost(0, 0)
	})
	bubble(t, "a batch that is throttled as a whole runs again as a whole", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBatchPool, oneAttempt)
		r.onBatch = func(ctx context.Context, batch []Job) ([]string, error) {
			if pools.Attempt(ctx) == 1 {
				return nil, pools.Throttled(errFlaky, 5*sec)
			}
			return namesOf(batch), nil
		}
		r.execute(jobs("a b c")...)
		r.wantOrder("a+b+c@0s a+b+c@5s")
	})
	for name, attempts := range map[string]pools.Option{"bounded": oneAttempt, "unbounded": unboundedAttempts} {
		bubble(t, "a shutdown waits for the pause, with "+name+" attempts", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewPlainPool, attempts)
			r.execute(job("a", throttledOnce(time.Minute)))
			synctest.Wait()
			r.wantClosedAt(time.Minute)
			r.wantStats("Completed=1 Failed=0")
		})
	}
	bubble(t, "ShutdownNow returns the task", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(job("a", throttledOnce(time.Minute)), job("b"))
		synctest.Wait()
		equalSlices(t, "returned", namesOf(r.pool.ShutdownNow()), []string{"a", "b"})
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
}

func TestThrottledSpeaksToOnePool(t *testing.T) {
	// startsOfOuter checks the runs of a pool whose first attempt passes on the error of an inner pool.
	startsOfOuter := func(t *testing.T, inner caller, innerErr error, want string) {
		t.Helper()
		outer := newFlowRig(t, flowpools.NewPlainPool)
		outer.execute(job("a", does(func(ctx context.Context) error {
			if pools.Attempt(ctx) > 1 {
				return nil
			}
			return fmt.Errorf("inner: %w", errorOf(inner.Call(ctx, job("x", returns(innerErr)))))
		})), job("b"))
		outer.wantOrder(want)
	}
	throttled := pools.Throttled(errFlaky, 2*time.Hour)
	bubble(t, "a flow pool with retry", func(t *testing.T) {
		startsOfOuter(t, newFlowRig(t, flowpools.NewGuardedPool).pool, throttled, "a@0s b@0s a@1s")
	})
	bubble(t, "a flow pool without retry", func(t *testing.T) {
		startsOfOuter(t, newFlowRig(t, flowpools.NewAdaptivePool).pool, throttled, "a@0s b@0s a@1s")
	})
	bubble(t, "which leaves the other marks to the next", func(t *testing.T) {
		startsOfOuter(t, newFlowRig(t, flowpools.NewAdaptivePool).pool, pools.RetryAfter(throttled, 7*sec), "a@0s b@0s a@7s")
	})
	bubble(t, "an ordinary pool passes it on", func(t *testing.T) {
		startsOfOuter(t, newFlowRig(t, flowpools.NewOrdinaryPool).pool, throttled, "a@0s a@2h0m0s b@2h0m0s")
	})
}

func TestRetryWithin(t *testing.T) {
	everyHalfHour := pools.WithRetry(9, 30*time.Minute, 30*time.Minute)
	bubble(t, "a delay may end at the limit, which counts from the first run", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, everyHalfHour)
		r.pool.Pause()
		f := r.submit(job("a", alwaysFails))
		r.until(time.Hour)
		r.pool.Resume()
		r.wantOrder("a@1h0m0s a@1h30m0s a@2h0m0s")
		r.wantOutcome(f, "", errFlaky)
		r.wantStats("Retried=2 Failed=1")
	})
	bubble(t, "the time of the runs counts, and the failure is final at once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, everyHalfHour)
		r.execute(job("a", takes(sec), alwaysFails))
		r.wantIdleAt(30*time.Minute + 2*sec)
		r.wantHook("error", "a", errFlaky)
	})
	for name, mark := range map[string]func(error, time.Duration) error{"RetryAfter": pools.RetryAfter, "Throttled": pools.Throttled} {
		bubble(t, "it bounds the delay of "+name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewGuardedPool)
			r.wantOutcome(r.submit(job("a", returns(mark(errFlaky, time.Hour+1)))), "", errFlaky)
		})
	}
	bubble(t, "a merge does not begin it again", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, everyHalfHour)
		r.execute(job("a.1", alwaysFails))
		r.until(45 * time.Minute)
		r.execute(job("a.2", alwaysFails))
		r.wantOrder("a.1@0s a.1@30m0s a.2@1h0m0s")
	})
}
