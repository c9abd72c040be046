//go:build withpools

package contract

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestWhatCloseCounts(t *testing.T) {
	bubble(t, "a retried task once, and only if it fails in the end", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		r.execute(job("a", alwaysFails), job("b", fails(2)))
		f := r.submit(job("c", alwaysFails))
		r.wantLost(2, 0, errFlaky)
		r.wantOutcome(f, "", errFlaky)
		r.wantLost(1, 0, errFlaky)
	})
	bubble(t, "a merged task once, until any of its futures is read", func(t *testing.T) {
		for reader := range 3 {
			r := newFlowRig(t, flowpools.NewBareSyncPool)
			r.pool.Pause()
			futures := []*flowpools.BareSyncFuture{r.submit(job("a1", alwaysFails)), r.submit(job("a2")), schedule(r, job("a3"), sec)}
			r.execute(job("a4"))
			r.wantLost(1, 0, errFlaky)
			r.wantOutcome(futures[reader], "", errFlaky)
			r.wantLost(0, 0)
			r.wantOutcome(futures[(reader+1)%3], "", errFlaky)
			r.wantLost(0, 0)
		}
	})
	bubble(t, "not one that a call has returned", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		r.execute(job("a1", alwaysFails))
		_, err := r.pool.Call(background, job("a2"))
		wantError(t, err, errFlaky)
		r.wantLost(0, 0)
	})
	bubble(t, "but one that a call has left", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		r.execute(job("a1", alwaysFails))
		_, err := r.pool.Call(within(t, 2*sec), job("a2"))
		wantError(t, err, context.DeadlineExceeded)
		r.wantLost(1, 0, errFlaky)
	})
	bubble(t, "a drop by ctx in a back-off", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		f := r.submitUnder(within(t, 2*sec), job("a", alwaysFails))
		r.wantLost(0, 1, context.DeadlineExceeded, errFlaky)
		r.wantOutcome(f, "", context.DeadlineExceeded)
		r.wantLost(0, 0)
	})
	bubble(t, "of a merged task, only when the last ctx ends", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		r.pool.PauseKey("a", time.Hour)
		r.submitUnder(within(t, sec), job("a1"))
		r.submitUnder(within(t, 2*sec), job("a2"))
		r.wantLost(0, 1, context.DeadlineExceeded)
	})
	bubble(t, "a drop by the ctx of a group, until Wait returns it", func(t *testing.T) {
		for range 50 { // since the group and the pool both see the end of ctx
			r := newFlowRig(t, flowpools.NewBareSyncPool)
			r.pool.PauseKey("a", time.Hour)
			group := r.pool.Group(within(t, sec))
			group.Go(job("a"))
			r.wantLost(0, 1, context.DeadlineExceeded)
			wantError(t, group.Wait(), context.DeadlineExceeded)
			r.wantLost(0, 0)
		}
	})
	bubble(t, "no task that was cancelled, in a back-off or in a run", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		backsOff, runs := r.submit(job("a", alwaysFails)), r.submit(job("b", takes(sec)))
		synctest.Wait()
		equal(t, "Cancel in a back-off", backsOff.Cancel(), true)
		equal(t, "Cancel in a run", runs.Cancel(), false)
		r.wantLost(0, 0)
		r.wantStats("Failed=1 Dropped=1")
	})
	bubble(t, "the delayed tasks that it drops, and no periodic one", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		schedule(r, job("a1"), time.Hour)
		merged := schedule(r, job("a2"), time.Hour)
		schedule(r, job("b"), time.Hour)
		every(r, job("c"), time.Hour)
		every(r, job("d", alwaysFails), time.Hour)
		synctest.Wait()
		r.wantLost(0, 2, pools.ErrShutdown)
		equal(t, "errors in the log", r.logged("level=ERROR"), 1)
		equal(t, "lines with their number", r.logged("tasks=2"), 1)
		r.wantOutcome(merged, "", pools.ErrShutdown)
		r.wantLost(0, 1, pools.ErrShutdown)
	})
	bubble(t, "each period that has failed", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		f := every(r, job("a", alwaysFails), time.Minute)
		r.until(150 * sec)
		f.Cancel()
		r.wantOutcome(f, "", context.Canceled)
		r.wantLost(3, 0, errFlaky)
	})
	bubble(t, "a RetryAfter that it ends, as a failure", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool, unboundedAttempts)
		r.execute(job("a", returns(pools.RetryAfter(errFlaky, day))))
		f := r.submit(job("b", returns(pools.RetryAfter(io.EOF, 2*day))))
		r.wantStats("BackingOff=2")
		r.wantLost(2, 0, errFlaky)
		r.wantOutcome(f, "", io.EOF)
		r.wantLost(1, 0, errFlaky)
	})
	bubble(t, "nothing that a hook has got", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewSyncPool)
		r.execute(job("a", alwaysFails))
		r.submitUnder(within(t, 2*sec), job("b", alwaysFails))
		schedule(r, job("c"), time.Hour)
		r.submit(job("d", returns(io.EOF))) // whose failure is for its future alone
		r.wantLost(1, 0, io.EOF)
	})
}
