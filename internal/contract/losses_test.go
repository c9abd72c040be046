//go:build withpools

package contract

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// losses is what a test expects in the error of Close. The zero value stands for no error.
type losses pools.IncompleteError

func (r *rig) hasLosses(err error, want losses) {
	r.t.Helper()
	if want == (losses{}) {
		must(r.t, err)
		return
	}
	got, ok := errors.AsType[*pools.IncompleteError](err)
	check(r.t, ok && got.Failed == want.Failed && got.Dropped == want.Dropped, "Close returned %v, want %+v", err, want)
	wantError(r.t, got.First, want.First)
	wantError(r.t, err, want.First)
}

func (p *pending) returnsLosses(want losses) {
	p.r.t.Helper()
	synctest.Wait()
	check(p.r.t, isClosed(p.done), "Close is still waiting")
	p.r.hasLosses(p.err, want)
}

// closesWith closes a pool that has nothing left to do.
func (r *rig) closesWith(want losses) {
	r.t.Helper()
	r.begin(r.Close).returnsLosses(want)
}

// unlessHooked is for losses that the error hook or the drop hook gets, if the pool has those.
func (r *rig) unlessHooked(want losses) losses {
	if outerHooks(r.Variant) {
		return losses{}
	}
	return want
}

// loggedDrops checks the log's line about dropped tasks, which a drop hook replaces.
func (r *rig) loggedDrops(tasks int) {
	r.t.Helper()
	var got, want []int
	for _, e := range r.calls("log") {
		got = append(got, e.Result)
	}
	if tasks > 0 && !outerHooks(r.Variant) {
		want = []int{tasks}
	}
	equalSlices(r.t, "numbers of tasks in the log", got, want)
}

func endingWith(err error) Task {
	return Task{Body: func(context.Context) (int, error) { return 0, err }}
}

func dropsDelayed(v Variant) bool   { return v.Queue == variant.Scheduled && !v.DelayedDrains }
func endsPeriodic(v Variant) bool   { return v.Queue == variant.Scheduled && !v.PeriodicDrains }
func stopsOnFailure(v Variant) bool { return v.StopOnFailure }

func TestCloseCountsEveryKindOfFailureOfExecute(t *testing.T) {
	each(t, all, fixed(4, 1), func(r *rig) {
		r.execute(1, 2, 3, 4)
		r.goexit(1)
		r.fail(2)
		r.explode(3)
		r.finish(4)
		must(r.t, r.Shutdown(background))
		r.closesWith(r.unlessHooked(losses{Failed: 3, First: pools.ErrGoexit}))
	})
}

func TestCloseCountsAFailureUnderCallerRuns(t *testing.T) {
	each(t, policy(variant.CallerRuns), fixed(1, 1), func(r *rig) {
		r.fill()
		must(r.t, r.Execute(background, endingWith(errPlanned)))
		_, err := r.Call(background, endingWith(errPlanned))
		wantError(r.t, err, errPlanned)
		// This submitter never gets its future.
		r.begin(func() error {
			_, err := r.Submit(background, r.task(3))
			return err
		})
		r.goexit(3)
		r.finish(1, 2)
		r.closesWith(r.unlessHooked(losses{Failed: 2, First: errPlanned}))
	})
}

func TestCloseCountsAFailureAfterShutdownNow(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		r.fill()
		r.ShutdownNow()
		r.fail(1)
		r.closesWith(r.unlessHooked(losses{Failed: 1, First: errPlanned}))
	})
}

func TestCloseCountsEachFailedRunOfAPeriodicTask(t *testing.T) {
	each(t, and(scheduled, not(stopsOnFailure)), fixed(1, 1), func(r *rig) {
		f := r.keep(r.ScheduleAtFixedRate(background, endingWith(errPlanned), 0, time.Minute))
		time.Sleep(150 * time.Second)
		f.Cancel()
		r.outcome(f, 0, context.Canceled)
		r.closesWith(r.unlessHooked(losses{Failed: 3, First: errPlanned}))
	})
}

