package poolimpl

import (
	"context"
	"sync"
)

// Calls is a free list of Call values, so that a pool's Call method need not allocate. F is the pool's
// future, and R its result. Each pool has its own list, since a channel must not leave its synctest
// bubble.
type Calls[F, R any] struct{ spare sync.Pool }

// Call is the reusable state of one call of a pool's Call method.
type Call[F any] struct {
	// Future is used only by a pool whose futures hold no context. A handler could keep a context after
	// the future has been reused.
	Future F
	signal signal
}

// Get returns a Call that nobody else is using.
func (c *Calls[F, R]) Get() *Call[F] {
	if call, ok := c.spare.Get().(*Call[F]); ok {
		return call
	}
	return &Call[F]{signal: signal{done: make(chan struct{}, 1), reusable: true}}
}

// put recycles a Call whose future the pool no longer has. It must not be deferred: if a hook ends
// Await by a panic or runtime.Goexit, the next caller would find a stale signal in the channel.
func (c *Calls[F, R]) put(call *Call[F]) {
	var none F
	call.Future = none
	c.spare.Put(call)
}

// Await waits for a future that has no other reader, returns its outcome, and recycles call. If ctx ends
// first, it cancels the task through owner and goes on waiting. If the pool has refused the task,
// refusal is the error, and is returned at once.
func (c *Calls[F, R]) Await(ctx context.Context, call *Call[F], future *Future[R], owner Canceler, refusal error) (R, error) {
	if refusal != nil {
		c.put(call)
		var none R
		return none, refusal
	}
	cancelled := false
	mustWait := future.signal.CompareAndSwap(nil, &call.signal) // false if the future has already settled
	if mustWait {
		if ctx.Done() == nil {
			// The function Await would do the same, but after a sleep each extra return is a mispredicted branch.
			<-call.signal.done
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

// cancelAndJoin cancels the task of a call that waits with a reusable signal, and waits until it has settled.
func cancelAndJoin(p *Promise, reusable *signal, owner Canceler) {
	// The worker of an abandoned task waits for the future too, and a reusable signal wakes only one.
	// So the signal is taken out first. If that fails, the future has settled and there is nothing to cancel.
	if p.signal.CompareAndSwap(reusable, nil) {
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
