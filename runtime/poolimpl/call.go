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
	wait   unidentifiedWait // wakes the call through signal
}

// Get returns a Call that nobody else is using.
func (c *Calls[F, R]) Get() *Call[F] {
	if call, ok := c.spare.Get().(*Call[F]); ok {
		return call
	}
	// The channel has room for the future's token, and for that of wait.
	call := &Call[F]{signal: signal{done: make(chan struct{}, 2), reusable: true}}
	call.wait.wake = func() { call.signal.done <- struct{}{} }
	return call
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
func (c *Calls[F, R]) Await(ctx context.Context, pool *Lifecycle, call *Call[F], future *Future[R], owner Canceler, refusal error) (R, error) {
	if refusal != nil {
		c.put(call)
		var none R
		return none, refusal
	}
	caller := pool.NewCaller()
	hasSettled := !future.signal.CompareAndSwap(nil, &call.signal)
	switch {
	case hasSettled:
	case pool.hasOnlyOneTask():
		// A caller from inside would count as one task and its submission as a second, so no place needs
		// lending. Await is written out for speed, since after a sleep each extra return is mispredicted.
		if ctx.Done() == nil {
			<-call.signal.done
			hasSettled = true
		} else {
			hasSettled = Await(ctx, call.signal.done) == nil
		}
	case pool.expectsOutsider(ctx):
		call.wait.begin(pool)
		hasSettled = Await(ctx, call.signal.done) == nil
		if woken := call.wait.end(); woken {
			hasSettled = false // The token may not have been the future's.
		}
	case !caller.IsInside():
		hasSettled = Await(ctx, call.signal.done) == nil
	default: // The call is from inside, and finishCall lends its place.
	}
	if !hasSettled {
		// The call is not recycled, since a token may be left in its channel, or a tombstone in the queue.
		finishCall(ctx, &caller, AwaitedTask{Promise: &future.Promise, Future: owner}, &call.signal)
		return future.Result, future.err
	}
	result, err := future.Result, future.err
	// The pool may still look at the future of a task that was cancelled before it ran.
	if future.Phase != Abandoned {
		c.put(call)
	}
	return result, err
}

// hasOnlyOneTask reports whether one task is active and none is queued. If the lock is taken it
// reports false, since a busy pool is unlikely to be in that state. It does so too where one active
// task may stand for two submissions.
func (l *Lifecycle) hasOnlyOneTask() bool {
	if l.joinsRuns || !l.TryLock() {
		return false
	}
	alone := l.Active == 1 && l.Queued == 0
	l.Unlock()
	return alone
}

// finishCall waits until task has settled, for a call that is from inside, may be, or whose ctx has ended.
func finishCall(ctx context.Context, caller *Caller, task AwaitedTask, reusable *signal) {
	// The worker of an abandoned task waits for the future too, and a reusable signal wakes only one.
	task.Promise.signal.CompareAndSwap(reusable, nil)
	if caller.Wait(ctx, task) != nil {
		task.Future.Cancel()
		caller.Join(ctx, task)
	}
}

// FutureOrError returns future, or nil if there is an error.
func FutureOrError[F any](future *F, err error) (*F, error) {
	if err != nil {
		return nil, err
	}
	return future, nil
}
