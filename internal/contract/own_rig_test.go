//go:build withpools

package contract

import (
	"context"
	"maps"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/poolgen/poolgen/internal/contract/variant"
)

// This file adds to rig_test.go what the tests of a task that uses its own pool share.

var waitsForRoom = policy(variant.Block)

func hasKeys(v Variant) bool    { return v.HasKeys() }
func hasBatches(v Variant) bool { return v.Batch }
func merges(v Variant) bool     { return v.Coalesce != "" }

// lendsToAwaited selects the pools in which only the awaited task may borrow a place.
func lendsToAwaited(v Variant) bool { return !v.HasKeys() && !v.Batch }

// eachKind is each, and includes the pools that batch or merge their tasks, or crash on a panic.
func eachKind(t *testing.T, selected filter, size size, test func(*rig)) {
	t.Helper()
	isLeftOut := func(s Subject) bool { return !selected(s.Variant) || s.NoError || s.IsForStress() }
	eachOf(t, slices.DeleteFunc(slices.Clone(variant.Subjects), isLeftOut), size, test)
}

// submitAndWait submits one task, and returns its error once it has ended.
type submitAndWait func(context.Context, Task) error

// eachWayToWait is eachKind for each of the waitingCalls, and for Submit followed by Get.
func eachWayToWait(t *testing.T, selected filter, size size, test func(*rig, submitAndWait)) {
	t.Helper()
	ways := maps.Clone(waitingCalls)
	ways["Get"] = submitAndGet
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			eachKind(t, selected, size, func(r *rig) {
				test(r, func(ctx context.Context, task Task) error { return way(ctx, r, task) })
			})
		})
	}
}

func submitAndGet(ctx context.Context, r *rig, task Task) error {
	f, err := r.Submit(ctx, task)
	if err != nil {
		return err
	}
	return errorOf(f.Get(ctx))
}

// sibling returns another pool of the same generated type. The test must end it.
func (r *rig) sibling(size size) *rig {
	i := slices.IndexFunc(variant.Subjects, func(s Subject) bool { return s.Variant == r.Variant })
	return newRig(r.t, variant.Subjects[i], size)
}

// inside has a running task make a call on its own goroutine, and returns once that has returned or
// blocked. After the call the task goes on running, until the test ends it.
func (r *rig) inside(id int, call func() error) *pending {
	r.t.Helper()
	check(r.t, slices.Contains(r.runningNow(), id), "task %d is not running", id)
	p := &pending{r: r, done: make(chan struct{})}
	gate := r.gate(id)
	gate <- func() (int, error) {
		p.err = call()
		close(p.done)
		select {
		case ending := <-gate:
			return ending()
		case <-r.ending:
			return 0, nil
		}
	}
	synctest.Wait()
	return p
}

// executeInside has the running task id submit others. Their ctx does not show where they come from.
func (r *rig) executeInside(id int, others ...int) *pending {
	r.t.Helper()
	return r.inside(id, func() error {
		for _, task := range r.tasks(others...) {
			if err := r.Execute(background, task); err != nil {
				return err
			}
		}
		return nil
	})
}

// getInside has the running task id wait for a future.
func (r *rig) getInside(id int, f Future) *pending {
	r.t.Helper()
	return r.inside(id, func() error { return errorOf(f.Get(background)) })
}

// taskThat returns a task whose key is its id, and whose body has no result.
func taskThat(id int, body func(context.Context) error) Task {
	return Task{ID: id, Key: id, Body: func(ctx context.Context) (int, error) { return 0, body(ctx) }}
}

// filledWith returns the ids of the tasks that fill submits, followed by more.
func (r *rig) filledWith(more ...int) []int {
	if queues(r.Variant) {
		return append([]int{1, 2}, more...)
	}
	return append([]int{1}, more...)
}

// wantBeyondLimit checks how many more tasks are queued than the queue has slots for.
func (r *rig) wantBeyondLimit(want int) {
	r.t.Helper()
	s := r.stats()
	equal(r.t, "tasks beyond the limit", s.Queued-s.QueueCapacity, want)
}
