//go:build withpools

package contract

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// draining is a call of Drain, whose context cut ends.
type draining struct {
	*pending
	cut  context.CancelFunc
	left []int
}

func (r *rig) beginDrain() *draining {
	ctx, cancel := context.WithCancel(background)
	d := &draining{cut: func() { cancel(); r.stats() }}
	d.pending = r.begin(func() error {
		left, err := r.Drain(ctx)
		d.left = idsOf(left)
		return err
	})
	return d
}

func (d *draining) leaves(want error, ids ...int) {
	d.r.t.Helper()
	d.returns(want)
	equalSlices(d.r.t, "unfinished tasks", d.left, ids)
	equal(d.r.t, "state", d.r.State(), pools.Terminated)
}

// batching returns the subjects whose handlers take batches.
func batching() []Subject {
	return slices.DeleteFunc(slices.Clone(variant.Subjects), func(s Subject) bool { return !s.Batch || s.IsForStress() })
}

func TestDrainKeepsThePoolOpenUntilItIsIdle(t *testing.T) {
	each(t, all, fixed(2, 2), func(r *rig) {
		r.execute(1)
		drain := r.beginDrain()
		r.execute(2)
		r.fail(1)
		drain.blocks()
		r.finish(2)
		drain.leaves(nil)
		r.reported(errPlanned)
		wantError(r.t, r.Execute(background, instant(3)), pools.ErrShutdown)
	})
}

func TestDrainOfAnIdlePoolIsNotCutShort(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		for range 2 {
			left, err := r.Drain(ended())
			check(r.t, len(left) == 0 && err == nil && r.State() == pools.Terminated, "got %v, %v in the state %v", left, err, r.State())
		}
	})
}

func TestDrainReturnsTheInterruptedTasksAndThenTheQueued(t *testing.T) {
	each(t, queues, fixed(3, 4), func(r *rig) {
		r.execute(1)
		interrupted := r.submit(background, 2)
		r.execute(3)
		r.running(1, 2, 3)
		queued := r.keep(r.Submit(background, r.keyed(4, 9)))
		must(r.t, r.Execute(background, r.keyed(5, 9)))

		drain := r.beginDrain()
		drain.cut()
		if contextual(r.Variant) {
			wantError(r.t, context.Cause(r.ctx(1)), pools.ErrShutdown)
		}
		r.outcome(queued, 0, pools.ErrShutdown)
		r.fail(2)
		r.finish(3)
		drain.blocks()
		r.fail(1)
		drain.leaves(context.Canceled, 2, 1, 4, 5)
		r.outcome(interrupted, 0, errPlanned)
		r.reported()
		r.dropped(nil)
		s := r.stats()
		check(r.t, s.Completed == 3 && s.Failed == 2 && s.Dropped == 2, "got %+v", s)
		r.beginDrain().leaves(nil)
	})
}

func TestDrainDoesNotReturnATaskThatPanicsOrExits(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		r.execute(1, 2)
		r.running(1, 2)
		drain := r.beginDrain()
		drain.cut()
		r.explode(1)
		r.goexit(2)
		drain.leaves(context.Canceled)
		r.reported(errPlanned, pools.ErrGoexit)
	})
}

var failingHooks = map[string]func(Event) error{"panics": panicking, "exits": exiting}

func TestAFailingAfterHookIsReportedAndChangesNothingThatDrainReturns(t *testing.T) {
	hooked := slices.DeleteFunc(slices.Clone(variant.Subjects), func(s Subject) bool {
		return s.Hooks != variant.AllHooks || s.Crash || s.IsForStress()
	})
	failWith := func(err error) func(*rig, int) {
		return func(r *rig, id int) { r.conclude(id, func() (int, error) { return 0, err }) }
	}
	for hook, fail := range failingHooks {
		for handler, test := range map[string]struct {
			end  func(*rig, int)
			left []int
		}{
			"succeeds":             {failWith(nil), nil},
			"fails":                {(*rig).fail, []int{1}},
			"returns a PanicError": {failWith(&pools.PanicError{Value: "elsewhere"}), []int{1}},
			"panics":               {(*rig).explode, nil},
			"exits":                {(*rig).goexit, nil},
		} {
			t.Run("the handler "+handler+" and the hook "+hook, func(t *testing.T) {
				eachOf(t, hooked, fixed(1, 1), func(r *rig) {
					r.on("after", fail)
					r.execute(1)
					r.running(1)
					drain := r.beginDrain()
					drain.cut()
					test.end(r, 1)
					drain.leaves(context.Canceled, test.left...)
					equal(r.t, "reported tasks", len(r.calls("error")), 1)
				})
			})
		}
	}
}

