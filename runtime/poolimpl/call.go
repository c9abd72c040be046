package poolimpl

import (
	"context"
	"sync"
)

// Calls lends a pool's callers what they wait with. It belongs to one pool, since a
// channel must not leave its synctest bubble. F is the pool's future, and R its result.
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
	return &Call[F]{signal: signal{make(chan struct{}, 1), true}}
}

// Await returns refusal or, if that is nil, the outcome of a future that nobody else has, and
// ends the loan. If ctx ends first, it cancels the task through owner and goes on waiting.
func (c *Calls[F, R]) Await(ctx context.Context, call *Call[F], future *Future[R], owner Canceler, refusal error) (R, error) {
	shell := false // the queue still points to the future
	switch {
	case refusal != nil, !future.signal.CompareAndSwap(nil, &call.signal):
	case ctx.Done() == nil:
		<-call.signal.done
	case await(ctx, call.signal.done) != nil:
		shell = owner.Cancel()
		<-call.signal.done
	}
	result, err := future.Result, future.err
	if refusal != nil {
		err = refusal
	}
	// Not deferred: if a hook unwinds Cancel, the signal is left in the channel for the next caller to take.
	if !shell {
		var none F
		call.Future = none
		c.spare.Put(call)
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