func TestTheFailureThatStopsAPeriodicTaskCountsUntilItIsRead(t *testing.T) {
	each(t, stopsOnFailure, fixed(1, 1), func(r *rig) {
		f := r.keep(r.ScheduleAtFixedRate(background, endingWith(errPlanned), 0, time.Minute))
		time.Sleep(time.Hour)
		r.closesWith(r.unlessHooked(losses{Failed: 1, First: errPlanned}))
		r.outcome(f, 0, errPlanned)
		r.closesWith(losses{})
	})
}

func TestAFailureBehindAFutureCountsUntilAGetReturnsIt(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		first, second := r.submit(background, 1), r.submit(background, 2)
		_, err := first.Get(ended())
		wantError(r.t, err, context.Canceled)
		r.fail(1)
		r.goexit(2)
		<-first.Done()
		first.Cancel()
		for range 2 {
			r.closesWith(losses{Failed: 2, First: errPlanned})
		}
		for range 2 {
			r.outcome(first, 0, errPlanned)
			r.closesWith(losses{Failed: 1, First: pools.ErrGoexit})
		}
		r.outcome(second, 0, pools.ErrGoexit)
		r.closesWith(losses{})
	})
}

func TestATaskThatIsBothLoggedAndUnreadCountsOnce(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		f := r.submit(background, 1)
		r.explode(1)
		r.reported(errPlanned)
		r.closesWith(r.unlessHooked(losses{Failed: 1, First: errPlanned}))
		r.outcome(f, 0, errPlanned)
		r.closesWith(losses{})
	})
	each(t, scheduled, fixed(1, 1), func(r *rig) {
		f := r.keep(r.Schedule(background, endingWith(errPlanned), 0))
		r.reported(errPlanned)
		r.closesWith(r.unlessHooked(losses{Failed: 1, First: errPlanned}))
		r.outcome(f, 0, errPlanned)
		r.closesWith(losses{})
	})
}

func TestADropByItsContextCountsUntilItIsRead(t *testing.T) {
	each(t, queues, fixed(1, 2), func(r *rig) {
		ctx, cancel := context.WithCancel(background)
		r.execute(1)
		f := r.submit(ctx, 2)
		r.submit(ctx, 3)
		cancel()
		r.finish(1)
		r.closesWith(r.unlessHooked(losses{Dropped: 2, First: context.Canceled}))
		r.outcome(f, 0, context.Canceled)
		r.closesWith(r.unlessHooked(losses{Dropped: 1, First: context.Canceled}))
	})
}

func TestDelayedTasksThatAShutdownDropsAreCountedAndLoggedInOneLine(t *testing.T) {
	const tasks = 1000 // more than the shutdown takes under one hold of the lock
	each(t, dropsDelayed, fixed(1, tasks+1), func(r *rig) {
		var f Future
		for id := range tasks {
			f = r.schedule(id, time.Hour)
		}
		r.schedule(tasks, time.Hour).Cancel()
		r.closesWith(r.unlessHooked(losses{Dropped: tasks, First: pools.ErrShutdown}))
		r.loggedDrops(tasks)
		r.outcome(f, 0, pools.ErrShutdown)
		r.closesWith(r.unlessHooked(losses{Dropped: tasks - 1, First: pools.ErrShutdown}))
	})
}

func TestCloseLeavesOutWhatAWaitingCallIsAboutToReturn(t *testing.T) {
	for name, call := range waitingCalls {
		t.Run(name, func(t *testing.T) {
			each(t, all, fixed(1, 1), func(r *rig) {
				waiting := r.begin(func() error { return call(background, r, r.task(1)) })
				closing := r.begin(r.Close).blocks()
				r.fail(1)
				closing.returns(nil)
				waiting.returns(errPlanned)
			})
		})
	}
}

func TestCloseLeavesOutWhatAWaitingGetIsAboutToReturn(t *testing.T) {
	beginGet := func(r *rig, f Future) *pending {
		return r.begin(func() error {
			_, err := f.Get(background)
			return err
		})
	}
	each(t, all, fixed(1, 1), func(r *rig) {
		get := beginGet(r, r.submit(background, 1))
		closing := r.begin(r.Close)
		r.fail(1)
		closing.returns(nil)
		get.returns(errPlanned)
	})
	each(t, dropsDelayed, fixed(1, 1), func(r *rig) {
		get := beginGet(r, r.schedule(1, time.Hour))
		must(r.t, r.Close())
		get.returns(pools.ErrShutdown)
	})
}

