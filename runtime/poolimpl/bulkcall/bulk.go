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

// submission is a submitted task of a bulk call.
type submission[R any] struct {
	*poolimpl.Future[R]
	owner poolimpl.Canceler // nil if the pool refused the task
}

// submit waits for room. If the pool refuses the task, the ticket has settled with that error.
func (b Runner[T, R]) submit(ctx context.Context, task T, origin poolimpl.Origin) submission[R] {
	future, owner, err := b.admit(ctx, task, origin, poolimpl.Block)
	if err != nil {
		future, owner = &poolimpl.Future[R]{}, nil
		future.Fail(err)
	}
	return submission[R]{future, owner}
}

func (t submission[R]) isRefused() bool { return t.owner == nil }

// cancelAll takes the queued tasks out of the pool, and cancels the running ones.
func cancelAll[R any](submissions []submission[R]) {
	for _, t := range submissions {
		if !t.IsSettled() {
			t.owner.Cancel()
		}
	}
}

// joinAll waits for every ticket. If ctx ends it cancels them, so that the queued
// ones need not wait for their turn to be dropped.
func joinAll[R any](ctx context.Context, submissions []submission[R]) {
	for len(submissions) > 0 && submissions[0].Wait(ctx) == nil {
		submissions = submissions[1:]
	}
	cancelAll(submissions)
	for _, t := range submissions {
		t.Join()
	}
}

// bulkCall is the context that governs the tasks of one bulk call. It hears of each
// outcome before that task's worker takes another.
type bulkCall struct {
	poolimpl.BulkContext                         // what its tasks are submitted with
	cancel               context.CancelCauseFunc // nil if the call never ends its tasks itself
	pool                 *poolimpl.Lifecycle

	listener func(*poolimpl.Promise) // hears of each outcome, if it is set
	// interrupted says that a task has failed since the call or the pool told it to stop.
	interrupted atomic.Bool
	// lastRetried is the latest failure for which one of its tasks was to run again.
	lastRetried atomic.Pointer[error]
}

func (b Runner[T, R]) newCall(ctx context.Context) *bulkCall {
	ctx, cancel := context.WithCancelCause(ctx)
	call := b.newUncancellableCall(ctx)
	call.cancel = cancel
	return call
}

func (b Runner[T, R]) newUncancellableCall(ctx context.Context) *bulkCall {
	call := &bulkCall{pool: &b.base.Lifecycle}
	call.BulkContext = poolimpl.BulkContext{Context: ctx, Call: call}
	if batcher := b.base.Batcher(); batcher != nil {
		call.Flusher = batcher.NewFlusher()
	}
	return call
}

// TaskRetried implements poolimpl.BulkCall.
func (c *bulkCall) TaskRetried(failure error) { c.lastRetried.Store(&failure) }

// TaskFinished implements poolimpl.BulkCall.
func (c *bulkCall) TaskFinished(p *poolimpl.Promise, ran bool) {
	if _, err := p.PeekErr(); err != nil && c.isInterruption(err, ran) {
		c.interrupted.Store(true)
	}
	if c.listener != nil {
		c.listener(p)
	}
}

// isInterruption reports whether the end of the call or a stop of the pool is behind a task's error. A
// task that ran may have chosen any error for that.
func (c *bulkCall) isInterruption(err error, ran bool) bool {
	if ran {
		return c.Err() != nil || c.pool.HasStopped()
	}
	return err != pools.ErrDiscarded //nolint:errorlint // any other may wrap the task's own last failure
}

// withLastRetried returns the error of a context that has ended the call, and wraps with it the latest
// failure of a task that was being retried, unless err has that already.
func (c *bulkCall) withLastRetried(err error) error {
	failure := c.lastRetried.Load()
	if failure == nil || poolimpl.ErrorIs(err, *failure) {
		return err
	}
	return poolimpl.WithLastFailure(*failure, err)
}
