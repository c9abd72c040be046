package bulkcall

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

var errNoTasks = errors.New("InvokeAny needs at least one task")

// joinFailures joins the errors of tasks that have settled, each with its index.
func joinFailures[R any](submissions []submission[R]) error {
	var errs []error
	for i, t := range submissions {
		if err := t.ReadErr(); err != nil {
			errs = append(errs, &pools.TaskError{Index: i, Err: err})
		}
	}
	return errors.Join(errs...)
}

// InvokeAll runs every task, and returns the results by index and the failures.
func (r Runner[T, R]) InvokeAll(ctx context.Context, tasks []T) ([]R, error) {
	var call *bulkCall
	if r.base.Batcher() != nil || r.base.Spec().Retries() {
		// The pool has to know which tasks are this call's: to send off their batches, or to run one
		// in the caller's place while another backs off.
		call = r.newUncancellableCall(ctx)
		ctx = &call.BulkContext
	}
	submissions := make([]submission[R], len(tasks))
	for i, task := range tasks {
		submissions[i] = r.submit(ctx, task, poolimpl.Awaited)
	}
	stopFlushing := r.flush(call)
	defer stopFlushing()
	caller := r.base.NewCaller()
	joinAll(ctx, &caller, submissions)

	results := make([]R, len(tasks))
	for i, t := range submissions {
		results[i] = t.Result
	}
	return results, joinFailures(submissions)
}

// InvokeAny returns the first success and cancels the other tasks.
func (r Runner[T, R]) InvokeAny(ctx context.Context, tasks []T) (R, error) {
	var none R
	if len(tasks) == 0 {
		return none, errNoTasks
	}
	var firstSuccess atomic.Pointer[poolimpl.Promise]
	call := r.newCall(ctx)
	defer call.cancel(nil)
	call.listener = func(p *poolimpl.Promise) {
		if p.HasFailed() {
			return
		}
		if firstSuccess.CompareAndSwap(nil, p) {
			call.cancel(nil)
		}
	}

	var submissions []submission[R]
	for _, task := range tasks {
		submissions = append(submissions, r.submit(&call.BulkContext, task, poolimpl.Awaited))
		if call.Err() != nil {
			break
		}
	}
	stopFlushing := r.flush(call)
	defer stopFlushing()
	// The first success ends the call, and so this wait.
	caller := r.base.NewCaller()
	for _, t := range submissions {
		if caller.Wait(call, t.awaited()) != nil {
			break
		}
	}

	winner := firstSuccess.Load()
	cancelAll(submissions)
	for _, t := range submissions {
		if &t.Promise == winner {
			t.Join()
			return t.Result, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return none, call.withLastRetried(err)
	}
	return none, joinFailures(submissions)
}
