package poolimpl

import (
	"context"
	"sync"
)

// Calls lends a pool's callers what they wait with. It belongs to one pool, since a
// channel must not leave its synctest bubble.
type Calls[F any] struct{ spare sync.Pool }

// Call is one caller's loan.
type Call[F any] struct {
	// Future is there for a pool whose futures hold no context, which a handler could keep.
	Future F
	Waiter
}

// Waiter waits for a future that nobody else has.
type Waiter struct{ signal signal }

// Get returns a loan.
func (c *Calls[F]) Get() *Call[F] {
	if call, ok := c.spare.Get().(*Call[F]); ok {
		return call
	}
	return &Call[F]{Waiter: Waiter{signal{make(chan struct{}, 1), true}}}
}

// Put ends a loan whose future is no longer in the pool. It must not be deferred: if a
// hook unwinds Await, the signal is left in the channel for the next caller to take.
func (c *Calls[F]) Put(call *Call[F]) {
	var none F
	call.Future = none
	c.spare.Put(call)
}

// Await returns once the future has settled. If ctx ends first, it cancels the task
// through owner and goes on waiting; it reports whether that left a shell in the queue.
func (p *promise) Await(ctx context.Context, owner Canceler, w *Waiter) (withdrawn bool) {
	switch {
	case !p.signal.CompareAndSwap(nil, &w.signal):
	case ctx.Done() == nil:
		<-w.signal.done
	case await(ctx, w.signal.done) != nil:
		withdrawn = owner.Cancel()
		<-w.signal.done
	}
	return withdrawn
}

// Callers is Calls for a pool whose result is R. The pools of the first release use Calls itself.
type Callers[F, R any] struct{ Calls[F] }

// Await returns refusal or, if that is nil, the outcome of a future that nobody else has, and
// ends the loan. If ctx ends first, it cancels the task through owner and goes on waiting.
func (c *Callers[F, R]) Await(ctx context.Context, call *Call[F], future *Future[R], owner Canceler, refusal error) (R, error) {
	if refusal != nil {
		c.Put(call)
		var none R
		return none, refusal
	}
	withdrawn := false
	if ctx.Done() != nil {
		withdrawn = future.Await(ctx, owner, &call.Waiter)
	} else if future.signal.CompareAndSwap(nil, &call.signal) {
		<-call.signal.done // here, since every return that follows a sleep is mispredicted
	}
	result, err := future.Result, future.err
	if !withdrawn {
		c.Put(call)
	}
	return result, err
}

// Admitted returns future, or nil if there is an error.
func Admitted[F any](future *F, err error) (*F, error) {
	if err != nil {
		return nil, err
	}
	return future, nil
}
