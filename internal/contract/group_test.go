//go:build withpools

package contract

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

func (r *rig) beginGo(group *pools.Group[Task], id int) *pending {
	return r.begin(func() error { group.Go(r.task(id)); return nil })
}

func TestAGroupsContextEndsAtTheFirstFailure(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		group := r.Group(background)
		ctx := group.Context()
		group.Go(r.task(1))
		group.Go(r.task(2))
		r.running(1, 2)
		must(r.t, ctx.Err())
		r.fail(1)
		wantError(r.t, context.Cause(ctx), errPlanned)
		r.goexit(2)
		wantError(r.t, group.Wait(), errPlanned)
		wantError(r.t, context.Cause(group.Context()), errPlanned)
	})
}

func TestAGroupsContextEndsWhenWaitReturns(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		group := r.Group(background)
		group.Go(r.task(1))
		r.finish(1)
		ctx := group.Context()
		must(r.t, ctx.Err())
		must(r.t, group.Wait())
		wantError(r.t, ctx.Err(), context.Canceled)

		empty := r.Group(background)
		must(r.t, empty.Wait())
		wantError(r.t, empty.Context().Err(), context.Canceled)
	})
}

func TestATaskSubmittedWithAGroupsContextIsNotOfTheGroup(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		group := r.Group(background)
		r.submit(group.Context(), 1)
		r.fail(1)
		must(r.t, group.Context().Err())
		must(r.t, group.Wait())
	})
}

func TestAGroupsLimitHoldsGoBack(t *testing.T) {
	each(t, all, fixed(4, 4), func(r *rig) {
		group := r.Group(background)
		group.SetLimit(2)
		r.beginGo(group, 1).returns(nil)
		r.beginGo(group, 2).returns(nil)
		third := r.beginGo(group, 3).blocks()
		r.finish(2)
		third.returns(nil)
		r.running(1, 3)

		fourth := r.beginGo(group, 4).blocks()
		fifth := r.beginGo(group, 5).blocks()
		r.fail(1)
		fourth.returns(nil)
		fifth.returns(nil)
		r.running(3)
		r.finish(3)
		wantError(r.t, group.Wait(), errPlanned)
	})
}

func TestTheEndOfItsContextFreesAGoThatWaitsForTheLimit(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		ctx, cancel := context.WithCancel(background)
		group := r.Group(ctx)
		group.SetLimit(0)
		call := r.beginGo(group, 1).blocks()
		wait := r.begin(group.Wait).blocks()
		cancel()
		call.returns(nil)
		wait.returns(context.Canceled)
	})
}

func TestAGroupsLimitHoldsForManyCallers(t *testing.T) {
	each(t, all, fixed(4, 2), func(r *rig) {
		group := r.Group(background)
		group.SetLimit(2)
		var running atomic.Int32
		var callers sync.WaitGroup
		for key := range 5 {
			callers.Go(func() {
				for i := range 40 {
					group.Go(Task{Key: key, Body: func(context.Context) (int, error) {
						defer running.Add(-1)
						if running.Add(1) > 2 {
							return 0, errPlanned
						}
						time.Sleep(time.Duration(i % 2))
						return 0, nil
					}})
				}
			})
		}
		callers.Wait()
		must(r.t, group.Wait())
		equal(r.t, "completed", r.Stats().Completed, 200)
	})
}

func TestAGroupDoesNotWaitForABatchThatCannotFill(t *testing.T) {
	eachOf(t, batching(), fixed(1, 9), func(r *rig) {
		r.configure(pools.WithBatch(4, time.Hour))
		group, began := r.Group(background), time.Now()
		group.SetLimit(2)
		for _, task := range instants(5) {
			group.Go(task)
		}
		must(r.t, group.Wait())
		equal(r.t, "time taken", time.Since(began), 0)
	})
}

