//go:build withpools

package contract

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// notes records the value that the handler's ctx has.
func notes(value *string) trait {
	return does(func(ctx context.Context) error {
		*value = valueOf(ctx)
		return nil
	})
}

func TestCoalescing(t *testing.T) {
	bubble(t, "first keeps the earlier value", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		r.pool.Pause()
		var value string
		early := r.submitUnder(withValue("early"), job("a1", notes(&value)))
		late := r.submitUnder(withValue("late"), job("a2"))
		r.wantStats("Accepted=2 Queued=1 Dropped=1 Coalesced=1")
		r.wantHook("drop", "a2", pools.ErrCoalesced)
		r.wantPending(late)
		r.pool.Resume()
		r.wantOutcome(early, "a1")
		r.wantOutcome(late, "a1")
		equal(t, "the ctx's value", value, "early")
	})
	bubble(t, "latest keeps the newer, with its values, in the earlier's place", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewLatestPool)
		r.pool.Pause()
		var value string
		early := r.submitUnder(withValue("early"), job("a1"))
		r.execute(jobs("b1 a2")...)
		late := r.submitUnder(withValue("late"), job("a3", notes(&value)))
		r.wantHook("drop", "a1 a2", pools.ErrCoalesced)
		r.pool.Resume()
		r.wantOrder("a3@0s b1@0s")
		r.wantOutcome(early, "a3")
		r.wantOutcome(late, "a3")
		equal(t, "the ctx's value", value, "late")
	})
	bubble(t, "a newcomer that merges needs no room, and passes the blocked", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool, capacity(1))
		r.pool.Pause()
		r.execute(job("a1"))
		r.block(job("b1"))
		r.wantRoom(job("a2"))
		n, err := r.pool.ExecuteBatch(background, jobs("a3 a4"))
		must(t, err)
		equal(t, "admitted", n, 2)
		r.wantHook("drop", "a2 a3 a4", pools.ErrCoalesced)
	})
	bubble(t, "the task keeps its back-off, and gets the newcomer's attempts", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewLatestPool)
		early := r.submit(job("a1", alwaysFails))
		r.until(2 * sec)
		late := r.submit(job("a2", alwaysFails))
		r.wantOrder("a1@0s a1@1s a2@3s a2@7s a2@15s")
		r.wantOutcome(early, "", errFlaky)
		r.wantOutcome(late, "", errFlaky)
		r.wantStats("Completed=1 Failed=1 Coalesced=1")
	})
	bubble(t, "an Active task absorbs nothing", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool, workers(2))
		r.execute(jobs("a1 a2 a3", takes(sec))...)
		r.wantOrder("a1@0s a2@1s")
	})
	bubble(t, "a failed run merges as the earlier one, under first", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		early, late := r.submit(job("a1", takes(sec), fails(1))), r.submit(job("a2"))
		r.wantOrder("a1@0s a1@2s")
		r.wantOutcome(early, "a1")
		r.wantOutcome(late, "a1")
		r.wantHook("drop", "a2", pools.ErrCoalesced)
	})
	bubble(t, "and under latest", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewLatestPool)
		early := r.submit(job("a1", takes(sec), fails(1)))
		r.execute(job("a2", fails(2)))
		r.wantOrder("a1@0s a2@2s a2@4s")
		r.wantOutcome(early, "a2")
		r.wantHook("drop", "a1", pools.ErrCoalesced)
		r.wantStats("Accepted=2 Completed=1 Coalesced=1 Retried=2")
	})
	bubble(t, "a final failure does not merge", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		r.execute(job("a1", takes(sec), returns(pools.Permanent(errFlaky))), job("a2"))
		r.wantOrder("a1@0s a2@1s")
	})
	bubble(t, "a failure is reported once if any submitter will not see it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool, pools.WithRetry(1, 0, 0))
		r.pool.Pause()
		f := r.submit(job("a1", alwaysFails))
		r.execute(jobs("a2 a3")...)
		r.pool.Resume()
		r.wantOutcome(f, "", errFlaky)
		r.wantHook("error", "a1", errFlaky)
	})
	bubble(t, "ShutdownNow hands back one task, and fails every future", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewLatestPool)
		r.pool.Pause()
		early, late := r.submit(job("a1")), r.submit(job("a2"))
		equal(t, "handed back", fmt.Sprint(namesOf(r.pool.ShutdownNow())), "[a2]")
		r.wantOutcome(early, "", pools.ErrShutdown)
		r.wantOutcome(late, "", pools.ErrShutdown)
	})
	bubble(t, "a bulk call gets the merged run's result for each", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		r.pool.PauseKey("a", sec)
		results, err := r.pool.InvokeAll(background, jobs("a1 b1 a2"))
		must(t, err)
		equal(t, "results", fmt.Sprint(results), "[a1 b1 a1]")
	})
}

