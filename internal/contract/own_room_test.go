//go:build withpools

package contract

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestNoWayToSubmitFromInsideWaitsForRoom(t *testing.T) {
	for name, submit := range map[string]func(*rig, Task) error{
		"Execute":      func(r *rig, task Task) error { return r.Execute(background, task) },
		"Submit":       func(r *rig, task Task) error { return errorOf(r.Submit(background, task)) },
		"ExecuteBatch": func(r *rig, task Task) error { return errorOf(r.ExecuteBatch(background, []Task{task})) },
		"Go": func(r *rig, task Task) error {
			r.Group(background).Go(task)
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachKind(t, waitsForRoom, fixed(1, 1), func(r *rig) {
				r.fill()
				for _, task := range r.tasks(3, 4, 5) {
					r.inside(1, func() error { return submit(r, task) }).returns(nil)
				}
				r.wantBeyondLimit(3)
				r.running(1)

				ids := r.filledWith(3, 4, 5)
				r.finish(ids...)
				equalSlices(r.t, "order", r.order(), ids)
				equal(r.t, "Rejected", r.stats().Rejected, 0)
			})
		})
	}
}

func TestADelayedTaskFromInsideDoesNotWaitForRoom(t *testing.T) {
	eachKind(t, and(scheduled, waitsForRoom), fixed(1, 1), func(r *rig) {
		r.fill()
		r.inside(1, func() error { return errorOf(r.Schedule(background, r.task(3), sec)) }).returns(nil)
		r.wantBeyondLimit(1)
		r.finish(1, 2)
		r.running()
		time.Sleep(sec)
		r.running(3)
	})
}

func TestOutsidersWaitUntilThePoolIsBelowItsLimitAgain(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(1, 1), func(r *rig) {
		r.fill()
		outsider := r.beginExecute(5).blocks()
		r.executeInside(1, 3, 4).returns(nil)
		for _, id := range r.filledWith(3, 4)[:3] {
			outsider.blocks()
			wantError(r.t, r.TryExecute(background, r.task(6)), pools.ErrRejected)
			r.finish(id)
		}
		outsider.returns(nil)
	})
}

func TestAWalkKeepsEveryWorkerBusy(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(3, 1), func(r *rig) {
		r.execute(1)
		r.executeInside(1, 2, 3, 4, 5, 6, 7).returns(nil)
		r.running(1, 2, 3)
		r.executeInside(2, 8, 9).returns(nil)
		r.finish(1, 2, 3)
		r.running(4, 5, 6)
		r.finish(4, 5, 6)
		r.running(7, 8, 9)
	})
}

func TestACallFromInsideDoesNotWaitForItsKeysCapacity(t *testing.T) {
	eachKind(t, and(flowing, hasKeys, waitsForRoom, not(merges)), fixed(1, 9), func(r *rig) {
		r.configure(pools.WithKeyCapacity(1))
		r.execute(1)
		r.beginKeyed(2, 7).returns(nil)
		outsider := r.beginKeyed(4, 7).blocks()
		r.inside(1, func() error { return r.Execute(background, r.keyed(3, 7)) }).returns(nil)
		r.finish(1)
		outsider.blocks()
		r.finish(2)
		outsider.returns(nil)
		r.finish(3, 4)
		equalSlices(r.t, "order", r.order(), []int{1, 2, 3, 4})
	})
}

func TestACallFromInsideDoesNotWaitForWeight(t *testing.T) {
	eachKind(t, and(Variant.HasWeight, waitsForRoom), fixed(1, 9), func(r *rig) {
		r.configure(pools.WithWeightLimit(5))
		executeHeavy := func(id int) error {
			task := r.task(id)
			task.Weight = 4
			return r.Execute(background, task)
		}
		must(r.t, executeHeavy(1))
		outsider := r.begin(func() error { return executeHeavy(3) }).blocks()
		r.inside(1, func() error { return executeHeavy(2) }).returns(nil)
		equal(r.t, "Weight", r.stats().Weight, 8)
		r.finish(1)
		outsider.blocks()
		r.finish(2)
		outsider.returns(nil)
	})
}

func TestTheTryCallsAreRefusedInsideAFullPoolToo(t *testing.T) {
	eachKind(t, all, fixed(1, 1), func(r *rig) {
		r.fill()
		r.inside(1, func() error { return r.TryExecute(background, r.task(3)) }).returns(pools.ErrRejected)
		r.inside(1, func() error { return errorOf(r.TrySubmit(background, r.task(3))) }).returns(pools.ErrRejected)
		wantError(r.t, r.TryExecute(r.ctx(1), r.task(3)), pools.ErrRejected)
		r.wantBeyondLimit(0)
	})
}

func TestThePoliciesThatNeverWaitTreatACallFromInsideAsAnyOther(t *testing.T) {
	for chosen, want := range map[variant.Policy]error{
		variant.Abort: pools.ErrRejected, variant.Discard: nil, variant.DiscardOldest: nil, variant.Custom: errPlanned,
	} {
		t.Run(string(chosen), func(t *testing.T) {
			eachKind(t, policy(chosen), fixed(1, 1), func(r *rig) {
				r.on("reject", refusing)
				r.fill()
				r.executeInside(1, 3).returns(want)
				r.wantBeyondLimit(0)

				ran := r.filledWith()
				if chosen == variant.DiscardOldest {
					ran = []int{1, 3}
				}
				r.finish(1, 2, 3)
				equalSlices(r.t, "tasks that ran", r.order(), ran)
			})
		})
	}
}

func TestAHookOnAWorkerIsInside(t *testing.T) {
	eachKind(t, and(allHooks, waitsForRoom), fixed(1, 1), func(r *rig) {
		r.on("after", func(e Event) error {
			if e.ID == 1 {
				return r.Execute(background, r.task(3))
			}
			return nil
		})
		r.fill()
		r.finish(r.filledWith()...)
		r.running(3)
	})
}

func TestAWorkerIsStillInsideAfterGoexit(t *testing.T) {
	each(t, waitsForRoom, fixed(1, 1), func(r *rig) {
		r.submit(background, 9)
		r.goexit(9)
		r.fill()
		r.executeInside(1, 3).returns(nil)
	})
}

func TestTheArrayQueueGivesBackTheMemoryThatItsOwnTasksTook(t *testing.T) {
	const burst, mostKept = 20_000, 200 << 10 // The slots for the burst take more than 1 MB.
	eachKind(t, and(queue(variant.Array), waitsForRoom, not(flowing), not(allHooks)), fixed(1, 4), func(r *rig) {
		runtime.GC() // since what earlier tests left in a sync.Pool outlasts one collection
		before := liveHeap()
		task := instant(2)
		must(r.t, r.Execute(background, taskThat(1, func(context.Context) error {
			for range burst {
				if err := r.Execute(background, task); err != nil {
					return err
				}
			}
			return nil
		})))
		equal(r.t, "Completed", r.stats().Completed, 1+burst)
		kept := r.keptSince(before)
		check(r.t, kept < mostKept, "%d bytes are kept", kept)
		equal(r.t, "QueueCapacity", r.stats().QueueCapacity, 4)
	})
}