func TestCloseLeavesOutRefusals(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		r.fill()
		wantError(r.t, r.TryExecute(background, r.task(3)), pools.ErrRejected)
		for _, err := range submissions(ended(), r, r.task(3)) {
			wantError(r.t, err, context.Canceled)
		}
		r.beginShutdown()
		for _, err := range submissions(background, r, r.task(3)) {
			wantError(r.t, err, pools.ErrShutdown)
		}
		r.Group(background).Go(r.task(3))
		r.finish(1, 2)
		r.closesWith(losses{})
	})
}

func TestCloseLeavesOutTasksThatTheUserCancelled(t *testing.T) {
	each(t, queues, fixed(1, 1), func(r *rig) {
		running, queued := r.submit(background, 1), r.submit(background, 2)
		r.running(1)
		queued.Cancel()
		running.Cancel()
		r.fail(1)
		r.closesWith(losses{})
	})
	each(t, scheduled, fixed(1, 1), func(r *rig) {
		f := r.keep(r.ScheduleAtFixedRate(background, r.task(1), 0, time.Minute))
		r.running(1)
		f.Cancel()
		r.fail(1)
		r.closesWith(losses{})
	})
}

func TestCloseLeavesOutTasksThatAStopReturned(t *testing.T) {
	each(t, queues, fixed(1, 2), func(r *rig) {
		r.execute(1, 2)
		r.submit(background, 3)
		r.running(1)
		equalSlices(r.t, "returned", idsOf(r.ShutdownNow()), []int{2, 3})
		r.finish(1)
		r.closesWith(losses{})
	})
	each(t, queues, fixed(2, 2), func(r *rig) {
		r.execute(1)
		r.submit(background, 2)
		r.submit(background, 3)
		r.running(1, 2)
		var returned []Task
		r.begin(func() (err error) {
			returned, err = r.Drain(ended())
			return err
		})
		r.fail(1)
		r.fail(2)
		r.closesWith(losses{})
		equalSlices(r.t, "returned", idsOf(returned), []int{1, 2, 3})
	})
}

func TestCloseLeavesOutPeriodicTasksThatItEnds(t *testing.T) {
	each(t, endsPeriodic, fixed(1, 2), func(r *rig) {
		r.keep(r.ScheduleAtFixedRate(background, r.task(1), 0, time.Minute))
		r.keep(r.ScheduleAtFixedRate(background, r.task(2), time.Hour, time.Minute))
		r.running(1)
		closing := r.begin(r.Close)
		r.finish(1)
		closing.returns(nil)
		r.loggedDrops(0)
	})
}

func TestCloseLeavesOutWhatThePolicyDiscards(t *testing.T) {
	each(t, policy(variant.Discard, variant.DiscardOldest), fixed(1, 1), func(r *rig) {
		r.fill()
		r.submit(background, 3)
		r.execute(4)
		r.finish(1, 2, 3, 4)
		s := r.stats()
		equal(r.t, "discarded", s.Dropped+s.Rejected, 2)
		r.closesWith(losses{})
	})
}

func TestAGroupsFirstFailureCountsUntilWait(t *testing.T) {
	each(t, queues, fixed(2, 1), func(r *rig) {
		group := r.Group(background)
		for _, task := range r.tasks(1, 2, 3) {
			group.Go(task)
		}
		r.fail(1)
		r.goexit(2)
		r.closesWith(losses{Failed: 1, First: errPlanned})
		wantError(r.t, group.Wait(), errPlanned)
		r.closesWith(losses{})
	})
}

func TestEveryFailureOfAGroupThatKeepsGoingCountsUntilWait(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		group := r.Group(background)
		group.KeepGoing()
		group.Go(r.task(1))
		group.Go(r.task(2))
		r.fail(1)
		r.goexit(2)
		r.closesWith(losses{Failed: 2, First: errPlanned})
		wantError(r.t, group.Wait(), errPlanned)
		r.closesWith(losses{})
	})
}

