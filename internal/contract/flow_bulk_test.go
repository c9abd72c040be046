//go:build withpools

package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestBulkCallsDoNotWaitForBatchesToFill(t *testing.T) {
	bubble(t, "InvokeAll", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		results, err := r.pool.InvokeAll(background, jobs("a b c d e"))
		must(t, err)
		equal(t, "results", fmt.Sprint(results), "[a b c d e]")
		r.execute(job("f"))
		r.wantOrder("a+b+c@0s d+e@0s f@1s")
	})
	bubble(t, "InvokeAny", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		result, err := r.pool.InvokeAny(background, []Job{job("a", returns(pools.Permanent(errFlaky))), job("b")})
		must(t, err)
		equal(t, "the result", result, "b")
		r.wantOrder("a+b@0s")
	})
	bubble(t, "Group, once it is waited for", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		group := r.pool.Group(background)
		group.Go(job("a"))
		r.until(500 * ms)
		group.Go(job("b"))
		must(t, group.Wait())
		r.wantOrder("a+b@500ms")
	})
	bubble(t, "Map, at a full window and at the end of its input", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		for item, err := range r.pool.Map(background, slices.Values(jobs("a b c d e")), 2) {
			must(t, err)
			equal(t, "the result", item.Result, item.Task.Name)
		}
		equal(t, "the end of Map", r.now(), 0)
		r.wantStats("Completed=5")
	})
	bubble(t, "Map keeps two batches for each worker outstanding", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, workers(2), pools.WithBatch(5, sec))
		r.pool.Pause()
		time.AfterFunc(sec, func() {
			equal(t, "queued", r.pool.Stats().Queued, 20)
			r.pool.Resume()
		})
		for _, err := range r.pool.Map(background, slices.Values(many("a", 100)), 0) {
			must(t, err)
		}
	})
	bubble(t, "Map fills its batches", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, workers(2), pools.WithBatch(5, time.Hour))
		for _, err := range r.pool.Map(background, slices.Values(many("a", 100, takes(ms))), 0) {
			must(t, err)
		}
		r.wantStats("Batches=20")
	})
}

func TestTooHeavyIsItsTasksErrorInABulkCall(t *testing.T) {
	tasks := []Job{job("a"), job("b", weighs(11)), job("c")}
	bubble(t, "InvokeAll", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, pools.WithWeightLimit(10))
		results, err := r.pool.InvokeAll(background, tasks)
		equal(t, "results", fmt.Sprint(results), "[a  c]")
		if failure, ok := errors.AsType[*pools.TaskError](err); !ok || failure.Index != 1 || !errors.Is(failure, pools.ErrTooHeavy) {
			t.Errorf("got %v, want task 1 to be too heavy", err)
		}
	})
	bubble(t, "InvokeAny", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithWeightLimit(10))
		result, err := r.pool.InvokeAny(background, tasks[1:])
		must(t, err)
		equal(t, "the result", result, "c")
		_, err = r.pool.InvokeAny(background, tasks[1:2])
		wantError(t, err, pools.ErrTooHeavy)
	})
	bubble(t, "Map", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithWeightLimit(10))
		var got []string
		for item, err := range r.pool.Map(background, slices.Values(tasks), 0) {
			got = append(got, fmt.Sprint(item.Index, item.Task.Name, errors.Is(err, pools.ErrTooHeavy)))
		}
		equal(t, "items", fmt.Sprint(got), "[0afalse 1btrue 2cfalse]")
	})
	bubble(t, "Group", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithWeightLimit(10))
		group := r.pool.Group(background)
		group.Go(tasks[1])
		wantError(t, group.Wait(), pools.ErrTooHeavy)
	})
	bubble(t, "ExecuteBatch", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithWeightLimit(10))
		n, err := r.pool.ExecuteBatch(background, tasks)
		equal(t, "admitted", n, 1)
		wantError(t, err, pools.ErrTooHeavy)
	})
}

func TestBulkCallsWithTasksThatBackOff(t *testing.T) {
	bubble(t, "a group's failure withdraws them", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		group := r.pool.Group(background)
		group.Go(job("a", returns(pools.RetryAfter(context.DeadlineExceeded, time.Hour))))
		group.Go(job("b", takes(sec), returns(pools.Permanent(errFlaky))))
		wantError(t, group.Wait(), errFlaky)
		equal(t, "the return of Wait", r.now(), sec)
		r.wantStats("Queued=0 Dropped=1")
	})
	bubble(t, "Map yields a stop for each of them, and then for itself", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		time.AfterFunc(500*ms, func() { r.pool.ShutdownNow() })
		var yielded []string
		for item, err := range r.pool.Map(background, slices.Values(jobs("a b", alwaysFails)), 0) {
			yielded = append(yielded, fmt.Sprint(item.Task.Name, ":", errors.Is(err, errFlaky)))
			wantError(t, err, pools.ErrShutdown)
		}
		equal(t, "the tasks, and whether each error has a failure", fmt.Sprint(yielded), "[a:true b:true :false]")
	})
}

func TestABulkCallDoesNotLookInsideTheLastFailureOfATaskThatIsCutOff(t *testing.T) {
	bubble(t, "Map", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool)
		time.AfterFunc(time.Millisecond, func() { r.pool.ShutdownNow() })
		var errs []error
		for _, err := range r.pool.Map(background, slices.Values(jobs("a b", returns(pools.ErrDiscarded))), 4) {
			errs = append(errs, err)
		}
		if len(errs) != 3 {
			t.Fatalf("got %v, want an error for each task and one for the stop", errs)
		}
		wantError(t, errs[0], pools.ErrShutdown, pools.ErrDiscarded)
		wantError(t, errs[1], pools.ErrShutdown, pools.ErrDiscarded)
		equal(t, "the last error", errs[2], pools.ErrShutdown)
	})
}
