package poolimpl

import (
	"context"
	"sync"
)

// Calls lends a pool's callers what they wait with. F is the pool's future, and R its result. It
// belongs to one pool, since a channel must not leave its synctest bubble.
type Calls[F, R any] struct{ spare sync.Pool }

// Call is one caller's loan.
type Call[F any] struct {
	// Future is there for a pool whose futures hold no context, which a handler could keep.
	Future F
	signal signal
}

// Get returns a loan.
func (c *Calls[F, R]) Get() *Call[F] {
	if call, ok := c.spare.Get().(*Call[F]); ok {
		return call
	}
	return &Call[F]{signal: signal{done: make(chan struct{}, 1), lent: true}}
}

// put ends a loan whose future is no longer in the pool. It must not be deferred: if a
// hook unwinds Await, the signal is left in the channel for the next caller to take.
func (c *Calls[F, R]) put(call *Call[F]) {
	var none F
	call.Future = none
	c.spare.Put(call)
}

// Await returns refusal or, if that is nil, the outcome of a future that nobody else has, and
// ends the loan. If ctx ends first, it cancels the task through owner and goes on waiting.
func (c *Calls[F, R]) Await(ctx context.Context, call *Call[F], future *Future[R], owner Canceler, refusal error) (R, error) {
	if refusal != nil {
		c.put(call)
		var none R
		return none, refusal
	}
	cancelled := false
	if future.signal.CompareAndSwap(nil, &call.signal) {
		if ctx.Done() == nil {
			<-call.signal.done // here, since every return that follows a sleep is mispredicted
		} else if Await(ctx, call.signal.done) != nil {
			cancelled = true
			cancelAndJoin(&future.Promise, &call.signal, owner)
		}
	}
	result, err := future.Result, future.err
	// The pool may still look at the future of a task that was cancelled before it ran.
	if !cancelled && future.Phase != Abandoned {
		c.put(call)
	}
	return result, err
}

// cancelAndJoin cancels the task of a call that waits with a lent signal, and waits until it has settled.
func cancelAndJoin(p *Promise, lent *signal, owner Canceler) {
	// The worker of an abandoned task waits for the future too, and a lent signal wakes only one.
	if p.signal.CompareAndSwap(lent, nil) {
		owner.Cancel()
	}
	p.Join()
}

// FutureOrError returns future, or nil if there is an error.
func FutureOrError[F any](future *F, err error) (*F, error) {
	if err != nil {
		return nil, err
	}
	return future, nil
}
