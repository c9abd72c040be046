//go:build withpools

package contract

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// waitsForThePool has the calls that wait for every task of a pool, and so for a caller that is one.
var waitsForThePool = map[string]func(context.Context, *rig) error{
	"WaitIdle":         func(ctx context.Context, r *rig) error { return r.WaitIdle(ctx) },
	"AwaitTermination": func(ctx context.Context, r *rig) error { return r.AwaitTermination(ctx) },
	"Drain":            func(ctx context.Context, r *rig) error { return errorOf(r.Drain(ctx)) },
}

func TestAWaitForThePoolFromInsideIsADeadlockAndDoesNothing(t *testing.T) {
	for name, wait := range waitsForThePool {
		t.Run(name, func(t *testing.T) {
			eachKind(t, all, fixed(1, 1), func(r *rig) {
				r.fill()
				r.inside(1, func() error { return wait(background, r) }).returns(pools.ErrDeadlock)
				equal(r.t, "State", r.State(), pools.Running)
				must(r.t, r.ctx(1).Err())
				r.finish(1, 2)
				equalSlices(r.t, "tasks that ran", r.order(), r.filledWith())
				equal(r.t, "log lines", len(r.calls("log")), 0)
			})
		})
	}
}

func TestAwaitPauseFromInsideIsADeadlock(t *testing.T) {
	eachKind(t, flowing, fixed(1, 1), func(r *rig) {
		r.execute(1)
		r.running(1)
		r.Pausing().Pause()
		r.inside(1, func() error { return r.Pausing().AwaitPause(background) }).returns(pools.ErrDeadlock)
	})
}

func TestShutdownAndCloseFromInsideAreDeadlocksThatStillBeginTheShutdown(t *testing.T) {
	for name, shutDown := range map[string]func(*rig) error{
		"Shutdown": func(r *rig) error { return r.Shutdown(background) },
		"Close":    func(r *rig) error { return r.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			eachKind(t, all, fixed(1, 1), func(r *rig) {
				r.fill()
				r.inside(1, func() error { return shutDown(r) }).returns(pools.ErrDeadlock)
				equal(r.t, "State", r.State(), pools.Shutdown)
				wantError(r.t, r.Execute(background, r.task(3)), pools.ErrShutdown)
				r.finish(1, 2)
				equalSlices(r.t, "tasks that ran", r.order(), r.filledWith())
				equal(r.t, "State", r.State(), pools.Terminated)
			})
		})
	}
}

func TestADescendantMayWaitForThePool(t *testing.T) {
	eachKind(t, all, fixed(1, 1), func(r *rig) {
		r.execute(1)
		ctx := context.WithoutCancel(r.ctx(1))
		idle := r.begin(func() error { return r.WaitIdle(ctx) }).blocks()
		shutdown := r.begin(func() error { return r.Shutdown(ctx) }).blocks()
		r.finish(1)
		idle.returns(nil)
		shutdown.returns(nil)
	})
}

func TestATaskMayCloseAnotherPoolOfItsType(t *testing.T) {
	eachKind(t, all, fixed(1, 1), func(r *rig) {
		other := r.sibling(fixed(1, 1))
		defer other.end()
		other.execute(1)
		r.execute(1)
		closing := r.inside(1, other.Close).blocks()
		other.finish(1)
		closing.returns(nil)
	})
}

func TestGetOnTheCallersOwnTaskIsADeadlock(t *testing.T) {
	eachKind(t, all, fixed(2, 1), func(r *rig) {
		f := r.submit(background, 1)
		r.getInside(1, f).returns(pools.ErrDeadlock)
		must(r.t, r.ctx(1).Err())
		r.finish(1)
		r.outcome(f, 10, nil)
	})
}

func TestWaitOnTheCallersOwnGroupIsADeadlockAndLeavesTheGroupAlone(t *testing.T) {
	eachKind(t, all, fixed(2, 1), func(r *rig) {
		group := r.Group(background)
		group.Go(r.task(1))
		r.inside(1, group.Wait).returns(pools.ErrDeadlock)
		must(r.t, group.Context().Err())
		r.finish(1)
		r.begin(group.Wait).returns(nil)
	})
}

func TestWaitOnTheCallersOwnGroupIsADeadlockAtOnceThoughAnOlderTaskStillRuns(t *testing.T) {
	eachKind(t, all, fixed(2, 1), func(r *rig) {
		group := r.Group(background)
		group.Go(r.task(1))
		group.Go(r.task(2))
		r.inside(2, group.Wait).returns(pools.ErrDeadlock)
	})
}

func TestAPeriodicRunThatWaitsForItsOwnSeriesGetsADeadlock(t *testing.T) {
	eachKind(t, and(scheduled, not(merges)), fixed(2, 1), func(r *rig) {
		series := r.keep(r.ScheduleAtFixedRate(background, r.task(1), 0, time.Hour))
		r.getInside(1, series).returns(pools.ErrDeadlock)
	})
}
