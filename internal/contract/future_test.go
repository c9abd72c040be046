//go:build withpools

package contract

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
)

func TestWhenAFutureSettlesItIsCountedAndItsWorkerIsFree(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		for id := range 100 {
			result, err := r.Call(background, instant(id))
			s := r.Stats()
			check(r.t, result == id && err == nil && int(s.Completed) == id+1 && s.Active == 0 && s.CallerRuns == 0,
				"call %d returned %d, %v with %+v", id, result, err, s)
		}
	})
}

func TestAFutureWaitsForItsHooks(t *testing.T) {
	each(t, outerHooks, fixed(1, 1), func(r *rig) {
		slow := func(Event) error { time.Sleep(time.Second); return nil }
		r.on("after", slow)
		r.on("error", slow)
		f := r.submit(background, 1)
		r.explode(1)
		for range r.Hooks { // one slow hook, or two
			r.unsettled(f)
			time.Sleep(time.Second)
		}
		r.outcome(f, 0, errPlanned)
	})
}

func TestGetServesAnyNumberOfCallersAndLeavesTheTaskAlone(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		f := r.submit(background, 1)
		get := func() error { _, err := f.Get(background); return err }
		first, second := r.begin(get).blocks(), r.begin(get).blocks()
		_, err := f.Get(ended())
		wantError(r.t, err, context.Canceled)
		must(r.t, r.ctx(1).Err())
		r.finish(1)
		first.returns(nil)
		second.returns(nil)
		result, err := f.Get(ended())
		must(r.t, err)
		equal(r.t, "result", result, 10)
		equal(r.t, "Cancel", f.Cancel(), false)
	})
}

func TestCancelFreesAQueuedTasksSlotAtOnce(t *testing.T) {
	each(t, queues, fixed(1, 1), func(r *rig) {
		r.execute(1)
		f := r.submit(background, 2)
		equal(r.t, "Cancel", f.Cancel(), true)
		check(r.t, settled(f), "Cancel returned before the future had settled")
		equal(r.t, "a second Cancel", f.Cancel(), false)
		r.outcome(f, 0, context.Canceled)
		r.dropped(context.Canceled, 2)
		must(r.t, r.TryExecute(background, r.task(3)))
		r.finish(1)
		r.running(3)
	})
}

func TestCancelAdmitsABlockedSubmitter(t *testing.T) {
	each(t, and(queues, policy(variant.Block)), fixed(1, 1), func(r *rig) {
		r.execute(1)
		f := r.submit(background, 2)
		blocked := r.beginExecute(3).blocks()
		f.Cancel()
		blocked.returns(nil)
	})
}

func TestCancelOnlyCancelsTheContextOfARunningTask(t *testing.T) {
	each(t, contextual, fixed(1, 1), func(r *rig) {
		f := r.submit(background, 1)
		done := r.ctx(1).Done()
		equal(r.t, "Cancel", f.Cancel(), false)
		check(r.t, isClosed(done), "the handler's ctx goes on")
		r.unsettled(f)
		r.finish(1)
		r.outcome(f, 10, nil)
		r.dropped(nil)
	})
}

func TestCallWithdrawsAQueuedTaskAndWaitsForARunningOne(t *testing.T) {
	each(t, queues, fixed(1, 1), func(r *rig) {
		ctx, cancel := context.WithCancel(background)
		call := func(id int) *pending {
			return r.begin(func() error { _, err := r.Call(ctx, r.task(id)); return err }).blocks()
		}
		running, queued := call(1), call(2)
		cancel()
		queued.returns(context.Canceled)
		equal(r.t, "queued", r.stats().Queued, 0)
		running.blocks()
		r.fail(1)
		running.returns(errPlanned)
	})
}
