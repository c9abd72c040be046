//go:build withpools

package contract

import (
	"context"
	"errors"
	"iter"
	"slices"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/variant"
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
	check(r.t, errors.As(err, &joined), "%v is not joined", err)
	var indexes []int
	for _, err := range joined.Unwrap() {
		failure, ok := errors.AsType[*pools.TaskError](err)
		check(r.t, ok, "%v is not a TaskError", err)
		indexes = append(indexes, failure.Index)
	}
	return indexes
}

func TestBulkCallsWaitForRoomWhateverThePolicy(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		tasks := instants(50)
		results, err := r.InvokeAll(background, tasks)
		must(r.t, err)
		equalSlices(r.t, "InvokeAll", results, idsOf(tasks))

		results = nil
		for item, err := range r.Map(background, slices.Values(tasks), 20) {
			check(r.t, err == nil && item.Index == len(results) && item.Task.ID == item.Index, "got %v, %v", item, err)
			results = append(results, item.Result)
		}
		equalSlices(r.t, "Map", results, idsOf(tasks))

		group := r.Group(background)
		for _, task := range tasks {
			group.Go(task)
		}
		must(r.t, group.Wait())
		s := r.stats()
		check(r.t, s.Completed == 150 && s.Rejected+s.Dropped+s.CallerRuns == 0, "got %+v", s)
	})
}

func TestBulkCallsReturnAtOnceOnEmptyInput(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		r.fill()
		results, err := r.InvokeAll(background, nil)
		check(r.t, len(results) == 0 && err == nil, "InvokeAll returned %v, %v", results, err)
		_, err = r.InvokeAny(background, nil)
		check(r.t, err != nil, "InvokeAny found a success among no tasks")
		for item, err := range r.Map(background, slices.Values([]Task{}), 0) {
			r.t.Errorf("Map yielded %v, %v", item, err)
		}
		must(r.t, r.Group(background).Wait())
		n, err := r.ExecuteBatch(background, nil)
		check(r.t, n == 0 && err == nil, "ExecuteBatch returned %v, %v", n, err)
	})
}

func TestInvokeAllRunsEveryTaskDespiteFailures(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		var results []int
		call := r.begin(func() (err error) { results, err = r.InvokeAll(background, r.tasks(1, 2, 3, 4)); return err })
		r.fail(2)
		r.explode(3)
		r.finish(4)
		call.blocks()
		r.finish(1)
		call.returns(errPlanned)
		equalSlices(r.t, "results", results, []int{10, 0, 0, 40})
		equalSlices(r.t, "failures", failedIndexes(r, call.err), []int{1, 2})
		r.panicked(r.reported(errPlanned)[0].Err)
	})
}

func TestInvokeAllWhoseContextEndsWaitsOnlyForRunningTasks(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		ctx, cancel := context.WithCancel(background)
		call := r.begin(func() error { _, err := r.InvokeAll(ctx, r.tasks(1, 2, 3)); return err })
		cancel()
		call.blocks()
		r.finish(1)
		call.returns(context.Canceled)
		equalSlices(r.t, "failures", failedIndexes(r, call.err), []int{1, 2})
		equalSlices(r.t, "started", r.order(), []int{1})
	})
}

func TestInvokeAnyReturnsTheFirstSuccessAndCancelsTheRest(t *testing.T) {
	each(t, contextual, fixed(3, 1), func(r *rig) {
		var result int
		call := r.begin(func() (err error) { result, err = r.InvokeAny(background, r.tasks(1, 2, 3, 4, 5, 6, 7)); return err })
		r.fail(1)
		call.blocks()
		r.finish(3)
		call.returns(nil)
		equal(r.t, "result", result, 30)
		r.running(2, 4)
		wantError(r.t, r.ctx(2).Err(), context.Canceled)
		r.fail(2)
		r.explode(4)
		r.running()
		r.panicked(r.reported(errPlanned)[0].Err)
	})
}

func TestInvokeAnyJoinsTheErrorsIfAllFail(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		call := r.begin(func() error { _, err := r.InvokeAny(background, r.tasks(1, 2, 3)); return err })
		r.fail(1)
		r.fail(2)
		r.fail(3)
		call.returns(errPlanned)
		equalSlices(r.t, "failures", failedIndexes(r, call.err), []int{0, 1, 2})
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
			for _, err := range r.Map(background, r.endless(&pulled), 3) {
				if errs = append(errs, err); len(errs) == 3 {
					break
				}
			}
			return nil
		})
		r.fail(1)
		r.running(0, 2)
		check(r.t, pulled == 3 && len(errs) == 0, "pulled %d and yielded %v", pulled, errs)
		r.finish(0)
		equalSlices(r.t, "yielded", errs, []error{nil, errPlanned})
		r.running(2, 3, 4)
		r.finish(2)
		call.blocks()
		wantError(r.t, r.ctx(3).Err(), context.Canceled)
		r.fail(3)
		r.fail(4)
		call.returns(nil)
		r.reported()
	})
}

func TestMapsDefaultWindowIsFourPerWorker(t *testing.T) {
	for workers, window := range map[int]int{2: 8, 300: 1024} {
		each(t, and(queues, policy(variant.Block), not(stateful)), fixed(workers, 2000), func(r *rig) {
			var pulled int
			r.begin(func() error {
				for _, err := range r.Map(background, r.endless(&pulled), 0) {
					return err
				}
				return nil
			})
			equal(r.t, "outstanding", pulled, window)
		})
	}
}

func TestAGroupsFirstFailureCancelsTheRest(t *testing.T) {
	each(t, contextual, fixed(2, 1), func(r *rig) {
		group := r.Group(background)
		for id := 1; id <= 4; id++ {
			r.begin(func() error { group.Go(r.task(id)); return nil })
		}
		wait := r.begin(group.Wait)
		r.fail(1)
		wantError(r.t, r.ctx(2).Err(), context.Canceled)
		group.Go(r.task(5))
		wait.blocks()
		r.goexit(2)
		wait.returns(errPlanned)
		equalSlices(r.t, "started", slices.Sorted(slices.Values(r.order())), []int{1, 2})
	})
}

func TestAGroupOnAClosedPoolFails(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		must(r.t, r.Close())
		group := r.Group(background)
		group.Go(r.task(1))
		wantError(r.t, group.Wait(), pools.ErrShutdown)
	})
}
