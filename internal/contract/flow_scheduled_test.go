//go:build withpools

package contract

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

type flowScheduler[F jobFuture] interface {
	flowPool[F]
	Schedule(context.Context, Job, time.Duration) (F, error)
	ScheduleAtFixedRate(ctx context.Context, j Job, initial, period time.Duration) (F, error)
}

func schedule[P flowScheduler[F], F jobFuture](r *flowRig[P, F], j Job, delay time.Duration) F {
	r.Helper()
	f, err := r.pool.Schedule(background, j, delay)
	must(r.T, err)
	return f
}

// every runs j now, and then at a fixed rate.
func every[P flowScheduler[F], F jobFuture](r *flowRig[P, F], j Job, period time.Duration) F {
	r.Helper()
	f, err := r.pool.ScheduleAtFixedRate(background, j, 0, period)
	must(r.T, err)
	return f
}

func TestKeyedScheduledPool(t *testing.T) {
	bubble(t, "a task joins its key's line when it is due", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewCalendarPool)
		schedule(r, job("a1"), 3*sec)
		schedule(r, job("a2"), 2*sec)
		schedule(r, job("a3", takes(5*sec)), sec)
		schedule(r, job("b1"), 4*sec)
		r.wantOrder("a3@1s b1@4s a2@6s a1@6s")
	})
	bubble(t, "each run of a periodic task does so anew", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewCalendarPool)
		f := every(r, job("a1"), 10*sec)
		schedule(r, job("a2", takes(4*sec)), 8*sec)
		schedule(r, job("a3"), 9*sec)
		schedule(r, job("a4"), 11*sec)
		r.until(25 * sec)
		equal(t, "Cancel", f.Cancel(), true)
		r.wantOutcome(f, "", context.Canceled)
		r.wantOrder("a1@0s a2@8s a3@12s a1@12s a4@12s a1@20s")
	})
	bubble(t, "WaitIdle ignores tasks not yet due, and Shutdown drops them", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		f := schedule(r, job("a"), time.Hour)
		r.wantIdleAt(0)
		r.wantClosedAt(0)
		r.wantOutcome(f, "", pools.ErrShutdown)
		r.wantHook("drop", "a", pools.ErrShutdown)
	})
	bubble(t, "WaitIdle and Shutdown wait for a task that came due in a pause", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		r.pool.Pause()
		f := schedule(r, job("a"), sec)
		r.until(2 * sec)
		ctx, cancel := context.WithTimeout(background, sec)
		defer cancel()
		wantError(t, r.pool.WaitIdle(ctx), context.DeadlineExceeded)
		r.wantClosedAt(3 * sec)
		r.wantOutcome(f, "a")
	})
	bubble(t, "every final failure is reported", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		f := schedule(r, job("a", alwaysFails), sec)
		r.wantOrder("a@1s a@2s a@4s")
		r.wantOutcome(f, "", errFlaky)
		r.wantHook("error", "a", errFlaky)
	})
	bubble(t, "Cancel during a run ends the series", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		f := every(r, job("a", takes(sec)), time.Minute)
		synctest.Wait()
		equal(t, "Cancel", f.Cancel(), true)
		equal(t, "a second Cancel", f.Cancel(), false)
		r.wantOutcome(f, "", context.Canceled)
		r.wantOrder("a@0s")
		r.wantHook("drop", "")
	})
}

func TestRetryOfScheduledTasks(t *testing.T) {
	bubble(t, "each period has all the attempts, and the rate does not drift", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewSyncPool)
		f := every(r, job("a", alwaysFails), 10*sec)
		r.until(15 * sec)
		r.wantStats("Accepted=3 Completed=2 Failed=2 Retried=4")
		f.Cancel()
		r.wantOrder("a@0s a@1s a@3s a@10s a@11s a@13s")
		r.wantHook("error", "a a", errFlaky)
	})
	bubble(t, "a fixed delay counts from the last attempt", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewSyncPool)
		f, err := r.pool.ScheduleWithFixedDelay(background, job("a", fails(1)), 0, 10*sec)
		must(t, err)
		r.until(15 * sec)
		f.Cancel()
		r.wantOrder("a@0s a@1s a@11s a@12s")
	})
	bubble(t, "on_failure concerns the last attempt", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		mends, never := every(r, job("a", fails(2)), 10*sec), every(r, job("b", alwaysFails), 10*sec)
		r.until(2 * sec)
		r.wantPending(never)
		r.until(15 * sec)
		r.wantOutcome(never, "", errFlaky)
		r.wantPending(mends)
	})
	bubble(t, "a back-off is no delay to WaitIdle", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		r.execute(job("a", fails(2)))
		r.wantIdleAt(3 * sec)
	})
	bubble(t, "nor to Shutdown", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		f := schedule(r, job("a", fails(2)), sec)
		r.until(1500 * ms)
		r.wantClosedAt(4 * sec)
		r.wantOutcome(f, "a")
	})
	bubble(t, "Shutdown ends a series that backs off", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		f := every(r, job("a", alwaysFails), time.Minute)
		synctest.Wait()
		r.wantClosedAt(0)
		r.wantOutcome(f, "", pools.ErrShutdown, errFlaky)
		r.wantHook("drop", "a", pools.ErrShutdown)
	})
	bubble(t, "and one that fails afterwards", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewSyncPool)
		f := every(r, job("a", takes(sec), alwaysFails), time.Minute)
		r.wantClosedAt(sec)
		r.wantOutcome(f, "", pools.ErrShutdown)
		r.wantHook("error", "a", errFlaky)
	})
}
