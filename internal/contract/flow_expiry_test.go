//go:build withpools

package contract

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

var waitsTenSeconds = pools.WithMaxWait(10 * sec)

// wantExpiryAt checks that f is pending until a time, and has expired at that time.
func (r *flowRig[P, F]) wantExpiryAt(f F, at time.Duration) {
	r.Helper()
	r.until(at - 1)
	r.wantPending(f)
	r.until(at)
	r.wantOutcome(f, "", pools.ErrExpired)
}

func TestExpiry(t *testing.T) {
	type guardedRig = flowRig[*flowpools.GuardedPool, *flowpools.GuardedFuture]
	for name, holdUp := range map[string]func(*guardedRig){
		"a busy worker":   func(r *guardedRig) { r.execute(job("x", takes(time.Hour))) },
		"a pause":         func(r *guardedRig) { r.pool.Pause() },
		"a debt":          func(r *guardedRig) { r.execute(job("x", weighs(100_000))) },
		"a throttled run": func(r *guardedRig) { r.execute(job("x", throttledOnce(2*time.Hour))) },
		"a breaker":       func(r *guardedRig) { r.execute(job("x", alwaysFails)) },
	} {
		bubble(t, "each task at its own moment, behind "+name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds, oneAttempt, pools.WithBreaker(1, time.Hour))
			holdUp(r)
			r.until(sec)
			early := r.submit(job("a", weighs(5)))
			r.until(2 * sec)
			r.execute(job("b"))
			r.until(3 * sec)
			late := r.submit(job("c"))
			r.wantExpiryAt(early, 11*sec)
			r.wantStats("Queued=2 Dropped=1 Expired=1 Weight=0")
			r.until(12 * sec)
			r.wantHook("drop", "a b", pools.ErrExpired)
			r.wantExpiryAt(late, 13*sec)
			r.wantStats("Queued=0 Dropped=3 Expired=3")
		})
	}
	bubble(t, "a task that has had a run never expires", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds, pools.WithRetry(2, time.Minute, time.Minute))
		f := r.submit(job("a", takes(time.Minute), fails(1)))
		r.wantOrder("a@0s a@2m0s")
		r.wantOutcome(f, "a")
	})
	bubble(t, "a task that starts in time leaves the next to expire", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
		r.execute(job("a", takes(10*sec-1)), job("b", takes(time.Hour)))
		r.until(5 * sec)
		r.wantExpiryAt(r.submit(job("c")), 15*sec)
		r.wantOrder("a@0s b@9.999999999s")
	})
	bubble(t, "a worker that is free at that very moment comes too late", func(t *testing.T) {
		for range 20 { // since either timer may fire first
			r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
			r.execute(job("a", takes(10*sec)), job("b"))
			r.wantOrder("a@0s")
		}
	})
	bubble(t, "a cancelled task does not expire as well", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
		r.pool.Pause()
		r.submit(job("a")).Cancel()
		r.until(sec)
		r.wantExpiryAt(r.submit(job("b")), 11*sec)
		r.wantStats("Dropped=2 Expired=1")
	})
	bubble(t, "a blocked submitter gets the room, and only then begins its wait", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds, capacity(1))
		r.pool.Pause()
		r.execute(job("a"))
		first, second := r.block(job("b")), r.block(job("c"))
		r.wantAnswer(first, 10*sec, nil)
		r.wantAnswer(second, 20*sec, nil)
		r.wantIdleAt(30 * sec)
		r.wantStats("Expired=3 Rejected=0")
	})
	bubble(t, "a new max_wait applies to the waiting tasks", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
		r.execute(job("x", takes(time.Hour)))
		early := r.submit(job("a"))
		r.until(5 * sec)
		middle := r.submit(job("b"))
		r.configure(pools.WithMaxWait(time.Minute))
		r.until(30 * sec)
		late := r.submit(job("c"))
		r.wantPending(early)
		r.configure(pools.WithMaxWait(28 * sec))
		r.wantOutcome(early, "", pools.ErrExpired)
		r.wantExpiryAt(middle, 33*sec)
		r.wantExpiryAt(late, 58*sec)
	})
	bubble(t, "behind its own key alone", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, waitsTenSeconds, workers(2))
		r.execute(job("a1", takes(time.Minute)), job("a2"), job("b1"))
		r.wantStarts("a1@0s b1@0s")
		r.wantHook("drop", "a2", pools.ErrExpired)
	})
	bubble(t, "a batch goes without it, and nothing is logged", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedBatchPool, waitsTenSeconds)
		r.pool.Pause()
		n, err := r.pool.ExecuteBatch(background, jobs("a b"))
		must(t, err)
		equal(t, "admitted", n, 2)
		r.until(5 * sec)
		r.execute(jobs("c d")...)
		r.until(12 * sec)
		r.pool.Resume()
		r.wantOrder("c+d@12s")
		r.wantStats("Expired=2 Completed=2")
		equal(t, "lines in the log", r.logged("level="), 0)
	})
	bubble(t, "a task that waits for it from inside goes on", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds, oneAttempt)
		f := r.submit(job("a", weighs(100_000), does(func(ctx context.Context) error {
			return errorOf(r.pool.Call(ctx, job("b")))
		})))
		r.wantExpiryAt(f, 10*sec)
		r.wantStats("Failed=1 Expired=1")
	})
}

