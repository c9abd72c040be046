//go:build withpools

package contract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestWhenABatchStarts(t *testing.T) {
	bubble(t, "once it is full, with the next tasks in order", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.execute(jobs("a b")...)
		r.until(500 * ms)
		r.execute(jobs("c d")...)
		r.wantOrder("a+b+c@500ms d@1.5s")
		r.wantStats("Batches=2 Accepted=4 Completed=4")
	})
	bubble(t, "once the next task would overload it, but with at least one", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.execute(job("a", weighs(60)), job("b", weighs(50)), job("c", weighs(500)), job("d", weighs(1)))
		r.wantOrder("a@0s b@0s c@0s d@1s")
	})
	bubble(t, "with as much as batch.weight", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.execute(job("a", weighs(60)), job("b", weighs(40)), job("c", weighs(1)))
		r.wantOrder("a+b@0s c@1s")
	})
	bubble(t, "with tasks of one key", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool)
		r.execute(jobs("a1 b1 a2 b2 b3 b4")...)
		r.wantStarts("b1+b2+b3@0s a1+a2@1s b4@1s")
	})
	bubble(t, "it goes on filling while the workers are busy", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.execute(job("a", takes(5*sec)), job("b"), job("c"), job("d"))
		r.until(4 * sec)
		r.execute(job("e"))
		r.wantOrder("a+b+c@0s d+e@5s")
	})
	bubble(t, "the wait is that of the first task which is left", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		f := r.submit(job("a"))
		r.until(500 * ms)
		r.execute(job("b"))
		equal(t, "Cancel", f.Cancel(), true)
		r.wantOrder("b@1.5s")
	})
	bubble(t, "at once if its first is a retry", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool, pools.WithBatch(3, time.Minute))
		r.execute(job("a1"), job("a2", fails(1)), job("a3"), job("a4"))
		r.wantOrder("a1+a2+a3@0s a2+a4@1s")
	})
	bubble(t, "at once if the queue is at capacity", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, capacity(2))
		r.execute(jobs("a b")...)
		r.wantOrder("a+b@0s")
	})
	bubble(t, "at once if its key is at capacity", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool, pools.WithKeyCapacity(2))
		r.execute(jobs("b1 a1 a2")...)
		r.wantOrder("a1+a2@0s b1@1s")
	})
	bubble(t, "at once if a submitter is blocked", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, pools.WithWeightLimit(10))
		r.execute(jobs("a b", weighs(6))...)
		r.wantOrder("a@0s b@1s")
	})
	bubble(t, "at once while WaitIdle waits, and no longer", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.execute(job("a"))
		r.wantIdleAt(0)
		r.execute(job("b"))
		r.wantOrder("a@0s b@1s")
	})
	bubble(t, "not at once for Call", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		result, err := r.pool.Call(background, job("a"))
		must(t, err)
		equal(t, "the result", result, "a")
		r.wantOrder("a@1s")
	})
}

