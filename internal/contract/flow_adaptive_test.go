//go:build withpools

package contract

import (
	"slices"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// The pool of these tests adapts between 2 and 64, and has a timeout of a minute.

type adaptiveRig = flowRig[*flowpools.AdaptivePool, *flowpools.AdaptiveFuture]

func newAdaptiveRig(t *testing.T, opts ...pools.Option) *adaptiveRig {
	t.Helper()
	return newFlowRig(t, flowpools.NewAdaptivePool, append(opts, capacity(10_000))...)
}

func TestBoundsOfAnAdaptivePool(t *testing.T) {
	bubble(t, "Limit starts at 8, and only so many tasks start", func(t *testing.T) {
		r := newAdaptiveRig(t)
		r.wantStats("Limit=8 Max=64 Workers=0")
		r.execute(many("a", 20, takes(sec))...)
		r.wantStats("Active=8 Queued=12 Workers=8")
	})
	bubble(t, "or at max, which lowers min too", func(t *testing.T) {
		newAdaptiveRig(t, workers(5)).wantStats("Limit=5 Max=5")
		newAdaptiveRig(t, workers(1)).wantStats("Limit=1 Max=1")
	})
	bubble(t, "in any other pool it is Max", func(t *testing.T) {
		newFlowRig(t, flowpools.NewPlainPool, workers(20)).wantStats("Limit=20")
		newFlowRig(t, flowpools.NewOrdinaryPool, pools.WithWorkers(1, 20)).wantStats("Limit=20")
	})
	bubble(t, "WithWorkers takes 0 or max as its core, and a number as max", func(t *testing.T) {
		r := newAdaptiveRig(t)
		r.configure(pools.WithWorkers(0, 30))
		r.wantStats("Limit=8 Max=30")
		r.configure(workers(40))
		r.wantStats("Limit=8 Max=40 Core=0")
		for _, option := range []pools.Option{pools.WithWorkers(1, 30), pools.WithWorkers(0, pools.Unbounded), pools.WithWorkers(0, 0)} {
			for _, err := range tryOption(flowpools.NewAdaptivePool)(t, option) {
				wantText(t, err, "WithWorkers")
			}
		}
	})
	bubble(t, "a lower max interrupts nothing, and min comes back with a higher", func(t *testing.T) {
		r := newAdaptiveRig(t)
		r.execute(many("a", 10, takes(sec))...)
		r.configure(workers(1))
		r.wantStats("Limit=1 Active=8")
		r.wantIdleAt(3 * sec)
		r.wantStats("Completed=10 Failed=0")
		r.configure(workers(64))
		r.wantStats("Limit=2")
	})
	bubble(t, "admission goes by Limit", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewAdaptivePool, capacity(1))
		for _, j := range many("a", 9, takes(sec)) {
			r.wantRoom(j)
		}
		r.wantFull(job("b"))
	})
	bubble(t, "the window of Map goes by max", func(t *testing.T) {
		r := newAdaptiveRig(t)
		r.pool.Pause()
		var queued int
		time.AfterFunc(sec, func() {
			queued = r.pool.Stats().Queued
			r.pool.Resume()
		})
		for _, err := range r.pool.Map(background, slices.Values(many("a", 300)), 0) {
			must(t, err)
		}
		equal(t, "the window", queued, 4*64)
	})
}