func TestExpiryOfMergedTasks(t *testing.T) {
	bubble(t, "each caller after its own wait, and the task with the last", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, waitsTenSeconds)
		r.pool.Pause()
		early := r.submit(job("a.1"))
		r.until(2 * sec)
		r.execute(job("a.2"))
		r.until(4 * sec)
		late := r.submit(job("a.3"))
		r.wantExpiryAt(early, 10*sec)
		r.until(13 * sec)
		r.wantStats("Queued=1 Expired=0")
		r.wantExpiryAt(late, 14*sec)
		r.wantStats("Accepted=3 Queued=0 Dropped=3 Coalesced=2 Expired=1")
		r.wantHook("drop", "a.2 a.3 a.1")
	})
	bubble(t, "the latest caller of Execute keeps the task", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedBatchPool, waitsTenSeconds)
		r.pool.Pause()
		r.execute(job("a.1"))
		f := r.submit(job("a.2"))
		r.until(4 * sec)
		r.execute(job("a.3"))
		r.wantExpiryAt(f, 10*sec)
		r.wantIdleAt(14 * sec)
		r.wantStats("Expired=1")
	})
	bubble(t, "so does one that merges by its key", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningKeysPool, waitsTenSeconds)
		r.pool.Pause()
		r.execute(job("a1"))
		r.until(4 * sec)
		r.execute(job("a2"))
		r.wantIdleAt(14 * sec)
	})
	bubble(t, "a caller that has left does not expire as well", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, waitsTenSeconds)
		r.pool.Pause()
		left := r.submitUnder(within(t, 2*sec), job("a.1"))
		r.until(sec)
		r.wantExpiryAt(r.submit(job("a.2")), 11*sec)
		r.wantOutcome(left, "", context.DeadlineExceeded)
	})
	bubble(t, "the task runs for those that are left", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, waitsTenSeconds)
		r.execute(job("x", takes(12*sec)))
		early := r.submit(job("a.1", takes(time.Minute)))
		r.until(5 * sec)
		late := r.submit(job("a.2"))
		r.wantOrder("x@0s a.1@12s")
		r.wantOutcome(early, "", pools.ErrExpired)
		r.wantOutcome(late, "a.1")
		r.wantStats("Expired=0")
	})
	bubble(t, "a future that nobody has looked at expires too", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, waitsTenSeconds)
		r.execute(job("x", takes(12*sec)), job("a.1"))
		unread := r.submit(job("a.2"))
		r.until(5 * sec)
		r.execute(job("a.3"))
		r.wantOrder("x@0s a.1@12s")
		r.wantOutcome(unread, "", pools.ErrExpired)
	})
	bubble(t, "a newcomer to a back-off expires by itself", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, waitsTenSeconds, pools.WithRetry(2, time.Minute, time.Minute))
		early := r.submit(job("a.1", fails(1)))
		r.execute(job("b.1", fails(1)))
		r.until(sec)
		r.execute(jobs("a.2 b.2")...)
		r.wantExpiryAt(r.submit(job("a.3")), 11*sec)
		r.wantOrder("a.1@0s b.1@0s a.1@1m0s b.1@1m0s")
		r.wantOutcome(early, "a.1")
		r.wantStats("Expired=0")
	})
	bubble(t, "a newcomer that has arrived during the failed run does so too", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, waitsTenSeconds, pools.WithRetry(2, time.Minute, time.Minute))
		early := r.submit(job("a.1", takes(2*sec), fails(1)))
		r.until(sec)
		r.wantExpiryAt(r.submit(job("a.2")), 11*sec)
		r.wantOrder("a.1@0s a.2@1m2s")
		r.wantOutcome(early, "a.2")
	})
	bubble(t, "a newcomer to a run never expires", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, waitsTenSeconds)
		r.execute(job("a.1", takes(time.Minute), fails(1)))
		joined := r.submit(job("a.2"))
		r.until(day)
		r.wantOutcome(joined, "a.1")
	})
}