func TestFatesInABatch(t *testing.T) {
	bubble(t, "tasks are counted and given to hooks one by one", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.execute(jobs("a b c", takes(sec))...)
		r.wantStats("Max=1 Active=3")
		r.wantHook("before", "a b c")
		r.wantIdleAt(3 * sec)
		r.wantHook("after", "a b c")
	})
	bubble(t, "the handler may change its slice", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.onBatch = func(_ context.Context, batch []Job) ([]string, error) {
			defer clear(batch)
			return namesOf(batch), errFlaky
		}
		r.execute(jobs("a b c")...)
		r.until(day)
		r.wantHook("error", "a b c", errFlaky)
	})
	bubble(t, "an error fails it all, and its tasks back off together", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.onBatch = func(context.Context, []Job) ([]string, error) { return nil, errFlaky }
		r.execute(jobs("a b c")...)
		r.until(day)
		r.wantStats("Batches=3 Retried=6 Failed=3")
		equal(t, "different delays", len(slices.Compact(r.delays())), 2)
	})
	bubble(t, "BatchErrors gives each its own", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool)
		good, bad := r.submit(job("a1")), r.submit(job("a2", returns(pools.Permanent(errFlaky))))
		late := r.submit(job("a3", fails(1), returns(nil)))
		r.wantOutcome(good, "a1")
		r.wantOutcome(bad, "", errFlaky)
		r.wantOrder("a1+a2+a3@0s a3@1s")
		r.wantOutcome(late, "a3")
		r.wantStats("Completed=3 Failed=1 Retried=1")
	})
	bubble(t, "one that is joined with another error fails it all", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, pools.WithRetry(1, 0, 0))
		r.onBatch = func(_ context.Context, batch []Job) ([]string, error) {
			return namesOf(batch), errors.Join(pools.BatchErrors{nil, errFlaky, nil}, io.EOF)
		}
		r.execute(jobs("a b c")...)
		r.wantHook("error", "a b c", errFlaky, io.EOF)
	})
	bubble(t, "no results are needed if every task failed", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool)
		r.onBatch = func(context.Context, []Job) ([]string, error) {
			return nil, pools.BatchErrors{errFlaky, errFlaky, errFlaky}
		}
		r.execute(jobs("a1 a2 a3")...)
		r.wantHook("retry", "a1 a2 a3", errFlaky)
	})
	bubble(t, "Attempt is the highest, yet each task has its own attempts", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool, pools.WithBatch(3, 0))
		var attempts []int
		r.onBatch = func(ctx context.Context, _ []Job) ([]string, error) {
			attempts = append(attempts, pools.Attempt(ctx))
			return nil, errFlaky
		}
		r.execute(job("a1"))
		r.until(2 * sec)
		r.execute(job("a2"))
		r.wantOrder("a1@0s a1@1s a1+a2@3s a2@4s a2@6s")
		equal(t, "attempts", fmt.Sprint(attempts), "[1 2 3 2 3]")
	})
	bubble(t, "a task that is given up gets the batch's outcome, and no retry", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool)
		good := r.submit(job("a1", takes(sec)))
		bad, cancel := r.submitCancellable(job("a2", fails(1)))
		r.execute(job("a3", fails(1)))
		synctest.Wait()
		equal(t, "Cancel", good.Cancel(), false)
		cancel()
		r.wantPending(good)
		r.wantPending(bad)
		r.wantOrder("a1+a2+a3@0s a3@2s")
		r.wantOutcome(good, "a1")
		r.wantOutcome(bad, "", errFlaky)
	})
}

func TestBatchWithAWrongCountFailsForGood(t *testing.T) {
	for name, test := range map[string]struct {
		results []string
		err     error
		says    string
	}{
		"too few errors":           {make([]string, 3), pools.BatchErrors{nil, errFlaky}, "2 errors"},
		"too many errors":          {make([]string, 3), make(pools.BatchErrors, 4), "4 errors"},
		"a nil BatchErrors":        {make([]string, 3), pools.BatchErrors(nil), "0 errors"},
		"too many results":         {make([]string, 4), nil, "4 results"},
		"no results for a success": {nil, pools.BatchErrors{errFlaky, nil, errFlaky}, "0 results"},
	} {
		bubble(t, name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewBatchPool)
			r.onBatch = func(context.Context, []Job) ([]string, error) { return test.results, test.err }
			r.execute(jobs("a b c")...)
			r.wantStats("Failed=3 Retried=0")
			for _, call := range r.callsOf("error") {
				wantText(t, call.Err, test.says, "3 tasks")
			}
		})
	}
}

func TestContextOfABatch(t *testing.T) {
	bubble(t, "it has no submitter's values or deadline", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, pools.WithBatch(2, sec))
		r.onHook = func(ctx context.Context, call flowpools.Call) {
			equal(t, "the value in hooks."+call.Hook, valueOf(ctx), "")
		}
		ctx, cancel := context.WithTimeout(withValue("mine"), sec)
		defer cancel()
		value := "unset"
		f := r.submitUnder(ctx, job("a", takes(2*sec), notes(&value)))
		r.submitUnder(withValue("theirs"), job("b"))
		r.wantIdleAt(2 * sec)
		r.wantOutcome(f, "a")
		equal(t, "the handler's value", value, "")
	})
	bubble(t, "a timeout ends it, and is retried", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, pools.WithBatch(1, 0), pools.WithRetry(2, 0, 0))
		f := r.submit(job("a", takes(day)))
		r.wantOrder("a@0s a@1h0m0s")
		r.wantOutcome(f, "", context.DeadlineExceeded)
	})
	bubble(t, "a stop ends it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool)
		good, cut := r.submit(job("a1")), r.submit(job("a2", does(func(ctx context.Context) error {
			<-ctx.Done()
			return context.Cause(ctx)
		})))
		r.execute(job("a3"), job("a4"))
		equal(t, "handed back", fmt.Sprint(namesOf(r.pool.ShutdownNow())), "[a4]")
		r.wantOutcome(good, "a1")
		r.wantOutcome(cut, "", pools.ErrShutdown)
	})
}
