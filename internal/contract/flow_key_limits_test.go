//go:build withpools

package contract

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestConfigureKey(t *testing.T) {
	twoAtATime := pools.WithKeyConcurrency(2)
	bubble(t, "a concurrency, which applies to the tasks that wait", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(9))
		r.execute(jobs("a1 a2 a3 b1 b2", takes(sec))...)
		must(t, r.pool.ConfigureKey("a", twoAtATime))
		r.wantStarts("a1@0s a2@0s b1@0s a3@1s b2@1s")
	})
	bubble(t, "a capacity, which admits a blocked submitter", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyCapacity(1))
		r.pool.Pause()
		r.execute(jobs("a1 b1")...)
		b := r.block(job("a2"))
		must(t, r.pool.ConfigureKey("a", pools.WithKeyCapacity(2)))
		r.wantAnswer(b, 0, nil)
		r.wantFull(job("a3"))
		r.wantFull(job("b2"))
	})
	bubble(t, "a rate, in a pool whose other keys have no limit", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithRate(pools.Unbounded, sec, 1), pools.WithKeyRate(pools.Unbounded, sec, 1))
		must(t, r.pool.ConfigureKey("a", pools.WithKeyRate(1, sec, 2)))
		r.until(time.Minute)
		r.execute(jobs("a1 a2 a3 b1 b2 b3")...)
		r.wantStarts("a1@1m0s a2@1m0s b1@1m0s b2@1m0s b3@1m0s a3@1m1s")
	})
	bubble(t, "a new rate gives a busy key no fresh tokens", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyRate(1, time.Hour, 1))
		r.execute(jobs("a1 a2 a3")...)
		synctest.Wait()
		must(t, r.pool.ConfigureKey("a", pools.WithKeyRate(1, sec, 5)))
		r.wantOrder("a1@0s a2@1s a3@2s")
	})
	bubble(t, "batches", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool, workers(9), pools.WithBatch(2, sec))
		must(t, r.pool.ConfigureKey("a", twoAtATime))
		r.execute(jobs("a1 a2 a3 a4 b1 b2 b3 b4", takes(sec))...)
		r.wantStarts("a1+a2@0s a3+a4@0s b1+b2@0s b3+b4@2s")
	})
	bubble(t, "the limits outlive the key's tasks and Configure, which sets the others", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(9))
		must(t, r.pool.ConfigureKey("a", twoAtATime))
		r.execute(job("a0"))
		r.until(time.Minute)
		r.configure(pools.WithKeyConcurrency(3), pools.WithKeyCapacity(1))
		r.execute(jobs("a1 a2 a3 b1 b2 b3", takes(sec))...)
		r.wantFull(job("a4"))
		r.wantStarts("a0@0s a1@1m0s a2@1m0s b1@1m0s b2@1m0s b3@1m0s a3@1m1s")
	})
	for name, later := range map[string][]pools.Option{"other options": {pools.WithKeyCapacity(9)}, "no options": nil} {
		bubble(t, "a call with "+name+" ends the earlier limits", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewKeyedPool, workers(9))
			must(t, r.pool.ConfigureKey("a", twoAtATime))
			r.execute(jobs("a1 a2 a3 a4", takes(sec))...)
			must(t, r.pool.ConfigureKey("a", later...))
			r.wantStarts("a1@0s a2@0s a3@1s a4@2s")
		})
	}
	bubble(t, "it applies all the options or none", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(9))
		must(t, r.pool.ConfigureKey("a", twoAtATime))
		threeAtATime := pools.WithKeyConcurrency(3)
		wantText(t, r.pool.ConfigureKey("a", threeAtATime, pools.WithKeyCapacity(0)), "WithKeyCapacity")
		wantText(t, r.pool.ConfigureKey("a", threeAtATime, pools.WithKeyRate(1, 0, 1)), "WithKeyRate")
		for _, other := range []pools.Option{workers(1), capacity(1), oneAttempt, pools.WithRate(1, sec, 1), breaksAtOnce, pools.WithKeepAlive(sec)} {
			wantText(t, r.pool.ConfigureKey("a", threeAtATime, other), "ConfigureKey takes only")
		}
		r.execute(jobs("a1 a2 a3", takes(sec))...)
		r.wantStarts("a1@0s a2@0s a3@1s")
	})
	bubble(t, "an option needs the same keys in the spec as in Configure", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewAbortPool)
		wantText(t, r.pool.ConfigureKey("a", pools.WithKeyRate(1, sec, 1)), "WithKeyRate")
	})
	bubble(t, "it leaves no timer in a pool that has terminated", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.wantClosedAt(0)
		_ = r.pool.ConfigureKey("a", pools.WithKeyRate(1, time.Hour, 1))
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
	bubble(t, "a call with no options lets the key and its limits go", func(t *testing.T) {
		const keys = 20_000
		r := newFlowRig(t, flowpools.NewKeyedPool)
		before := liveBytes()
		for i := range keys {
			must(t, r.pool.ConfigureKey(strconv.Itoa(i), twoAtATime))
		}
		for i := range keys {
			must(t, r.pool.ConfigureKey(strconv.Itoa(i)))
		}
		kept := liveBytes() - before
		check(t, kept < 200<<10, "the pool keeps %d bytes", kept)
	})
}

func TestAWaitForARunningTaskOfTheSameKeyOutlastsALowerConcurrency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(2), pools.WithKeyConcurrency(2))
		awaited := r.submit(job("a1", takes(2*sec), fails(1)))
		waiter := r.submit(job("a2", takes(sec), does(func(ctx context.Context) error {
			return errorOf(awaited.Get(ctx))
		})))
		r.configure(pools.WithKeyConcurrency(1))
		r.wantStarts("a1@0s a2@0s a1@3s")
		r.wantOutcome(awaited, "a1")
		r.wantOutcome(waiter, "a2")
	})
}
