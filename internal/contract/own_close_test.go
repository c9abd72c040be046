//go:build withpools

package contract

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestCloseRefusesOutsidersAndFinishesWhatComesFromInside(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(1, 1), func(r *rig) {
		r.fill()
		outsider := r.beginExecute(8).blocks()
		closing := r.begin(r.Close).blocks()
		outsider.returns(pools.ErrShutdown)
		wantError(r.t, r.Execute(background, r.task(9)), pools.ErrShutdown)

		r.executeInside(1, 3).returns(nil)
		r.finish(r.filledWith()...)
		r.executeInside(3, 4).returns(nil)
		r.finish(3)
		closing.blocks()
		r.finish(4)
		closing.returns(nil)
		equalSlices(r.t, "tasks that ran", r.order(), r.filledWith(3, 4))
	})
}

func TestCloseAcceptsEverySubmissionFromInsideAndRunsItOnTheFreeWorkers(t *testing.T) {
	eachKind(t, all, fixed(6, 1), func(r *rig) {
		r.execute(1)
		closing := r.begin(r.Close).blocks()
		for _, submit := range []func() error{
			func() error { return r.Execute(background, r.task(2)) },
			func() error { return r.TryExecute(background, r.task(3)) },
			func() error { return errorOf(r.Submit(background, r.task(4))) },
			func() error { return errorOf(r.TrySubmit(background, r.task(5))) },
			func() error { return errorOf(r.ExecuteBatch(background, r.tasks(6))) },
		} {
			r.inside(1, submit).returns(nil)
		}
		r.running(1, 2, 3, 4, 5, 6)
		r.finish(1, 2, 3, 4, 5, 6)
		closing.returns(nil)
	})
}

func TestEveryWaitFromInsideWorksDuringClose(t *testing.T) {
	eachWayToWait(t, waitsForRoom, fixed(1, 1), func(r *rig, wait submitAndWait) {
		r.execute(1)
		closing := r.begin(r.Close).blocks()
		r.inside(1, func() error { return wait(background, instant(2)) }).returns(nil)
		r.finish(1)
		closing.returns(nil)
	})
}

func TestCloseDoesNotCutOffAMappingFromInside(t *testing.T) {
	eachMapping(t, subjects(all), fixed(1, 1), func(r *rig, mapping func(context.Context, []Task, int) outcomes) {
		r.execute(1)
		loop := r.inside(1, func() error {
			for _, err := range mapping(background, r.tasks(2, 3, 4), 1) {
				if err != nil {
					return err
				}
			}
			return nil
		})
		closing := r.begin(r.Close).blocks()
		r.finish(2, 3, 4)
		loop.returns(nil)
		r.finish(1)
		closing.returns(nil)
		equalSlices(r.t, "tasks that ran", r.order(), []int{1, 2, 3, 4})
	})
}

func TestCloseAcceptsFromADescendantUntilNothingIsLeft(t *testing.T) {
	eachKind(t, passesContexts, fixed(1, 1), func(r *rig) {
		r.execute(1)
		ctx := context.WithoutCancel(r.ctx(1))
		closing := r.begin(r.Close).blocks()
		r.begin(func() error { return r.Execute(ctx, r.task(2)) }).returns(nil)
		r.finish(1)
		closing.blocks()
		r.finish(2)
		closing.returns(nil)
		wantError(r.t, r.Execute(ctx, r.task(3)), pools.ErrShutdown)
	})
}

func TestCloseRefusesATaskThatAnOutsiderRuns(t *testing.T) {
	eachKind(t, runsInCaller, fixed(1, 1), func(r *rig) {
		r.fill()
		r.beginExecute(3).blocks()
		r.begin(r.Close).blocks()
		ctx := r.ctx(3)
		r.inside(3, func() error { return r.Execute(ctx, instant(4)) }).returns(pools.ErrShutdown)
	})
}

func TestCloseAcceptsFromInsideOnlyWhatIsDueNow(t *testing.T) {
	eachKind(t, scheduled, fixed(1, 9), func(r *rig) {
		r.execute(1)
		closing := r.begin(r.Close).blocks()
		for _, schedule := range []func() error{
			func() error { return errorOf(r.Schedule(background, r.task(9), sec)) },
			func() error { return errorOf(r.ScheduleAt(background, r.task(9), time.Now().Add(sec))) },
			func() error { return errorOf(r.ScheduleAtFixedRate(background, r.task(9), 0, sec)) },
			func() error { return errorOf(r.ScheduleWithFixedDelay(background, r.task(9), 0, sec)) },
		} {
			r.inside(1, schedule).returns(pools.ErrShutdown)
		}
		r.inside(1, func() error { return errorOf(r.Schedule(background, r.task(2), 0)) }).returns(nil)
		r.inside(1, func() error { return errorOf(r.ScheduleAt(background, r.task(3), time.Now())) }).returns(nil)
		r.finish(1, 2, 3)
		closing.returns(nil)
		equalSlices(r.t, "tasks that ran", r.order(), []int{1, 2, 3})
	})
}

func TestShutdownRefusesEverybody(t *testing.T) {
	for name, shutDown := range map[string]func(*rig){
		"alone": (*rig).beginShutdown,
		"during Close": func(r *rig) {
			r.begin(r.Close).blocks()
			r.beginShutdown()
		},
		"before Close": func(r *rig) {
			r.beginShutdown()
			r.begin(r.Close).blocks()
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachKind(t, all, fixed(2, 1), func(r *rig) {
				r.execute(1)
				shutDown(r)
				r.executeInside(1, 2).returns(pools.ErrShutdown)
				wantError(r.t, r.Execute(r.ctx(1), r.task(2)), pools.ErrShutdown)
			})
		})
	}
}

func TestShutdownEndsATaskThatResubmitsItselfForEverDuringClose(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(1, 1), func(r *rig) {
		var runs atomic.Int32
		var again Task
		again = taskThat(1, func(ctx context.Context) error {
			runs.Add(1)
			time.Sleep(sec)
			_ = r.Execute(ctx, again) // The count of runs shows whether this was refused.
			return nil
		})
		must(r.t, r.Execute(background, again))
		closing := r.begin(r.Close)
		time.Sleep(10*sec - ms)
		closing.blocks()
		must(r.t, r.Shutdown(within(r.t, sec)))
		closing.returns(nil)
		equal(r.t, "runs", runs.Load(), 10)
	})
}

func TestATaskMayStillWaitForAQueuedOneAfterShutdown(t *testing.T) {
	eachKind(t, queues, fixed(1, 9), func(r *rig) {
		r.execute(1)
		f := r.submit(background, 2)
		r.beginShutdown()
		get := r.getInside(1, f).blocks()
		r.running(1, 2)
		r.finish(2)
		get.returns(nil)
	})
}

func TestShutdownNowReturnsTheTasksBeyondTheLimit(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(1, 1), func(r *rig) {
		r.fill()
		r.executeInside(1, 3, 4).returns(nil)
		r.begin(r.Close).blocks()
		equalSlices(r.t, "returned tasks", idsOf(r.ShutdownNow()), r.filledWith(3, 4)[1:])
		r.executeInside(1, 5).returns(pools.ErrShutdown)
	})
}

func TestShutdownNowEndsAWaitFromInsideForATaskThatHasNotStarted(t *testing.T) {
	eachKind(t, scheduled, fixed(1, 9), func(r *rig) {
		r.execute(1)
		get := r.getInside(1, r.schedule(2, time.Hour)).blocks()
		r.ShutdownNow()
		get.returns(pools.ErrShutdown)
	})
}