func TestWhenTheLimitRises(t *testing.T) {
	bubble(t, "under a backlog, up to max, and the tasks start", func(t *testing.T) {
		r := newAdaptiveRig(t)
		r.execute(many("a", 1000, takes(sec))...)
		r.until(10500 * ms)
		r.wantStats("Limit=64 Active=64 LargestWorkers=64")
	})
	bubble(t, "1,000 tasks of ten seconds take at most three times as long as with a fixed max", func(t *testing.T) {
		r := newAdaptiveRig(t, workers(256))
		r.execute(many("a", 1000, takes(10*sec))...)
		must(t, r.pool.WaitIdle(background))
		check(t, r.now() <= 3*40*sec, "they took %v", r.now())
	})
	bubble(t, "not while the pool is idle, or has no more tasks than the limit", func(t *testing.T) {
		r := newAdaptiveRig(t)
		r.until(time.Hour)
		for range 50 {
			r.execute(many("a", 8, takes(sec))...)
			must(t, r.pool.WaitIdle(background))
		}
		r.wantStats("Limit=8 Completed=400")
	})
	bubble(t, "not while it is paused", func(t *testing.T) {
		r := newAdaptiveRig(t)
		r.execute(many("a", 500, takes(sec))...)
		for range 50 {
			r.pool.Pause()
			time.Sleep(2 * sec)
			r.pool.Resume()
		}
		r.wantStats("Limit=8 Completed=400")
	})
	bubble(t, "not while it waits for tokens", func(t *testing.T) {
		r := newAdaptiveRig(t, pools.WithRate(1, sec, 1))
		r.execute(many("a", 500, takes(7500*ms))...) // so that all 8 are under way as each one ends
		r.until(400 * sec)
		r.wantStats("Limit=8")
	})
}

func TestWhenTheLimitFalls(t *testing.T) {
	for name, overloaded := range map[string][]trait{
		"Throttled": {takes(time.Minute - 1), isThrottled},
		"a timeout": {takes(time.Hour)},
	} {
		bubble(t, name+" lowers it to min, and the workers beyond it leave after keep_alive", func(t *testing.T) {
			r := newAdaptiveRig(t, pools.WithKeepAlive(time.Hour))
			r.execute(many("a", 1000, overloaded...)...)
			r.until(time.Hour - sec)
			r.wantStats("Limit=2 Active=2 Workers=8")
			r.until(2*time.Hour - sec)
			r.wantStats("Limit=2 Active=2 Workers=2")
		})
	}
	bubble(t, "other failures do not lower it", func(t *testing.T) {
		r := newAdaptiveRig(t)
		r.execute(many("a", 1000, takes(sec), alwaysFails)...)
		r.until(100500 * ms)
		r.wantStats("Limit=8")
	})
	bubble(t, "nor does a caller's deadline", func(t *testing.T) {
		r := newAdaptiveRig(t)
		for range 10 {
			_, _ = r.pool.InvokeAll(within(t, sec), many("a", 8, takes(time.Hour)))
		}
		r.wantStats("Limit=8 Failed=80")
	})
	bubble(t, "it recovers from an outage", func(t *testing.T) {
		r := newAdaptiveRig(t)
		r.execute(many("a", 200, takes(sec), isThrottled)...)
		must(t, r.pool.WaitIdle(background))
		r.wantStats("Limit=2")
		r.execute(many("b", 3000, takes(sec))...)
		time.Sleep(30 * sec)
		r.wantStats("Limit=64")
	})
	bubble(t, "a missed target lowers it and is logged once, and no target frees it", func(t *testing.T) {
		r := newAdaptiveRig(t, pools.WithLatencyTarget(100*ms))
		r.execute(many("a", 5000, takes(sec))...)
		r.until(5 * time.Minute)
		r.wantStats("Limit=2")
		equal(t, "warnings", r.logged("level=WARN"), 1)
		equal(t, "their details", r.logged("latency=100ms limit=2"), 1)
		r.configure(pools.WithLatencyTarget(0))
		time.Sleep(30 * sec)
		r.wantStats("Limit=64")
	})
	bubble(t, "a missed target is logged at a max below min too", func(t *testing.T) {
		r := newAdaptiveRig(t, pools.WithLatencyTarget(100*ms), workers(1))
		r.execute(many("a", 300, takes(sec))...)
		r.wantIdleAt(300 * sec)
		equal(t, "warnings", r.logged("latency=100ms limit=1"), 1)
	})
	bubble(t, "the wait in the queue does not count towards the target", func(t *testing.T) {
		r := newAdaptiveRig(t, pools.WithLatencyTarget(1100*ms))
		r.execute(many("a", 1000, takes(sec))...)
		r.until(10500 * ms)
		r.wantStats("Limit=64")
	})
}