func TestAGroupThatItsContextEndsCountsUntilWait(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		ctx, cancel := context.WithCancel(background)
		group := r.Group(ctx)
		group.Go(r.task(1))
		r.running(1)
		cancel()
		synctest.Wait()
		r.fail(1)
		r.closesWith(losses{Failed: 1, First: errPlanned})
		wantError(r.t, group.Wait(), errPlanned)
		r.closesWith(losses{})
	})
	each(t, queues, fixed(1, 2), func(r *rig) {
		ctx, cancel := context.WithCancel(background)
		r.execute(1)
		group := r.Group(ctx)
		group.Go(r.task(2))
		group.Go(r.task(3))
		cancel()
		synctest.Wait()
		r.finish(1)
		r.closesWith(r.unlessHooked(losses{Dropped: 1, First: context.Canceled}))
		wantError(r.t, group.Wait(), context.Canceled)
		r.closesWith(losses{})
	})
}

func TestCloseLeavesOutTheLosersOfInvokeAny(t *testing.T) {
	each(t, queues, fixed(3, 3), func(r *rig) {
		call := r.begin(func() error {
			_, err := r.InvokeAny(background, r.tasks(1, 2, 3, 4, 5))
			return err
		})
		r.fail(1)
		r.finish(2)
		call.returns(nil)
		r.fail(3)
		r.fail(4)
		r.closesWith(losses{})
	})
}

func TestCloseLeavesOutTheRestOfAMapAfterABreak(t *testing.T) {
	each(t, queues, fixed(3, 3), func(r *rig) {
		l := r.beginLoop(r.Map(background, slices.Values(r.tasks(0, 1, 2, 3, 4, 5)), 6), 1)
		r.fail(1)
		r.finish(0)
		for id := 2; id <= 5; id++ {
			r.fail(id)
		}
		l.returns(nil)
		r.closesWith(losses{})
		r.loggedDrops(0)
	})
}

func TestFirstIsTheEarliestLossThatIsStillUnread(t *testing.T) {
	const tasks = 200 // more than a pool keeps without asking the collector
	each(t, not(outerHooks), fixed(1, 1), func(r *rig) {
		var errs []error
		for i := range tasks {
			errs = append(errs, fmt.Errorf("failure %d", i))
			r.keep(r.Submit(background, endingWith(errs[i])))
			synctest.Wait()
		}
		must(r.t, r.Execute(background, endingWith(errPlanned)))
		for i, f := range r.futures {
			if i%50 == 0 {
				runtime.GC()
			}
			r.closesWith(losses{Failed: uint64(tasks - i + 1), First: errs[i]})
			r.outcome(f, 0, errs[i])
		}
		r.closesWith(losses{Failed: 1, First: errPlanned})
	})
}

type numberedError struct{ number, _, _ int } // too large to share an allocation with another

func (e *numberedError) Error() string { return fmt.Sprint("failure ", e.number) }

func TestTheErrorsOfFuturesThatAreThrownAwayDoNotPileUp(t *testing.T) {
	const tasks, mostKept = 1000, 100
	each(t, not(outerHooks), fixed(1, 1), func(r *rig) {
		var kept []weak.Pointer[numberedError]
		for i := range tasks {
			failure := &numberedError{number: i}
			kept = append(kept, weak.Make(failure))
			_, err := r.Submit(background, endingWith(failure))
			must(r.t, err)
			synctest.Wait()
		}
		first := kept[0]
		// Finalizers run outside the bubble, so there is nothing to wait for.
		for tries := 0; len(kept) > mostKept && tries < 100; tries++ {
			runtime.GC()
			kept = slices.DeleteFunc(kept, func(p weak.Pointer[numberedError]) bool { return p.Value() == nil })
		}
		check(r.t, len(kept) <= mostKept, "%d errors are kept", len(kept))
		r.closesWith(losses{Failed: tasks, First: first.Value()})
	})
}
