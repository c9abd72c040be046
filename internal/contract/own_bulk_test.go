//go:build withpools

package contract

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestInvokeAllFromInsideLendsItsPlaceToItsOwnTasksOneAtATime(t *testing.T) {
	eachKind(t, and(queues, lendsToAwaited), fixed(1, 1), func(r *rig) {
		r.fill()
		var results []int
		call := r.inside(1, func() (err error) {
			results, err = r.InvokeAll(background, r.tasks(3, 4, 5))
			return err
		})
		for id := 3; id <= 5; id++ {
			r.running(1, id)
			r.finish(id)
		}
		call.returns(nil)
		equalSlices(r.t, "results", results, []int{30, 40, 50})
		r.running(1)
	})
}

func TestABulkCallFromInsideAlsoUsesTheFreeWorkers(t *testing.T) {
	eachKind(t, all, fixed(3, 1), func(r *rig) {
		r.execute(1)
		call := r.inside(1, func() error { return errorOf(r.InvokeAll(background, r.tasks(2, 3, 4, 5))) })
		r.running(1, 2, 3, 4)
		r.finish(2, 3, 4, 5)
		call.returns(nil)
	})
}

func TestInvokeAnyFromInsideTriesItsTasksInTurnOnOneWorker(t *testing.T) {
	eachKind(t, all, fixed(1, 1), func(r *rig) {
		r.execute(1)
		var result int
		call := r.inside(1, func() (err error) {
			result, err = r.InvokeAny(background, r.tasks(2, 3, 4))
			return err
		})
		r.running(1, 2)
		r.fail(2)
		r.running(1, 3)
		r.finish(3)
		call.returns(nil)
		equal(r.t, "result", result, 30)
		r.finish(1)
		equalSlices(r.t, "tasks that ran", r.order(), []int{1, 2, 3})
	})
}

func TestAMappingFromInsideIsBoundedByItsWindow(t *testing.T) {
	const window = 3
	eachMapping(t, subjects(all), fixed(1, 1), func(r *rig, mapping func(context.Context, []Task, int) outcomes) {
		r.execute(1)
		ids := []int{2, 3, 4, 5, 6, 7, 8}
		var yielded []int
		loop := r.inside(1, func() error {
			for item, err := range mapping(background, r.tasks(ids...), window) {
				if err != nil {
					return err
				}
				yielded = append(yielded, item.Task.ID)
			}
			return nil
		})
		for i, id := range ids {
			r.running(1, id)
			equal(r.t, "Queued", r.stats().Queued, min(window, len(ids)-i)-1)
			r.finish(id)
		}
		loop.returns(nil)
		equalSlices(r.t, "yielded tasks", yielded, ids)
	})
}

func TestTheBodyOfALoopFromInsideHasItsPlaceBack(t *testing.T) {
	eachMapping(t, subjects(all), fixed(1, 1), func(r *rig, mapping func(context.Context, []Task, int) outcomes) {
		r.execute(1)
		loop := r.inside(1, func() error {
			for range mapping(background, r.tasks(2, 3), 2) {
				time.Sleep(sec)
			}
			return nil
		})
		r.finish(2)
		r.running(1)
		time.Sleep(sec)
		r.running(1, 3)
		r.finish(3)
		time.Sleep(sec)
		loop.returns(nil)
	})
}

func TestABulkCallFromInsideSendsOffItsHalfFilledBatch(t *testing.T) {
	eachKind(t, hasBatches, fixed(1, 9), func(r *rig) {
		r.execute(1)
		r.running(1)
		r.configure(pools.WithBatch(5, time.Hour))
		r.inside(1, func() error { return errorOf(r.InvokeAll(background, []Task{instant(2), instant(3)})) }).returns(nil)
	})
}

func TestGoFromInsideKeepsToTheLimitByLendingItsPlace(t *testing.T) {
	eachKind(t, all, fixed(1, 1), func(r *rig) {
		r.execute(1)
		group := r.Group(background)
		group.SetLimit(2)
		call := r.inside(1, func() error {
			for _, task := range r.tasks(2, 3, 4, 5) {
				group.Go(task)
			}
			return group.Wait()
		})
		for id := 2; id <= 5; id++ {
			r.running(1, id)
			equal(r.t, "Queued", r.stats().Queued, min(1, 5-id))
			r.finish(id)
		}
		call.returns(nil)
	})
}

// goInside has the running task id add another to a group.
func (r *rig) goInside(id int, group *pools.Group[Task], other int) *pending {
	r.t.Helper()
	return r.inside(id, func() error {
		group.Go(r.task(other))
		return nil
	})
}

func TestGoFromInsidePassesTheLimitOnlyIfNoTaskOfTheGroupCouldEndOtherwise(t *testing.T) {
	eachKind(t, all, fixed(2, 9), func(r *rig) {
		group := r.Group(background)
		group.SetLimit(2)
		group.Go(r.task(1))
		group.Go(r.task(2))
		first := r.goInside(1, group, 3).blocks()
		equal(r.t, "Accepted while a task could end", r.stats().Accepted, 2)

		r.goInside(2, group, 4).returns(nil)
		first.blocks()
		equal(r.t, "Accepted once none could", r.stats().Accepted, 3)
		r.finish(2, 4)
		first.returns(nil)
		r.finish(1, 3)
		r.begin(group.Wait).returns(nil)
	})
}

func TestTryGoFromInsideNeverPassesTheLimit(t *testing.T) {
	eachKind(t, all, fixed(2, 9), func(r *rig) {
		group := r.Group(background)
		group.SetLimit(1)
		group.Go(r.task(1))
		var taken bool
		r.inside(1, func() error {
			taken = group.TryGo(r.task(2))
			return nil
		}).returns(nil)
		equal(r.t, "TryGo", taken, false)
	})
}

func TestAWalkThatAddsToItsOwnGroupFinishesUnderAnyLimit(t *testing.T) {
	const nodes = 31
	eachKind(t, all, fixed(2, 1), func(r *rig) {
		for _, limit := range []int{1, 2, 5, -1} {
			group := r.Group(background)
			group.SetLimit(limit)
			visited := walkTree(group, nodes)
			r.begin(group.Wait).returns(nil)
			equal(r.t, "nodes visited", visited.Load(), nodes)
		}
	})
}

func TestAFailureInAGroupThatIsAwaitedFromInsideCancelsTheRest(t *testing.T) {
	eachKind(t, all, fixed(1, 1), func(r *rig) {
		r.execute(1)
		group := r.Group(background)
		r.goInside(1, group, 2).returns(nil)
		r.goInside(1, group, 3).returns(nil)
		wait := r.inside(1, group.Wait).blocks()
		r.fail(2)
		wait.returns(errPlanned)
		r.finish(1)
		equalSlices(r.t, "tasks that ran", r.order(), []int{1, 2})
	})
}

func TestAForkMayWaitForARootOfItsOwnPool(t *testing.T) {
	eachWayToWait(t, and(queue(variant.ForkJoin), waitsForRoom), fixed(1, 1), func(r *rig, wait submitAndWait) {
		fork := taskThat(1, func(context.Context) error { return wait(background, r.task(2)) })
		f := r.keep(r.Submit(background, Task{Split: func(s Scope) (int, error) { return s.Fork(fork)() }}))
		r.running(2)
		r.finish(2)
		r.outcome(f, 0, nil)
	})
}
