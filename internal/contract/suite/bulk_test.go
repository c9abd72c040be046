//go:build generated

package suite

import (
	"context"
	"errors"
	"iter"
	"slices"
	"testing"

	"github.com/poolgen/poolgen/runtime/pools"
)

func instants(n int) []Task {
	tasks := make([]Task, n)
	for i := range tasks {
		tasks[i] = instant(i)
	}
	return tasks
}

// failedIndexes returns the indexes of the joined TaskErrors in err.
func failedIndexes(r *rig, err error) []int {
	var joined interface{ Unwrap() []error }
	r.check(errors.As(err, &joined), "%v is not joined", err)
	var indexes []int
	for _, err := range joined.Unwrap() {
		failure, ok := errors.AsType[*pools.TaskError](err)
		r.check(ok, "%v is not a TaskError", err)
		indexes = append(indexes, failure.Index)
	}
	return indexes
}

func TestBulkCallsWaitForRoomWhateverThePolicy(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		tasks := instants(50)
		results, err := r.InvokeAll(bg, tasks)
		r.is(err, nil)
		same(r, "InvokeAll", results, idsOf(tasks))

		results = nil
		for item, err := range r.Map(bg, slices.Values(tasks), 20) {
			r.check(err == nil && item.Index == len(results) && item.Task.ID == item.Index, "got %v, %v", item, err)
			results = append(results, item.Result)
		}
		same(r, "Map", results, idsOf(tasks))

		group := r.Group(bg)
		for _, task := range tasks {
			group.Go(task)
		}
		r.is(group.Wait(), nil)
		s := r.stats()
		r.check(s.Completed == 150 && s.Rejected+s.Dropped+s.CallerRuns == 0, "got %+v", s)
	})
}

func TestBulkCallsReturnAtOnceOnEmptyInput(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		r.fill()
		results, err := r.InvokeAll(bg, nil)
		r.check(len(results) == 0 && err == nil, "InvokeAll returned %v, %v", results, err)
		_, err = r.InvokeAny(bg, nil)
		r.check(err != nil, "InvokeAny found a success among no tasks")
		for item, err := range r.Map(bg, slices.Values([]Task{}), 0) {
			r.t.Errorf("Map yielded %v, %v", item, err)
		}
		r.is(r.Group(bg).Wait(), nil)
		n, err := r.ExecuteBatch(bg, nil)
		r.check(n == 0 && err == nil, "ExecuteBatch returned %v, %v", n, err)
	})
}

func TestInvokeAllRunsEveryTaskDespiteFailures(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		var results []int
		call := r.begin(func() (err error) { results, err = r.InvokeAll(bg, r.tasks(1, 2, 3, 4)); return err })
		r.fail(2)
		r.explode(3)
		r.finish(4)
		call.blocks()
		r.finish(1)
		call.returns(errPlanned)
		same(r, "results", results, []int{10, 0, 0, 40})
		same(r, "failures", failedIndexes(r, call.err), []int{1, 2})
		r.panicked(r.reported(errPlanned)[0].Err)
	})
}

func TestInvokeAllWhoseContextEndsWaitsOnlyForRunningTasks(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		ctx, cancel := context.WithCancel(bg)
		call := r.begin(func() error { _, err := r.InvokeAll(ctx, r.tasks(1, 2, 3)); return err })
		cancel()
		call.blocks()
		r.finish(1)
		call.returns(context.Canceled)
		same(r, "failures", failedIndexes(r, call.err), []int{1, 2})
		same(r, "started", r.order(), []int{1})
	})
}

func TestInvokeAnyReturnsTheFirstSuccessAndCancelsTheRest(t *testing.T) {
	each(t, contextual, fixed(3, 1), func(r *rig) {
		var result int
		call := r.begin(func() (err error) { result, err = r.InvokeAny(bg, r.tasks(1, 2, 3, 4, 5, 6, 7)); return err })
		r.fail(1)
		call.blocks()
		r.finish(3)
		call.returns(nil)
		equal(r, "result", result, 30)
		r.running(2, 4)
		r.is(r.ctx(2).Err(), context.Canceled)
		r.fail(2)
		r.explode(4)
		r.running()
		r.panicked(r.reported(errPlanned)[0].Err)
	})
}

func TestInvokeAnyJoinsTheErrorsIfAllFail(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		call := r.begin(func() error { _, err := r.InvokeAny(bg, r.tasks(1, 2, 3)); return err })
		r.fail(1)
		r.fail(2)
		r.fail(3)
		call.returns(errPlanned)
		same(r, "failures", failedIndexes(r, call.err), []int{0, 1, 2})
	})
}

// endless yields the tasks 0, 1, 2 and so on, and counts them.
func (r *rig) endless(pulled *int) iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for *pulled++; yield(r.task(*pulled - 1)); *pulled++ {
		}
	}
}

func TestMapKeepsItsWindowAndYieldsInOrder(t *testing.T) {
	each(t, contextual, fixed(5, 9), func(r *rig) {
		var pulled int
		var errs []error
		call := r.begin(func() error {
			for _, err := range r.Map(bg, r.endless(&pulled), 3) {
				if errs = append(errs, err); len(errs) == 3 {
					break
				}
			}
			return nil
		})
		r.fail(1)
		r.running(0, 2)
		r.check(pulled == 3 && len(errs) == 0, "pulled %d and yielded %v", pulled, errs)
		r.finish(0)
		same(r, "yielded", errs, []error{nil, errPlanned})
		r.running(2, 3, 4)
		r.finish(2)
		call.blocks()
		r.is(r.ctx(3).Err(), context.Canceled)
		r.fail(3)
		r.fail(4)
		call.returns(nil)
		r.reported()
	})
}

func TestMapsDefaultWindowIsFourPerWorker(t *testing.T) {
	for workers, window := range map[int]int{2: 8, 300: 1024} {
		each(t, and(queues, policy(Block), not(stateful)), fixed(workers, 2000), func(r *rig) {
			var pulled int
			r.begin(func() error {
				for _, err := range r.Map(bg, r.endless(&pulled), 0) {
					return err
				}
				return nil
			})
			equal(r, "outstanding", pulled, window)
		})
	}
}

func TestAGroupsFirstFailureCancelsTheRest(t *testing.T) {
	each(t, contextual, fixed(2, 1), func(r *rig) {
		group := r.Group(bg)
		for id := 1; id <= 4; id++ {
			r.begin(func() error { group.Go(r.task(id)); return nil })
		}
		wait := r.begin(group.Wait)
		r.fail(1)
		r.is(r.ctx(2).Err(), context.Canceled)
		group.Go(r.task(5))
		wait.blocks()
		r.goexit(2)
		wait.returns(errPlanned)
		same(r, "started", slices.Sorted(slices.Values(r.order())), []int{1, 2})
	})
}

func TestAGroupOnAClosedPoolFails(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		r.is(r.Close(), nil)
		group := r.Group(bg)
		group.Go(r.task(1))
		r.is(group.Wait(), pools.ErrShutdown)
	})
}