func TestAGroupThatKeepsGoingJoinsItsFailures(t *testing.T) {
	each(t, all, fixed(2, 2), func(r *rig) {
		group := r.Group(background)
		group.KeepGoing()
		group.SetLimit(-1)
		group.Go(r.task(1))
		group.Go(r.task(2))
		r.fail(1)
		must(r.t, group.Context().Err())
		must(r.t, r.ctx(2).Err())
		group.Go(r.task(3))
		wait := r.begin(group.Wait)
		r.goexit(2)
		wait.blocks()
		r.finish(3)
		wait.returns(errPlanned)
		wait.returns(pools.ErrGoexit)
		r.reported()
	})
}

func TestAGroupKeepsNothingOfItsFinishedTasks(t *testing.T) {
	const tasks = 5000
	each(t, not(outerHooks), fixed(2, 8), func(r *rig) {
		group, before := r.Group(background), liveHeap()
		for range tasks {
			group.Go(instant(1))
		}
		// A future alone is larger than this.
		kept := liveHeap() - before
		check(r.t, kept < 32*tasks, "%d bytes stay", kept)
		must(r.t, group.Wait())
	})
}

func TestTryGoSubmitsNothingAtTheLimit(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		group := r.Group(background)
		group.SetLimit(1)
		equal(r.t, "TryGo below the limit", group.TryGo(r.task(1)), true)
		equal(r.t, "TryGo at the limit", group.TryGo(r.task(2)), false)
		r.finish(1)
		equal(r.t, "TryGo below the limit again", group.TryGo(instant(3)), true)
		must(r.t, group.Wait())
		equal(r.t, "accepted", r.stats().Accepted, 2)
	})
}

func TestTryGoSubmitsNothingToAFullPoolWhateverThePolicy(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		r.fill()
		group := r.Group(background)
		equal(r.t, "TryGo", group.TryGo(r.task(3)), false)
		must(r.t, group.Context().Err())
		must(r.t, group.Wait())
		r.finish(1, 2)
		r.running()
		equal(r.t, "calls of hooks", len(r.calls("drop", "reject")), 0)
	})
}

func TestTryGoSubmitsNothingAfterAFailure(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		group := r.Group(background)
		equal(r.t, "TryGo", group.TryGo(r.task(1)), true)
		r.fail(1)
		equal(r.t, "TryGo after a failure", group.TryGo(r.task(2)), false)
		wantError(r.t, group.Wait(), errPlanned)
		equal(r.t, "accepted", r.stats().Accepted, 1)
	})
}

func TestWaitReturnsWhyThePoolRefusedATryGoForGood(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		r.beginShutdown()
		group := r.Group(background)
		equal(r.t, "TryGo", group.TryGo(r.task(1)), true)
		wantError(r.t, group.Wait(), pools.ErrShutdown)
	})
}

func TestWaitWrapsTheErrorAndTheCauseOfAContextThatEndedFirst(t *testing.T) {
	cause := errors.New("the operator gave up")
	for name, submit := range map[string]func(r *rig, group *pools.Group[Task], end func()){
		"running": func(r *rig, group *pools.Group[Task], end func()) {
			group.Go(r.task(1))
			r.running(1)
			end()
			r.fail(1)
		},
		"queued": func(r *rig, group *pools.Group[Task], end func()) {
			r.execute(1)
			r.beginGo(group, 2)
			end()
		},
		"refused": func(r *rig, group *pools.Group[Task], end func()) {
			end()
			group.Go(r.task(1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, all, fixed(1, 1), func(r *rig) {
				ctx, cancel := context.WithCancelCause(background)
				group := r.Group(ctx)
				submit(r, group, func() { cancel(cause) })
				wait := r.begin(group.Wait)
				wait.returns(context.Canceled)
				wait.returns(cause)
			})
		})
	}
}

func TestWaitReturnsAFailureThatCameBeforeTheEndOfItsContextAsItIs(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		ctx, cancel := context.WithCancel(background)
		group := r.Group(ctx)
		group.Go(r.task(1))
		r.fail(1)
		cancel()
		equal(r.t, "error", group.Wait(), errPlanned)
	})
}
