package bulkcall

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// bulkCall is the context that governs the tasks of one bulk call. It hears of each
// outcome before that task's worker takes another.
type bulkCall struct {
	poolimpl.BulkContext                         // what its tasks are submitted with
	cancel               context.CancelCauseFunc // nil if the call never ends its tasks itself
	pool                 *poolimpl.Lifecycle

	listener func(*poolimpl.Promise) // hears of each outcome, if it is set
	// interrupted says that the end of the call's context or a shutdown has cost the call a task, or the
	// rest of its input. The call then takes no more input.
	interrupted atomic.Bool
	// lastRetried is the latest failure for which one of its tasks was to run again.
	lastRetried atomic.Pointer[error]
}

// newCall returns a call that can cancel its own tasks. The caller must cancel it in the end.
func (r Runner[T, R]) newCall(ctx context.Context) *bulkCall {
	ctx, cancel := context.WithCancelCause(ctx)
	call := r.newUncancellableCall(ctx)
	call.cancel = cancel
	return call
}

// newUncancellableCall returns a call whose tasks only ctx can cancel.
func (r Runner[T, R]) newUncancellableCall(ctx context.Context) *bulkCall {
	call := &bulkCall{pool: &r.base.Lifecycle}
	call.BulkContext = poolimpl.BulkContext{Context: ctx, Call: call}
	if batcher := r.base.Batcher(); batcher != nil {
		call.Flusher = batcher.NewFlusher()
	}
	return call
}

// TaskRetried implements poolimpl.BulkCall.
func (c *bulkCall) TaskRetried(failure error) { c.lastRetried.Store(&failure) }

// TaskFinished implements poolimpl.BulkCall.
func (c *bulkCall) TaskFinished(p *poolimpl.Promise, ran bool) {
	_, err := p.PeekErr()
	if err != nil && c.isInterruption(err, ran) {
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
	reason := poolimpl.WithoutLastFailure(err)
	return reason != pools.ErrDiscarded && reason != pools.ErrDeadlock && reason != pools.ErrExpired //nolint:errorlint // nothing else wraps them
}

// withLastRetried adds to err, which is from the context that ended the call, the latest failure of a
// task that was being retried. Without it the caller would not learn why the call took so long.
func (c *bulkCall) withLastRetried(err error) error {
	failure := c.lastRetried.Load()
	if failure == nil || poolimpl.ErrorIs(err, *failure) {
		return err
	}
	return poolimpl.WithLastFailure(*failure, err)
}
