package poolimpl

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/pools"
)

var errNoTasks = errors.New("InvokeAny needs at least one task")

// failures joins the errors of settled tickets.
func failures[R any](tickets []ticket[R]) error {
	var errs []error
	for i, t := range tickets {
		if err := t.readErr(); err != nil {
			errs = append(errs, &pools.TaskError{Index: i, Err: err})
		}
	}
	return errors.Join(errs...)
}

// InvokeAll runs every task, and returns the results by index and the failures.
func (b Bulk[T, R]) InvokeAll(ctx context.Context, tasks []T) ([]R, error) {
	var call *bulkCall
	if b.base.batcher != nil {
		// The pool has to know which tasks are this call's, to send off their batches.
		call = &bulkCall{Context: ctx, life: &b.base.Life}
		ctx = call
	}
	tickets := make([]ticket[R], len(tasks))
	for i, task := range tasks {
		tickets[i] = b.submit(ctx, task, Awaited)
	}
	defer b.flush(call)()
	joinAll(ctx, tickets)

	results := make([]R, len(tasks))
	for i, t := range tickets {
		results[i] = t.Result
	}
	return results, failures(tickets)
}

// InvokeAny returns the first success and cancels the other tasks.
func (b Bulk[T, R]) InvokeAny(ctx context.Context, tasks []T) (R, error) {
	var none R
	if len(tasks) == 0 {
		return none, errNoTasks
	}
	var firstSuccess atomic.Pointer[promise]
	call := b.newCall(ctx)
	defer call.cancel(nil)
	call.listener = func(p *promise) {
		if p.err == nil && firstSuccess.CompareAndSwap(nil, p) {
			call.cancel(nil)
		}
	}

	var tickets []ticket[R]
	for _, task := range tasks {
		tickets = append(tickets, b.submit(call, task, Awaited))
		if call.Err() != nil {
			break
		}
	}
	defer b.flush(call)()
	for _, t := range tickets {
		if t.wait(call) != nil {
			break
		}
	}

	winner := firstSuccess.Load()
	cancelAll(tickets)
	for _, t := range tickets {
		if &t.promise == winner {
			t.join()
			return t.Result, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return none, call.withRetried(err)
	}
	return none, failures(tickets)
}