func TestDrainDoesNotReturnATaskThatFailedBeforeTheStop(t *testing.T) {
	each(t, allHooks, fixed(1, 1), func(r *rig) {
		release := make(chan struct{})
		r.on("after", func(Event) error { <-release; return nil })
		r.execute(1)
		r.fail(1)
		drain := r.beginDrain()
		drain.cut()
		close(release)
		drain.leaves(context.Canceled)
		r.reported(errPlanned)
	})
}

func TestDrainReturnsATaskWhoseWorkerWasStillStarting(t *testing.T) {
	each(t, stateful, fixed(1, 1), func(r *rig) {
		r.on("start", func(e Event) error { <-e.Ctx.Done(); return e.Ctx.Err() })
		r.execute(1)
		drain := r.beginDrain()
		drain.cut()
		drain.leaves(context.Canceled, 1)
		equal(r.t, "reported tasks", len(r.calls("error")), 0)
	})
}

func TestDrainReturnsATaskThatItsStopCancelledBeforeTheWorkerWasReady(t *testing.T) {
	each(t, and(stateful, queues), fixed(1, 1), func(r *rig) {
		ready := make(chan struct{})
		r.on("start", func(Event) error { <-ready; return nil })
		group := r.Group(background)
		group.Go(r.task(1))
		group.Go(r.task(2))
		drain := r.beginDrain()
		drain.cut() // which fails the queued task, and so the group
		close(ready)
		drain.leaves(context.Canceled, 1, 2)
		wantError(r.t, group.Wait(), pools.ErrShutdown)
		equalSlices(r.t, "started", r.order(), nil)
		r.dropped(nil)
	})
}

func TestDrainReturnsATaskThatItsCallerWasRunning(t *testing.T) {
	each(t, policy(variant.CallerRuns), fixed(1, 1), func(r *rig) {
		r.fill()
		r.beginExecute(3).blocks()
		drain := r.beginDrain()
		drain.cut()
		r.finish(1)
		drain.blocks()
		r.fail(3)
		drain.returns(context.Canceled)
		check(r.t, len(drain.left) > 0 && drain.left[0] == 3, "got %v", drain.left)
		r.reported()
	})
}

func TestDrainsAndShutdownNowShareTheTasksOut(t *testing.T) {
	each(t, queues, fixed(1, 1), func(r *rig) {
		r.fill()
		first, second := r.beginDrain(), r.beginDrain()
		first.cut()
		second.cut()
		left := idsOf(r.ShutdownNow())
		r.fail(1)
		first.returns(context.Canceled)
		second.returns(context.Canceled)
		equalSlices(r.t, "unfinished tasks", slices.Concat(left, first.left, second.left), []int{1, 2})
	})
}

func TestDrainDoesNotWaitForTasksThatAreNotDue(t *testing.T) {
	each(t, queue(variant.Scheduled), fixed(1, 4), func(r *rig) {
		once := r.keep(r.Schedule(background, r.keyed(1, 9), time.Hour))
		series := r.keep(r.ScheduleAtFixedRate(background, r.keyed(2, 9), 2*time.Hour, time.Hour))
		r.beginDrain().leaves(nil, 1, 2)
		r.outcome(once, 0, pools.ErrShutdown)
		r.outcome(series, 0, pools.ErrShutdown)
	})
}

