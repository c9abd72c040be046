package poolimpl

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Bulk runs the bulk calls on a pool.
type Bulk[T, R any] struct {
	base  *Base[T]
	admit Admit[T, R]
}

// Admit submits a task that ctx governs. After an error the future is of no use: it never settles.
type Admit[T, R any] func(ctx context.Context, task T, origin Origin, policy Policy) (*Future[R], Canceler, error)

// NewBulk returns the Bulk of a pool.
func NewBulk[T, R any](base *Base[T], admit Admit[T, R]) Bulk[T, R] {
	return Bulk[T, R]{base: base, admit: admit}
}

// batcher is a pool whose tasks may wait for more to fill their batch.
type batcher interface {
	batchSize() int
	// flushAll keeps every task from waiting for that, until stop is called.
	flushAll() (stop func())
	// flushCall does so for the tasks that call has submitted, or submits before stop is called.
	flushCall(call *bulkCall) (stop func())
}

// flush is for a bulk call that waits, and can submit no more meanwhile.
func (b Bulk[T, R]) flush(call *bulkCall) (stop func()) {
	if b.base.batcher == nil {
		return func() {}
	}
	return b.base.batcher.flushCall(call)
}

// ticket is a submitted task of a bulk call.
type ticket[R any] struct {
	*Future[R]
	owner Canceler // nil if the pool refused the task
}

// submit waits for room. If the pool refuses the task, the ticket has settled with that error.
func (b Bulk[T, R]) submit(ctx context.Context, task T, origin Origin) ticket[R] {
	future, owner, err := b.admit(ctx, task, origin, Block)
	if err != nil {
		future, owner = &Future[R]{}, nil
		future.Fail(err)
	}
	return ticket[R]{future, owner}
}

func (t ticket[R]) isRefused() bool { return t.owner == nil }

// cancelAll takes the queued tasks out of the pool, and cancels the running ones.
func cancelAll[R any](tickets []ticket[R]) {
	for _, t := range tickets {
		if !t.isSettled() {
			t.owner.Cancel()
		}
	}
}

// joinAll waits for every ticket. If ctx ends it cancels them, so that the queued
// ones need not wait for their turn to be dropped.
func joinAll[R any](ctx context.Context, tickets []ticket[R]) {
	for len(tickets) > 0 && tickets[0].wait(ctx) == nil {
		tickets = tickets[1:]
	}
	cancelAll(tickets)
	for _, t := range tickets {
		t.join()
	}
}

// bulkCall is the context that governs the tasks of one bulk call. It hears of each
// outcome before that task's worker takes another.
type bulkCall struct {
	context.Context
	cancel context.CancelCauseFunc // nil if the call never ends its tasks itself
	life   *Life

	listener func(*promise) // hears of each outcome, if it is set
	// cutOff says that a task has failed since the call or the pool told it to stop.
	cutOff atomic.Bool
	// retried is the latest failure for which one of its tasks was to run again.
	retried atomic.Pointer[error]

	unsent unsentTasks
}

func (b Bulk[T, R]) newCall(ctx context.Context) *bulkCall {
	ctx, cancel := context.WithCancelCause(ctx)
	return &bulkCall{Context: ctx, cancel: cancel, life: &b.base.Life}
}

// finished notes an outcome.
func (c *bulkCall) finished(p *promise, ran bool) {
	if _, err := splitLoss(p.err); err != nil && c.explains(err, ran) {
		c.cutOff.Store(true)
	}
	if c.listener != nil {
		c.listener(p)
	}
}

// explains reports whether the end of the call or a stop of the pool is behind a task's error. A
// task that ran may have chosen any error for that.
func (c *bulkCall) explains(err error, ran bool) bool {
	if ran {
		return c.Err() != nil || c.life.hasStopped()
	}
	return err != pools.ErrDiscarded //nolint:errorlint // any other may wrap the task's own last failure
}

// withRetried returns the error of a context that has ended the call, and wraps with it the latest
// failure of a task that was being retried, unless err has that already.
func (c *bulkCall) withRetried(err error) error {
	failure := c.retried.Load()
	if failure == nil || Is(err, *failure) {
		return err
	}
	return after(*failure, err)
}
