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

func TestHandlerMayKeepItsBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBatchPool)
		var kept [][]Job
		r.onBatch = func(_ context.Context, batch []Job) ([]string, error) {
			kept = append(kept, batch)
			return namesOf(batch), nil
		}
		r.execute(jobs("a b c d")...)
		r.submit(job("e"))
		r.execute(jobs("f g")...)
		r.wantLost(0, 0)
		equal(t, "the number of batches", len(kept), 3)
		equal(t, "their tasks", fmt.Sprint(namesOf(slices.Concat(kept...))), "[a b c d e f g]")
	})
}

// failsFirstBatch makes the first call of the handler return err, and the others succeed.
func failsFirstBatch(err error) func(context.Context, []Job) ([]string, error) {
	return func(_ context.Context, batch []Job) ([]string, error) {
		failure := err
		err = nil
		return namesOf(batch), failure
	}
}

func TestWrappedBatchErrors(t *testing.T) {
	entries := pools.BatchErrors{nil, errFlaky, pools.RetryAfter(io.EOF, 5*sec)}
	for name, test := range map[string]struct {
		err    error
		starts string
		failed uint64
	}{
		"twice":         {fmt.Errorf("store: %w", fmt.Errorf("insert: %w", entries)), "a+b+c@0s b@1s c@5s", 0},
		"in Permanent":  {fmt.Errorf("store: %w", pools.Permanent(entries)), "a+b+c@0s", 2},
		"in RetryAfter": {pools.RetryAfter(entries, time.Minute), "a+b+c@0s b+c@1m0s", 0},
		"with another":  {fmt.Errorf("%w: %w", io.ErrClosedPipe, pools.BatchErrors{nil, errFlaky, nil}), "a+b+c@0s a+b+c@1s", 0},
	} {
		bubble(t, name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewBareBatchPool)
			r.onBatch = failsFirstBatch(test.err)
			r.execute(jobs("a b c")...)
			r.wantOrder(test.starts)
			r.wantLost(test.failed, 0)
		})
	}
	bubble(t, "by a pool that has obeyed their marks", func(t *testing.T) {
		r, inner := newFlowRig(t, flowpools.NewBareBatchPool), newFlowRig(t, flowpools.NewPlainPool)
		_, err := inner.pool.Call(background, job("x", returns(pools.Permanent(entries))))
		r.onBatch = failsFirstBatch(err)
		r.execute(jobs("a b c")...)
		r.wantOrder("a+b+c@0s b+c@1s")
	})
}

func TestBatchEndsWithItsLastSubmitter(t *testing.T) {
	bubble(t, "whether they leave by ctx or by Cancel", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBatchPool)
		byDeadline := r.submitUnder(within(t, sec), job("a", takes(day)))
		byContext, cancel := r.submitCancellable(job("b", takes(day)))
		byCancel := r.submit(job("c", takes(day)))
		r.until(2 * sec)
		equal(t, "Cancel", byCancel.Cancel(), false)
		equal(t, "a second Cancel", byCancel.Cancel(), false)
		r.wantStats("Active=3")
		cancel()
		r.wantStats("Active=0 Failed=3 Retried=0")
		r.wantOutcome(byDeadline, "", context.DeadlineExceeded)
		r.wantOutcome(byContext, "", context.Canceled)
		r.wantLost(0, 0)
	})
	bubble(t, "Execute never leaves", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBatchPool, pools.WithBatch(2, sec))
		f := r.submitUnder(within(t, sec), job("a", takes(time.Hour)))
		must(t, r.pool.Execute(within(t, sec), job("b")))
		r.wantIdleAt(time.Hour)
		r.wantOutcome(f, "a")
	})
	for name, call := range waitingJobCalls[*flowpools.BareBatchPool]() {
		bubble(t, name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewBareBatchPool)
			wantError(t, call(within(t, time.Minute), r.pool, job("a", takes(day))), context.DeadlineExceeded)
			r.wantIdleAt(time.Minute)
			r.wantLost(0, 0)
		})
	}
}

func TestBulkCallSendsOffOnlyItsOwnBatches(t *testing.T) {
	for name, call := range waitingJobCalls[*flowpools.KeyedBatchPool]() {
		if name == "Call" {
			continue
		}
		bubble(t, name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewKeyedBatchPool, workers(3))
			r.execute(jobs("a1 b1")...)
			time.AfterFunc(2*sec, func() { r.execute(job("c1")) })
			time.AfterFunc(2500*ms, func() { r.execute(job("c2")) })
			must(t, call(background, r.pool, job("b2", takes(time.Minute))))
			r.wantStarts("b1+b2@0s a1@1s c1+c2@3s")
		})
	}
}

func TestLogOfAFailedBatch(t *testing.T) {
	bubble(t, "has one line for each run that fails together", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBatchPool)
		r.onBatch = func(context.Context, []Job) ([]string, error) { return nil, errFlaky }
		r.execute(jobs("a b c")...)
		r.wantLost(3, 0, errFlaky)
		equal(t, "warnings", r.logged("level=WARN"), 2)
		equal(t, "errors", r.logged("level=ERROR"), 1)
		equal(t, "lines with the batch's size", r.logged("tasks=3"), 3)
	})
	bubble(t, "and one for a panic", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBatchPool)
		r.execute(jobs("a b c", calls(func() { panic("boom") }))...)
		r.wantLost(3, 0)
		equal(t, "errors", r.logged("level=ERROR"), 1)
	})
	bubble(t, "and one if a shutdown ends its RetryAfter", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBatchPool, unboundedAttempts)
		r.onBatch = func(context.Context, []Job) ([]string, error) { return nil, pools.RetryAfter(errFlaky, day) }
		r.execute(jobs("a b c d e f")...)
		r.wantStats("BackingOff=6")
		r.wantLost(6, 0, errFlaky)
		equal(t, "errors", r.logged("level=ERROR"), 2)
	})
	bubble(t, "has one for each task that fails by itself", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBatchPool, pools.WithRetry(1, 0, 0))
		r.execute(job("a", returns(errors.New("too long"))), job("b"), job("c", alwaysFails))
		r.wantLost(2, 0)
		equal(t, "errors", r.logged("level=ERROR"), 2)
	})
}
