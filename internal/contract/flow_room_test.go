//go:build withpools

package contract

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestRoom(t *testing.T) {
	bubble(t, "a task that can start needs no slot, and the others fill the capacity", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(2), capacity(2))
		r.execute(jobs("a b c d", takes(sec))...)
		r.wantStats("Active=2 Queued=2")
		r.wantFull(job("e"))
	})
	bubble(t, "an idle worker makes no room for a task that may not start", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(4), capacity(2))
		r.pool.Pause()
		r.execute(jobs("a b")...)
		r.wantFull(job("c"))
		r.wantStats("Active=0 Queued=2 Rejected=1")
	})
	bubble(t, "at capacity, a task that can start at once is admitted", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(2), capacity(1))
		r.execute(jobs("a1 a2", takes(sec))...)
		r.wantFull(job("a3"))
		r.wantRoom(job("b1", takes(sec)))
		r.wantFull(job("c1"))
	})
	bubble(t, "a task without a token cannot start at once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(2), capacity(1), pools.WithRate(1, sec, 1))
		r.execute(jobs("a1 a2", takes(day))...)
		r.wantFull(job("b1"))
		r.until(sec)
		r.wantRoom(job("b1"))
	})
	bubble(t, "retries pass the capacity, but not max + capacity", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(2), capacity(2), pools.WithRetry(2, time.Hour, time.Hour))
		r.execute(jobs("a b c d", takes(sec), fails(1))...)
		r.until(time.Minute)
		r.wantStats("Active=0 Queued=4 BackingOff=4")
		r.wantFull(job("e"))
		r.until(day)
		r.wantStats("Completed=4 Failed=0")
	})
	bubble(t, "below max + capacity, a task starts beside a queue full of back-offs", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(2), capacity(1))
		for _, j := range jobs("a b c", fails(1)) {
			r.wantRoom(j)
			synctest.Wait()
		}
		r.wantFull(job("d"))
	})
	bubble(t, "in a scheduled pool only the capacity counts", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool, workers(2), capacity(1))
		schedule(r, job("a"), sec)
		r.wantFull(job("b"))
	})
	bubble(t, "in a batching pool only the capacity counts", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool, workers(2), capacity(1), pools.WithBatch(1, 0))
		r.pool.PauseKey("a", sec)
		r.execute(job("a"))
		r.wantFull(job("b"))
	})
	bubble(t, "a task that has to wait needs room in its key", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyCapacity(2))
		r.execute(jobs("a1 a2 a3", takes(sec))...)
		r.wantFull(job("a4"))
		r.wantRoom(job("b1"))
		r.until(sec)
		r.wantRoom(job("a4"))
	})
	bubble(t, "a task that can start needs no room in its key", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyCapacity(1), pools.WithKeyConcurrency(2))
		r.execute(job("a1", fails(1)))
		r.wantStats("Queued=1")
		r.wantRoom(job("a2", takes(sec), fails(1)))
		r.wantFull(job("a3"))
	})
	bubble(t, "a retry passes its key's capacity", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyCapacity(1))
		r.execute(job("a1", takes(sec), fails(1)), job("a2"))
		r.until(sec)
		r.wantStats("Queued=2 BackingOff=1")
		r.wantOrder("a1@0s a1@2s a2@3s")
	})
	bubble(t, "a waiting task is withdrawn when its ctx ends", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, capacity(1))
		r.pool.Pause()
		ctx, cancel := context.WithTimeout(background, sec)
		defer cancel()
		f := r.submitUnder(ctx, job("a"))
		b := r.block(job("b"))
		r.until(sec)
		r.wantOutcome(f, "", context.DeadlineExceeded)
		r.wantHook("drop", "a", context.DeadlineExceeded)
		r.wantAnswer(b, sec, nil)
		r.wantStats("Queued=1 Dropped=1")
	})
	bubble(t, "a running task sees why its ctx ended", func(t *testing.T) {
		const tasks = 500 // so that the ctx takes a while to tell them all
		r := newFlowRig(t, flowpools.NewPlainPool, workers(tasks))
		ctx, cancel := context.WithTimeout(background, sec)
		defer cancel()
		for _, j := range many("a", tasks, takes(day)) {
			r.submitUnder(ctx, j)
		}
		r.wantIdleAt(sec)
		others := slices.DeleteFunc(r.callsOf("after"), func(call flowpools.Call) bool { return errors.Is(call.Err, context.DeadlineExceeded) })
		equal(t, "tasks that saw no deadline", len(others), 0)
	})
	bubble(t, "the ctx of Execute does not govern its task", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.pool.Pause()
		ctx, cancel := context.WithCancel(background)
		must(t, r.pool.Execute(ctx, job("a", takes(sec))))
		cancel()
		r.wantStats("Queued=1")
		r.pool.Resume()
		r.wantIdleAt(sec)
	})
	bubble(t, "an ended ctx is refused", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		ctx, cancel := context.WithCancel(background)
		cancel()
		wantError(t, r.pool.Execute(ctx, job("a")), context.Canceled)
		_, err := r.pool.Submit(ctx, job("b"))
		wantError(t, err, context.Canceled)
		r.wantStats("Accepted=0 Rejected=2")
	})
	bubble(t, "a periodic task keeps its slot while it runs", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool, workers(2), capacity(1))
		every(r, job("a", takes(sec)), time.Minute)
		r.wantStats("Active=1 Queued=0")
		r.wantFull(job("b"))
	})
	bubble(t, "a key's capacity counts tasks not yet due", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool, pools.WithKeyCapacity(1))
		schedule(r, job("a1"), time.Hour)
		r.wantFull(job("a2"))
		r.wantRoom(job("b1"))
	})
}