func TestGivingUpAMergedTask(t *testing.T) {
	bubble(t, "while it waits, that leaves it to the others", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		r.pool.Pause()
		byContext, cancel := r.submitCancellable(job("a1", takes(sec)))
		byCancel, stays := r.submit(job("a2")), r.submit(job("a3"))
		cancel()
		r.wantOutcome(byContext, "", context.Canceled)
		equal(t, "Cancel", byCancel.Cancel(), true)
		equal(t, "a second Cancel", byCancel.Cancel(), false)
		r.wantOutcome(byCancel, "", context.Canceled)
		r.wantStats("Queued=1 Dropped=2")
		r.pool.Resume()
		r.wantIdleAt(sec)
		r.wantOutcome(stays, "a1")
	})
	bubble(t, "a task whose ctx has just ended does not stand for a newcomer", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		for range 100 { // since the withdrawal races with the merge
			r.pool.Pause()
			stale, cancel := r.submitCancellable(job("a1"))
			cancel()
			fresh := r.submit(job("a2"))
			r.wantOutcome(stale, "", context.Canceled)
			r.pool.Resume()
			if r.wantOutcome(fresh, "a2"); t.Failed() {
				return
			}
		}
	})
	bubble(t, "the last withdraws it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		r.pool.Pause()
		early, late := r.submit(job("a1")), r.submit(job("a2"))
		equal(t, "Cancel", early.Cancel(), true)
		equal(t, "the last Cancel", late.Cancel(), true)
		r.wantOutcome(late, "", context.Canceled)
		r.wantHook("drop", "a2 a1")
		r.wantStats("Queued=0 Dropped=2 Coalesced=1")
	})
	bubble(t, "while it runs, only the last ends the handler's ctx", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		r.pool.Pause()
		byContext, cancel := r.submitCancellable(job("a1", takes(time.Hour)))
		byCancel := r.submit(job("a2"))
		last, cancelLast := r.submitCancellable(job("a3"))
		r.pool.Resume()
		r.until(sec)
		cancel()
		r.wantOutcome(byContext, "", context.Canceled)
		equal(t, "Cancel", byCancel.Cancel(), false)
		r.wantOutcome(byCancel, "", context.Canceled)
		r.wantStats("Active=1")
		cancelLast()
		r.wantOutcome(last, "", context.Canceled)
		r.wantStats("Active=0 Failed=1 Retried=0")
	})
	bubble(t, "one submitter's deadline is not the handler's", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewLatestPool)
		r.pool.Pause()
		stays := r.submit(job("a1"))
		ctx, cancel := context.WithTimeout(background, sec)
		defer cancel()
		leaves := r.submitUnder(ctx, job("a2", takes(2*sec), fails(1)))
		r.pool.Resume()
		r.until(sec)
		r.wantOutcome(leaves, "", context.DeadlineExceeded)
		r.wantOrder("a2@0s a2@3s")
		r.wantOutcome(stays, "a2")
	})
	bubble(t, "the last submitter's deadline gives its own error", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		r.pool.Pause()
		first := r.submit(job("a1", takes(time.Hour)))
		ctx, cancel := context.WithTimeout(background, sec)
		defer cancel()
		last := r.submitUnder(ctx, job("a2"))
		r.pool.Resume()
		first.Cancel()
		r.until(sec)
		r.wantOutcome(last, "", context.DeadlineExceeded)
	})
	bubble(t, "Execute never gives up", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		r.pool.Pause()
		f := r.submit(job("a1", takes(sec)))
		ctx, cancel := context.WithCancel(background)
		must(t, r.pool.Execute(ctx, job("a2")))
		cancel()
		equal(t, "Cancel", f.Cancel(), true)
		r.pool.Resume()
		r.wantIdleAt(sec)
		r.wantStats("Completed=1 Failed=0")
	})
	bubble(t, "Schedule gives up only by Cancel", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewSyncPool)
		ctx, cancel := context.WithCancel(background)
		f, err := r.pool.Schedule(ctx, job("a1"), sec)
		must(t, err)
		cancel()
		equal(t, "Cancel", schedule(r, job("a2"), sec).Cancel(), true)
		r.wantOrder("a1@1s")
		r.wantOutcome(f, "a1")
	})
}

func TestCoalescingInAScheduledPool(t *testing.T) {
	bubble(t, "the merged task is due at the earlier time", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewSyncPool)
		schedule(r, job("a1"), time.Minute)
		schedule(r, job("a2"), 2*sec)
		schedule(r, job("b1"), 3*sec)
		schedule(r, job("b2"), time.Minute)
		schedule(r, job("c1"), time.Minute)
		r.execute(job("c2"))
		r.wantOrder("c1@0s a1@2s b1@3s")
	})
	bubble(t, "but not before a back-off ends", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewSyncPool)
		r.execute(job("a1", fails(1)))
		r.until(100 * ms)
		r.execute(job("a2"))
		r.wantOrder("a1@0s a1@1s")
	})
	bubble(t, "a failed run absorbs a task that is not yet due", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewSyncPool)
		r.execute(job("a1", takes(sec), fails(1)))
		f := schedule(r, job("a2"), time.Hour)
		r.wantOrder("a1@0s a1@2s")
		r.wantOutcome(f, "a1")
	})
	bubble(t, "periodic tasks never merge", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewSyncPool)
		r.pool.Pause()
		every(r, job("a1", fails(1)), 2*day)
		r.execute(job("a2"))
		every(r, job("a3"), 2*day)
		r.pool.Resume()
		r.wantOrder("a1@0s a1@1s a2@1s a3@1s")
		r.wantStats("Coalesced=0")
	})
}