func TestDrainReturnsAnInterruptedPeriodicTaskOnce(t *testing.T) {
	each(t, queue(variant.Scheduled), fixed(1, 4), func(r *rig) {
		future := r.keep(r.ScheduleAtFixedRate(background, r.task(1), 0, time.Second))
		r.running(1)
		drain := r.beginDrain()
		drain.cut()
		r.fail(1)
		drain.leaves(context.Canceled, 1)
		_, err := future.Get(background)
		wantError(r.t, err, errPlanned)
		wantError(r.t, err, pools.ErrShutdown)
		r.reported()
	})
}

func failing(id, times int) Task {
	return Task{ID: id, Key: id, Body: func(context.Context) (int, error) {
		if times--; times >= 0 {
			return 0, errPlanned
		}
		return id, nil
	}}
}

func TestDrainWaitsForRetries(t *testing.T) {
	each(t, flowing, fixed(1, 4), func(r *rig) {
		r.configure(pools.WithRetry(pools.Unbounded, time.Second, time.Second))
		f := r.keep(r.Submit(background, failing(1, 2)))
		drain := r.beginDrain()
		drain.blocks()
		time.Sleep(2 * time.Second)
		drain.leaves(nil)
		r.outcome(f, 1, nil)
	})
}

func TestDrainReturnsWhatWouldHaveBeenRetried(t *testing.T) {
	each(t, and(flowing, outerHooks), fixed(1, 4), func(r *rig) {
		r.configure(pools.WithRetry(3, time.Hour, time.Hour))
		backingOff := r.keep(r.Submit(background, failing(1, 1)))
		r.execute(2)
		r.running(2)
		drain := r.beginDrain()
		drain.cut()
		r.fail(2)
		drain.leaves(context.Canceled, 2, 1)
		r.outcome(backingOff, 0, pools.ErrShutdown)
		equal(r.t, "retries", len(r.calls("retry")), 1)
		r.reported()
	})
}

func TestDrainLiftsNoPause(t *testing.T) {
	each(t, flowing, fixed(1, 4), func(r *rig) {
		r.Pausing().Pause()
		r.execute(1)
		drain := r.beginDrain()
		time.Sleep(time.Hour)
		drain.blocks()
		drain.cut()
		drain.leaves(context.Canceled, 1)
		equalSlices(r.t, "started", r.order(), nil)
	})
}

func TestDrainSendsOffABatchAndReturnsThoseOfItThatFail(t *testing.T) {
	eachOf(t, batching(), fixed(1, 9), func(r *rig) {
		r.configure(pools.WithBatch(4, time.Hour))
		for id := 1; id <= 3; id++ {
			must(r.t, r.Execute(background, r.keyed(id, 0)))
		}
		r.running()
		drain := r.beginDrain()
		r.running(1)
		must(r.t, r.Execute(background, r.keyed(4, 0)))
		drain.cut()
		r.fail(1)
		r.finish(2)
		r.fail(3)
		drain.leaves(context.Canceled, 1, 3, 4)
		r.reported()
	})
}

func TestAFailingAfterHookKeepsTheOrderOfAnInterruptedBatch(t *testing.T) {
	hooked := slices.DeleteFunc(batching(), func(s Subject) bool { return s.Hooks != variant.AllHooks || s.Crash })
	for hook, fail := range failingHooks {
		t.Run(hook, func(t *testing.T) {
			eachOf(t, hooked, fixed(1, 9), func(r *rig) {
				r.on("after", func(e Event) error {
					if e.ID == 2 {
						return fail(e)
					}
					return nil
				})
				r.configure(pools.WithBatch(3, time.Hour))
				for id := 1; id <= 4; id++ {
					must(r.t, r.Execute(background, r.keyed(id, 0)))
				}
				drain := r.beginDrain()
				drain.cut()
				r.fail(1)
				r.fail(2)
				r.fail(3)
				drain.leaves(context.Canceled, 1, 2, 3, 4)
				equal(r.t, "reported tasks", len(r.calls("error")), 1)
			})
		})
	}
}