func TestExpiryInCalls(t *testing.T) {
	for name, call := range waitingJobCalls[*flowpools.GuardedPool]() {
		bubble(t, name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
			r.pool.Pause()
			wantError(t, call(background, r.pool, job("a")), pools.ErrExpired)
			equal(t, "the return of the call", r.now(), 10*sec)
			r.wantLost(0, 0)
		})
	}
	// The window is 2, so the third job is submitted only after the second has expired.
	wantOnlySecondExpired := func(t *testing.T, p caller, input []Job) {
		t.Helper()
		var errs []error
		for _, err := range p.Map(background, slices.Values(input), 2) {
			errs = append(errs, err)
		}
		equal(t, "outcomes", len(errs), len(input))
		wantError(t, errs[1], pools.ErrExpired)
		for _, err := range slices.Delete(errs, 1, 2) {
			must(t, err)
		}
	}
	bubble(t, "Map goes on after it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
		wantOnlySecondExpired(t, r.pool, append(jobs("a", takes(12*sec)), jobs("b c d e")...))
	})
	bubble(t, "Map goes on after one that had merged into a back-off", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, waitsTenSeconds, pools.WithRetry(2, time.Minute, time.Minute))
		r.execute(job("b.1", fails(1)))
		synctest.Wait()
		wantOnlySecondExpired(t, r.pool, jobs("a b.2 c d e"))
	})
	bubble(t, "InvokeAll keeps the other results", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
		results, err := r.pool.InvokeAll(background, jobs("a b", takes(12*sec)))
		wantError(t, err, pools.ErrExpired)
		equalSlices(t, "results", results, []string{"a", ""})
	})
}

func TestExpiryAndStopping(t *testing.T) {
	bubble(t, "it goes on during a shutdown, and is no loss", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedBatchPool, waitsTenSeconds)
		r.execute(job("x", weighs(100_000)))
		r.until(sec)
		r.execute(job("a"))
		r.submit(job("b"))
		r.wantClosedAt(11 * sec)
		r.wantStats("Expired=2")
		r.wantLost(0, 0)
	})
	bubble(t, "the pool terminates only after the drop hook", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
		r.on("drop", "a", func() { time.Sleep(sec) })
		r.execute(job("x", weighs(100_000)), job("a"))
		r.wantClosedAt(11 * sec)
	})
	bubble(t, "ShutdownNow returns what has not expired, and leaves no timer", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
		r.pool.Pause()
		r.execute(job("a"))
		r.until(5 * sec)
		r.execute(job("b"))
		r.until(12 * sec)
		equalSlices(t, "returned", namesOf(r.pool.ShutdownNow()), []string{"b"})
		equal(t, "wake-ups", wakeUpsIn(day), 0)
		r.wantStats("Dropped=2 Expired=1")
	})
	bubble(t, "Drain does the same", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
		r.execute(job("x", weighs(100_000)), job("a"))
		r.until(5 * sec)
		r.execute(job("b"))
		left, _ := r.pool.Drain(within(t, 7*sec))
		equalSlices(t, "returned", namesOf(left), []string{"b"})
		r.wantHook("drop", "a", pools.ErrExpired)
	})
	bubble(t, "a pool whose tasks have all started leaves no timer", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, waitsTenSeconds)
		r.execute(jobs("a b", takes(sec))...)
		r.wantIdleAt(2 * sec)
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
}
