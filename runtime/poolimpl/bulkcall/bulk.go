package bulkcall

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Runner runs the bulk calls on a pool.
type Runner[T, R any] struct {
	base  *poolimpl.Base[T]
	admit Admit[T, R]
}

// Admit submits a task that ctx governs. After an error the future is of no use: it never settles.
type Admit[T, R any] func(ctx context.Context, task T, origin poolimpl.Origin, policy poolimpl.Policy) (*poolimpl.Future[R], poolimpl.Canceler, error)

// NewRunner returns the Runner of a pool.
func NewRunner[T, R any](base *poolimpl.Base[T], admit Admit[T, R]) Runner[T, R] {
	return Runner[T, R]{base: base, admit: admit}
}

// flush is for a bulk call that waits, and can submit no more meanwhile.
func (b Runner[T, R]) flush(call *bulkCall) (stop func()) {
	if b.base.Batcher() == nil {
		return func() {}
	}
	return call.Flusher.Flush()
}

// ticket is a submitted task of a bulk call.
type ticket[R any] struct {
	*poolimpl.Future[R]
	owner poolimpl.Canceler // nil if the pool refused the task
}

// submit waits for room. If the pool refuses the task, the ticket has settled with that error.
func (b Runner[T, R]) submit(ctx context.Context, task T, origin poolimpl.Origin) ticket[R] {
	future, owner, err := b.admit(ctx, task, origin, poolimpl.Block)
	if err != nil {
		future, owner = &poolimpl.Future[R]{}, nil
		future.Fail(err)
	}
	return ticket[R]{future, owner}
}

func (t ticket[R]) isRefused() bool { return t.owner == nil }

// cancelAll takes the queued tasks out of the pool, and cancels the running ones.
func cancelAll[R any](tickets []ticket[R]) {
	for _, t := range tickets {
		if !t.IsSettled() {
			t.owner.Cancel()
		}
	}
}

// joinAll waits for every ticket. If ctx ends it cancels them, so that the queued
// ones need not wait for their turn to be dropped.
func joinAll[R any](ctx context.Context, tickets []ticket[R]) {
	for len(tickets) > 0 && tickets[0].Wait(ctx) == nil {
		tickets = tickets[1:]
	}
	cancelAll(tickets)
	for _, t := range tickets {
		t.Join()
	}
}

// bulkCall is the context that governs the tasks of one bulk call. It hears of each
// outcome before that task's worker takes another.
type bulkCall struct {
	poolimpl.BulkContext                         // what its tasks are submitted with
	cancel               context.CancelCauseFunc // nil if the call never ends its tasks itself
	life                 *poolimpl.Lifecycle

	listener func(*poolimpl.Promise) // hears of each outcome, if it is set
	// cutOff says that a task has failed since the call or the pool told it to stop.
	cutOff atomic.Bool
	// retried is the latest failure for which one of its tasks was to run again.
	retried atomic.Pointer[error]
}

func (b Runner[T, R]) newCall(ctx context.Context) *bulkCall {
	ctx, cancel := context.WithCancelCause(ctx)
	call := b.newUncancellableCall(ctx)
	call.cancel = cancel
	return call
}

func (b Runner[T, R]) newUncancellableCall(ctx context.Context) *bulkCall {
	call := &bulkCall{life: &b.base.Lifecycle}
	call.BulkContext = poolimpl.BulkContext{Context: ctx, Call: call}
	if batcher := b.base.Batcher(); batcher != nil {
		call.Flusher = batcher.NewFlusher()
	}
	return call
}

// TaskRetried implements poolimpl.BulkCall.
func (c *bulkCall) TaskRetried(failure error) { c.retried.Store(&failure) }

// TaskFinished implements poolimpl.BulkCall.
func (c *bulkCall) TaskFinished(p *poolimpl.Promise, ran bool) {
	if _, err := p.PeekErr(); err != nil && c.explains(err, ran) {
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
		return c.Err() != nil || c.life.HasStopped()
	}
	return err != pools.ErrDiscarded //nolint:errorlint // any other may wrap the task's own last failure
}

// withRetried returns the error of a context that has ended the call, and wraps with it the latest
// failure of a task that was being retried, unless err has that already.
func (c *bulkCall) withRetried(err error) error {
	failure := c.retried.Load()
	if failure == nil || poolimpl.ErrorIs(err, *failure) {
		return err
	}
	return poolimpl.WithLastFailure(*failure, err)
}
