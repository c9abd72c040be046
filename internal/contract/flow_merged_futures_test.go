//go:build withpools

package contract

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/internal/testmod"
	"github.com/poolgen/poolgen/runtime/pools"
)

type syncRig = flowRig[*flowpools.BareSyncPool, *flowpools.BareSyncFuture]

func TestMergedFuturesThatAreThrownAwayTakeNoMemory(t *testing.T) {
	testmod.SkipUnlessSlow(t, "collects garbage many times for each way to merge")
	const merges = 20_000
	expired, cancel := context.WithCancel(background)
	cancel()
	for name, merge := range map[string]func(r *syncRig, i time.Duration){
		"Submit":        func(r *syncRig, _ time.Duration) { r.submit(job("a")) },
		"a past time":   func(r *syncRig, i time.Duration) { schedule(r, job("a"), -i) },
		"rising times":  func(r *syncRig, i time.Duration) { schedule(r, job("a"), day+i) },
		"falling times": func(r *syncRig, i time.Duration) { schedule(r, job("a"), day-i) },
		"times of day":  func(r *syncRig, i time.Duration) { scheduleAt(r, job("a"), day+i) },
		"times that pass": func(r *syncRig, _ time.Duration) {
			schedule(r, job("a"), ms)
			time.Sleep(ms)
		},
		"a Get that gave up": func(r *syncRig, _ time.Duration) {
			_, err := r.submit(job("a")).Get(expired)
			wantError(r.T, err, context.Canceled)
		},
	} {
		bubble(t, name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewBareSyncPool)
			r.pool.Pause()
			before := liveBytes()
			for i := range time.Duration(merges) {
				merge(r, i)
				if i%1000 == 0 {
					runtime.GC() // which is how the pool learns that a future is gone
				}
			}
			// The due times since the last collections are still there, and one for each merge would take 40 bytes.
			if grown := liveBytes() - before; grown > 12*merges {
				t.Errorf("the heap has grown by %d bytes", grown)
			}
			r.wantStats("Queued=1")
		})
	}
}

// Under queue.max_wait a future stays listed until its task runs, since it may expire.
func TestFuturesThatMergeIntoARetryTakeNoMemoryOnceItHasRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const rounds, merges = 20, 500
		r := newFlowRig(t, flowpools.NewJoiningPool, unboundedAttempts)
		r.script.Hook = func(context.Context, flowpools.Call) {}
		r.submit(job("a", alwaysFails))
		before := liveBytes()
		for range rounds {
			for range merges {
				r.submit(job("a"))
			}
			time.Sleep(2 * time.Minute)
		}
		grown := liveBytes() - before
		check(t, grown < 40*rounds*merges, "the heap has grown by %d bytes", grown)
		r.wantStats("BackingOff=1")
	})
}

// unlistedPair returns the futures of a paused task that its pool does not list, since they have merged.
func unlistedPair(t *testing.T, traits ...trait) (r *syncRig, one, other *flowpools.BareSyncFuture) {
	r = newFlowRig(t, flowpools.NewBareSyncPool)
	r.pool.Pause()
	first := r.submit(job("a1", traits...))
	one, other = r.submit(job("a2")), r.submit(job("a3"))
	equal(t, "Cancel", first.Cancel(), true)
	return r, one, other
}

func TestMergedFutureThatNobodyWaitsFor(t *testing.T) {
	bubble(t, "has the outcome after the end", func(t *testing.T) {
		r, one, other := unlistedPair(t)
		r.pool.Resume()
		r.wantIdleAt(0)
		equal(t, "Cancel", one.Cancel(), false)
		result, err := one.Get(background)
		must(t, err)
		equal(t, "the result", result, "a1")
		r.wantOutcome(other, "a1")
	})
	bubble(t, "can be waited for, also after a Get that timed out", func(t *testing.T) {
		r, one, other := unlistedPair(t, takes(time.Minute))
		done := other.Done()
		r.pool.Resume()
		_, err := one.Get(within(t, sec))
		wantError(t, err, context.DeadlineExceeded)
		equal(t, "Done is closed", isClosedAtRest(done), false)
		result, err := one.Get(background)
		must(t, err)
		equal(t, "the result", result, "a1")
		equal(t, "Done is closed", isClosedAtRest(done), true)
	})
	bubble(t, "wakes its own waiters when it is cancelled", func(t *testing.T) {
		r, one, other := unlistedPair(t)
		time.AfterFunc(2*sec, func() { one.Cancel() })
		go func() { _, _ = one.Get(within(t, sec)) }()
		_, err := one.Get(background)
		wantError(t, err, context.Canceled)
		r.wantPending(other)
	})
	bubble(t, "keeps the task until it is cancelled too", func(t *testing.T) {
		r, one, other := unlistedPair(t)
		equal(t, "Cancel", one.Cancel(), true)
		r.wantStats("Queued=1")
		equal(t, "the last Cancel", other.Cancel(), true)
		r.wantStats("Queued=0")
		r.wantOutcome(other, "", context.Canceled)
		r.wantLost(0, 0)
	})
	bubble(t, "ends the run if it is the last", func(t *testing.T) {
		r, one, other := unlistedPair(t, takes(day))
		r.pool.Resume()
		equal(t, "Cancel", one.Cancel(), false)
		r.wantStats("Active=1")
		equal(t, "the last Cancel", other.Cancel(), false)
		r.wantStats("Active=0 Failed=1")
		r.wantLost(0, 0)
	})
	bubble(t, "stays cancelled after a Get that timed out", func(t *testing.T) {
		r, one, other := unlistedPair(t, calls(func() { time.Sleep(time.Minute) }), alwaysFails)
		one.Cancel()
		r.pool.Resume()
		synctest.Wait()
		other.Cancel()
		_, err := other.Get(within(t, sec))
		wantError(t, err, context.DeadlineExceeded)
		r.wantLost(0, 0)
	})
	bubble(t, "hears of a stop", func(t *testing.T) {
		r, one, _ := unlistedPair(t)
		equal(t, "handed back", len(r.pool.ShutdownNow()), 1)
		r.wantOutcome(one, "", pools.ErrShutdown)
		r.wantLost(0, 0)
	})
	bubble(t, "follows its task into the merge after a failed run", func(t *testing.T) {
		r, early, _ := unlistedPair(t, takes(sec), fails(1))
		r.pool.Resume()
		r.submit(job("a4"))
		leaves, waits, late := r.submit(job("a5")), r.submit(job("a6")), r.submit(job("a7"))
		r.until(1500 * ms)
		r.wantStats("Queued=1 BackingOff=1")
		equal(t, "Cancel", leaves.Cancel(), true)
		r.wantOutcome(leaves, "", context.Canceled, errFlaky)
		r.wantPending(waits)
		r.wantIdleAt(3 * sec)
		for _, f := range []*flowpools.BareSyncFuture{early, waits, late} {
			r.wantOutcome(f, "a1")
		}
	})
	bubble(t, "has a failure logged only while it is one of Schedule", func(t *testing.T) {
		for lines, cancels := range []bool{true, false} {
			r, _, _ := unlistedPair(t, returns(pools.Permanent(errFlaky)))
			scheduled := schedule(r, job("a4"), 0)
			if cancels {
				scheduled.Cancel()
			}
			r.wantLost(1, 0, errFlaky)
			equal(t, "errors in the log", r.logged("level=ERROR"), lines)
		}
	})
}
