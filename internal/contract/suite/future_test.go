//go:build generated

package suite

import (
	"context"
	"testing"
	"time"
)

func TestWhenAFutureSettlesItIsCountedAndItsWorkerIsFree(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		for id := range 100 {
			result, err := r.Call(bg, instant(id))
			s := r.Stats()
			r.check(result == id && err == nil && int(s.Completed) == id+1 && s.Active == 0 && s.CallerRuns == 0,
				"call %d returned %d, %v with %+v", id, result, err, s)
		}
	})
}

func TestAFutureWaitsForItsHooks(t *testing.T) {
	each(t, outerHooks, fixed(1, 1), func(r *rig) {
		slow := func(Event) error { time.Sleep(time.Second); return nil }
		r.on("after", slow)
		r.on("error", slow)
		f := r.submit(bg, 1)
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
		f := r.submit(bg, 1)
		get := func() error { _, err := f.Get(bg); return err }
		first, second := r.begin(get).blocks(), r.begin(get).blocks()
		_, err := f.Get(ended())
		r.is(err, context.Canceled)
		r.is(r.ctx(1).Err(), nil)
		r.finish(1)
		first.returns(nil)
		second.returns(nil)
		result, err := f.Get(ended())
		r.is(err, nil)
		equal(r, "result", result, 10)
		equal(r, "Cancel", f.Cancel(), false)
	})
}

func TestCancelFreesAQueuedTasksSlotAtOnce(t *testing.T) {
	each(t, queues, fixed(1, 1), func(r *rig) {
		r.execute(1)
		f := r.submit(bg, 2)
		equal(r, "Cancel", f.Cancel(), true)
		r.check(settled(f), "Cancel returned before the future had settled")
		equal(r, "a second Cancel", f.Cancel(), false)
		r.outcome(f, 0, context.Canceled)
		r.dropped(context.Canceled, 2)
		r.is(r.TryExecute(bg, r.task(3)), nil)
		r.finish(1)
		r.running(3)
	})
}

func TestCancelAdmitsABlockedSubmitter(t *testing.T) {
	each(t, and(queues, policy(Block)), fixed(1, 1), func(r *rig) {
		r.execute(1)
		f := r.submit(bg, 2)
		blocked := r.beginExecute(3).blocks()
		f.Cancel()
		blocked.returns(nil)
	})
}

func TestCancelOnlyCancelsTheContextOfARunningTask(t *testing.T) {
	each(t, contextual, fixed(1, 1), func(r *rig) {
		f := r.submit(bg, 1)
		done := r.ctx(1).Done()
		equal(r, "Cancel", f.Cancel(), false)
		r.check(closed(done), "the handler's ctx goes on")
		r.unsettled(f)
		r.finish(1)
		r.outcome(f, 10, nil)
		r.dropped(nil)
	})
}

func TestCallWithdrawsAQueuedTaskAndWaitsForARunningOne(t *testing.T) {
	each(t, queues, fixed(1, 1), func(r *rig) {
		ctx, cancel := context.WithCancel(bg)
		call := func(id int) *pending {
			return r.begin(func() error { _, err := r.Call(ctx, r.task(id)); return err }).blocks()
		}
		running, queued := call(1), call(2)
		cancel()
		queued.returns(context.Canceled)
		equal(r, "queued", r.stats().Queued, 0)
		running.blocks()
		r.fail(1)
		running.returns(errPlanned)
	})
}
