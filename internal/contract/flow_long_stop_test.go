//go:build withpools

package contract

import (
	"context"
	"runtime"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// A shutdown goes through many timers by their due times, and lets go of the lock now and then.
// Nobody who gets the lock then may find a task ready and a worker free.

// statsOnceBackoffEnds shuts down a pool in which one back-off ends after some timers and before
// others, and returns the first snapshot without that back-off.
func statsOnceBackoffEnds(t *testing.T, earlierTimers, laterTimers int) pools.Stats {
	r := newFlowRig(t, flowpools.NewBareSyncPool, capacity(pools.Unbounded), pools.WithRetry(pools.Unbounded, time.Hour, time.Hour))
	r.execute(job("a", takes(sec), fails(1)))
	r.until(sec)
	for i := range earlierTimers {
		schedule(r, Job{Key: "early" + strconv.Itoa(i)}, time.Minute)
	}
	for i := range laterTimers {
		schedule(r, Job{Key: "late" + strconv.Itoa(i)}, day)
	}
	wantError(t, r.pool.Shutdown(within(t, 0)), context.DeadlineExceeded)
	stats := r.pool.Stats()
	for stats.BackingOff > 0 {
		runtime.Gosched()
		stats = r.pool.Stats()
	}
	r.wantClosedAt(2 * sec)
	return stats
}

// On one processor the test gets its turn each time that the shutdown yields.
func TestLongShutdownStartsATaskThatItMakesDueMidway(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, func(t *testing.T) {
		stats := statsOnceBackoffEnds(t, 2500, 2500)
		equal(t, "timers are left", stats.Delayed > 0, true)
		equal(t, "Active", stats.Active, 1)
	})
}

// After its last step the shutdown does not yield, so only another processor can look, and not every time.
func TestLongShutdownStartsATaskThatItMakesDueLast(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for round := 0; round < 100 && !t.Failed(); round++ {
		synctest.Test(t, func(t *testing.T) {
			equal(t, "Active", statsOnceBackoffEnds(t, 300, 0).Active, 1)
		})
	}
}
