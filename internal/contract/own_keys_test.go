//go:build withpools

package contract

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

var runsKeysConcurrently = and(flowing, hasKeys, not(merges))

func TestCallWithdrawsATaskOfTheCallersOwnKey(t *testing.T) {
	eachKind(t, hasKeys, fixed(2, 9), func(r *rig) {
		r.execute(1)
		r.inside(1, func() error { return errorOf(r.Call(background, r.keyed(2, 1))) }).returns(pools.ErrDeadlock)
		equal(r.t, "Queued", r.stats().Queued, 0)
		r.finish(1)
		equalSlices(r.t, "tasks that ran", r.order(), []int{1})
		must(r.t, r.Close())
	})
}

func TestGetLeavesATaskOfTheCallersOwnKeyQueued(t *testing.T) {
	eachKind(t, hasKeys, fixed(2, 9), func(r *rig) {
		r.execute(1)
		r.running(1)
		f := r.keep(r.Submit(background, r.keyed(2, 1)))
		r.getInside(1, f).returns(pools.ErrDeadlock)
		r.unsettled(f)
		r.finish(1, 2)
		r.outcome(f, 20, nil)
	})
}

func TestEveryWaitForATaskOfTheCallersOwnKeyIsADeadlock(t *testing.T) {
	eachWayToWait(t, and(hasKeys, waitsForRoom), fixed(1, 1), func(r *rig, wait submitAndWait) {
		r.fill()
		r.inside(1, func() error { return wait(background, r.keyed(3, 1)) }).returns(pools.ErrDeadlock)
	})
}

func TestABulkCallGivesTheDeadlockAsTheErrorOfThatTaskAlone(t *testing.T) {
	eachKind(t, hasKeys, fixed(1, 9), func(r *rig) {
		r.execute(1)
		var results []int
		call := r.inside(1, func() (err error) {
			results, err = r.InvokeAll(background, []Task{instant(2), r.keyed(3, 1), instant(4)})
			return err
		})
		call.returns(pools.ErrDeadlock)
		equalSlices(r.t, "failed tasks", failedIndexes(r, call.err), []int{1})
		equalSlices(r.t, "results", results, []int{2, 0, 4})
	})
}

func TestInvokeAnySucceedsBesideATaskOfTheCallersOwnKey(t *testing.T) {
	eachKind(t, hasKeys, fixed(1, 9), func(r *rig) {
		r.execute(1)
		r.inside(1, func() error { return errorOf(r.InvokeAny(background, []Task{r.keyed(2, 1), instant(3)})) }).returns(nil)
	})
}

func TestADescendantMayWaitForATaskOfItsAncestorsKey(t *testing.T) {
	eachKind(t, hasKeys, fixed(2, 9), func(r *rig) {
		r.execute(1)
		ctx := context.WithoutCancel(r.ctx(1))
		call := r.begin(func() error { return errorOf(r.Call(ctx, r.keyed(2, 1))) }).blocks()
		r.finish(1, 2)
		call.returns(nil)
	})
}

func TestATaskThatWaitsKeepsAKeyThatRunsOneAtATime(t *testing.T) {
	eachKind(t, hasKeys, fixed(2, 9), func(r *rig) {
		r.execute(1)
		r.running(1)
		r.beginKeyed(2, 1).returns(nil)
		get := r.getInside(1, r.submit(background, 3)).blocks()
		r.running(1, 3)
		r.finish(3)
		get.returns(nil)
		r.finish(1)
		r.running(2)
	})
}

func TestTheAwaitedTaskKeepsItsTurnWithinItsKey(t *testing.T) {
	eachWayToWait(t, and(hasKeys, waitsForRoom, not(merges)), fixed(1, 9), func(r *rig, wait submitAndWait) {
		r.execute(1)
		r.beginKeyed(2, 7).returns(nil)
		r.beginKeyed(3, 7).returns(nil)
		call := r.inside(1, func() error { return wait(background, r.keyed(4, 7)) })
		for id := 2; id <= 4; id++ {
			r.running(1, id)
			r.finish(id)
		}
		call.returns(nil)
	})
}

func TestTheAwaitedTaskWaitsForAPauseOfItsKey(t *testing.T) {
	eachKind(t, and(flowing, hasKeys), fixed(1, 9), func(r *rig) {
		r.execute(1)
		r.KeyPausing().PauseKey(2, sec)
		get := r.getInside(1, r.submit(background, 2)).blocks()
		r.running(1)
		time.Sleep(sec)
		r.running(1, 2)
		r.finish(2)
		get.returns(nil)
	})
}

func TestATaskThatWaitsDoesNotCountAmongTheSeveralOfItsKey(t *testing.T) {
	eachKind(t, runsKeysConcurrently, fixed(9, 9), func(r *rig) {
		r.configure(pools.WithKeyConcurrency(2))
		r.beginKeyed(1, 7).returns(nil)
		r.beginKeyed(2, 7).returns(nil)
		third := r.keep(r.Submit(background, r.keyed(3, 7)))
		r.beginKeyed(4, 7).returns(nil)
		r.running(1, 2)

		get := r.getInside(1, third).blocks()
		r.running(1, 2, 3)
		r.finish(3)
		get.returns(nil)
		r.running(1, 2)
	})
}

func TestARecursionWithinAKeyThatRunsSeveralFinishes(t *testing.T) {
	const depth = 6
	eachWayToWait(t, and(runsKeysConcurrently, waitsForRoom), fixed(1, 1), func(r *rig, wait submitAndWait) {
		r.configure(pools.WithKeyConcurrency(2))
		var runs int
		var deeper Task
		deeper = taskThat(7, func(context.Context) error {
			runs++
			if runs == depth {
				return nil
			}
			return wait(background, deeper)
		})
		r.begin(func() error { return wait(background, deeper) }).returns(nil)
		equal(r.t, "runs", runs, depth)
	})
}
