package poolimpl

import (
	"context"
	"errors"

	"github.com/poolgen/poolgen/runtime/pools"
)

var errNoTasks = errors.New("InvokeAny needs at least one task")

// refused stands for a task that the pool did not admit.
func refused[R any](err error) ticket[R] {
	t := ticket[R]{Future: &Future[R]{}}
	t.Fail(err)
	return t
}

// failures joins the errors of settled tickets.
func failures[R any](tickets []ticket[R]) error {
	var errs []error
	for i, t := range tickets {
		if t.err != nil {
			errs = append(errs, &pools.TaskError{Index: i, Err: t.err})
		}
	}
	return errors.Join(errs...)
}

// InvokeAll runs every task, and returns the results by index and the failures.
func (b Bulk[T, R]) InvokeAll(ctx context.Context, tasks []T) ([]R, error) {
	tickets := make([]ticket[R], len(tasks))
	for i, task := range tasks {
		var err error
		if tickets[i], err = b.submit(ctx, task); err != nil {
			tickets[i] = refused[R](err)
		}
	}
	defer b.flush()()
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
	batch := b.newBatch(ctx, func(err error) bool { return err == nil })
	defer batch.cancel(nil)

	var tickets []ticket[R]
	for _, task := range tasks {
		t, err := b.submit(batch, task)
		if err != nil {
			t = refused[R](err)
		}
		if tickets = append(tickets, t); batch.Err() != nil {
			break
		}
	}
	defer b.flush()()
	for _, t := range tickets {
		if t.wait(batch) != nil {
			break
		}
	}

	winner := batch.decider.Load()
	cancelAll(tickets)
	for _, t := range tickets {
		if &t.promise == winner {
			t.join()
			return t.Result, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return none, err
	}
	return none, failures(tickets)
}
