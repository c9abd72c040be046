package poolimpl

import (
	"context"
	"iter"
	"slices"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Caller is the goroutine that makes one call of a pool. The call is from inside if that goroutine is
// one of the pool's workers. Finding that out is costly, so a Caller does it at most once, and only
// when it has to wait or would be refused.
type Caller struct {
	pool       *Lifecycle
	identified bool
	worker     *Worker // nil unless the call is from inside
	loan       *loan   // set from BeginWait to EndWait, if the caller has a place
}

// AwaitedTask is a task that a call waits for.
type AwaitedTask struct {
	Promise *Promise
	Future  Canceler // the generated future that holds Promise
}

// NewCaller returns the Caller for a call on the current goroutine.
func (l *Lifecycle) NewCaller() Caller { return Caller{pool: l} }

// IsInside reports whether the call is made on one of the pool's workers. The lock must be free.
func (c *Caller) IsInside() bool {
	if c.identified {
		return c.worker != nil
	}
	c.identified = true
	l := c.pool
	if number := currentWorkerNumber(); number != noWorker {
		l.Lock()
		c.worker = l.workersByNumber[number]
		l.Unlock()
	}
	l.unidentified.countCaller(c.worker != nil)
	return c.worker != nil
}

// isInside reports whether the current goroutine is one of the pool's workers. The lock must be free.
func (l *Lifecycle) isInside() bool {
	caller := l.NewCaller()
	return caller.IsInside()
}

// IsOwnCall reports whether a call with ctx comes from the pool's own work: from inside, or from a
// descendant. The lock must be free.
func (l *Lifecycle) IsOwnCall(ctx context.Context) bool {
	return l.Root.IsAncestorOf(ctx) || l.isInside()
}

// RunsAny reports whether one of tasks is the one that makes the call. The call must be from inside.
func (c *Caller) RunsAny(tasks iter.Seq[AwaitedTask]) bool {
	c.pool.Lock()
	own := c.worker.Promises()
	c.pool.Unlock()
	for task := range tasks {
		if slices.Contains(own, task.Promise) {
			return true
		}
	}
	return false
}

// failIfBlocked ends task with pools.ErrDeadlock, if the caller blocks it. The call must be from inside.
func (c *Caller) failIfBlocked(task AwaitedTask) {
	c.pool.Lock()
	blocked := c.worker.blocks(task)
	if blocked {
		task.Promise.markDeadlocked()
	}
	c.pool.Unlock()
	if blocked {
		task.Future.Cancel()
	}
}

// Wait returns once a task that the call has submitted has settled, or else the error of ctx.
func (c *Caller) Wait(ctx context.Context, task AwaitedTask) error {
	if task.Promise.IsSettled() {
		return nil
	}
	return c.Await(ctx, task, task.Promise.Done())
}

// Await is Wait, and returns as soon as it receives from done. That must be ready by the time the task ends.
func (c *Caller) Await(ctx context.Context, task AwaitedTask, done <-chan struct{}) error {
	if ctx.Err() == nil {
		c.beginWaitOrFail(task)
		defer c.EndWait(ctx)
	}
	return Await(ctx, done)
}

// Join is Wait for a task that has been cancelled, and so does not return when ctx ends.
func (c *Caller) Join(ctx context.Context, task AwaitedTask) {
	if !task.Promise.IsSettled() {
		c.beginWaitOrFail(task)
		defer c.EndWait(ctx)
		task.Promise.Join()
	}
}

func (c *Caller) beginWaitOrFail(task AwaitedTask) {
	if !c.BeginWait(task) {
		c.failIfBlocked(task)
	}
}

// WaitFromOutside waits for an event that cannot happen while one of the pool's workers waits for it.
// happened runs under the lock. If the event has not happened, prepare runs before the wait, and
// its undo after it. prepare may be nil.
func (l *Lifecycle) WaitFromOutside(ctx context.Context, event *Event, happened func() bool, prepare func() (undo func())) error {
	l.Lock()
	done := happened()
	l.Unlock()
	if done {
		return nil
	}
	if l.isInside() {
		return pools.ErrDeadlock
	}
	if prepare != nil {
		undo := prepare()
		defer undo()
	}
	l.Lock()
	return event.WaitAndUnlock(ctx, &l.Mutex, happened())
}
