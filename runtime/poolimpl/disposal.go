package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/pools"
)

// disposal is how a Base gets rid of the tasks that no worker will run.
type disposal[T any] struct {
	// These are from Callbacks, and may be nil.
	handBack                func(take func(Job[T]))
	queueLen                func() int
	sweepQueue, shrinkQueue func()
	onDrop                  func(T, error)

	interrupted []T // for Drain; the lock guards it
}

// Job is a task with its future.
type Job[T any] struct {
	Task   T
	Future AnyFuture // nil if nobody waits

	// Unattended says that one of the pool's own goroutines drops the job, so that nobody could recover a panic.
	Unattended bool
}

// promise returns nil if nobody waits.
func (job Job[T]) promise() *Promise {
	if job.Future == nil {
		return nil
	}
	return job.Future.AsPromise()
}

// withdraw notes that no worker will get the job, so that Cancel leaves it alone. It runs under the lock.
func (job Job[T]) withdraw() {
	if job.Future != nil {
		job.promise().Phase = Withdrawn
	}
}

// AnyFuture is a *Future with any type of result.
type AnyFuture interface {
	Fail(error)
	Settle()
	AsPromise() *Promise
}

// AsPromise returns the part of a future that does not depend on its result.
func (p *Promise) AsPromise() *Promise { return p }

// DropAndUnlock releases the lock, and gives job to the drop hook and err to its future.
func (b *Base[T]) DropAndUnlock(job Job[T], err error) {
	job.withdraw()
	b.terminationHolds++
	b.Unlock()
	b.Drop(job, err)
}

// Drop gives job to the drop hook and err, which may hold a loss, to its future. It releases the
// hold that was taken for job.
func (b *Base[T]) Drop(job Job[T], err error) {
	defer b.ReleaseHold()
	if job.Future != nil {
		defer job.Future.Fail(err)
	}
	_, reason := splitLoss(err)
	b.CallDropHook(job.Task, reason, job.Unattended)
}

// DropRefused disposes of a task that the pool refused, and that its submitter cannot give back to
// the user. It reports whether the drop hook got the task, which otherwise is a loss.
func (b *Base[T]) DropRefused(task T, err error) bool {
	b.Lock()
	if b.onDrop == nil || b.State() >= pools.Tidying { // no hook runs after the terminated hook
		b.Unlock()
		b.losses.addFinal(taskDropped, err)
		return false
	}
	b.DropAndUnlock(Job[T]{Task: task}, err)
	return true
}

// CallDropHook calls the drop hook. If the goroutine is the pool's own, nobody could recover a panic
// that is to crash, so that ends the process before anything deferred can settle a future.
func (b *Base[T]) CallDropHook(task T, err error, unattended bool) {
	if b.onDrop == nil {
		return
	}
	if unattended && b.spec.Crash {
		defer func() { CrashOnPanic(recover()) }()
	}
	b.CallHook("hooks.drop", func() { b.onDrop(task, err) })
}

// InBackground calls step n times on a goroutine of its own, which termination waits for. It runs under the lock.
func (l *Lifecycle) InBackground(n int, step func(i int)) {
	l.terminationHolds++
	go l.inBackground(0, n, step, nil)
}

// FinishInBackground is InBackground for the end of n tasks, which WaitIdle waits for too.
func (l *Lifecycle) FinishInBackground(n int, step func(i int)) {
	if n > 0 {
		l.terminationHolds++
		l.activeOffWorkers++
		go l.inBackground(0, n, step, func() { l.activeOffWorkers-- })
	}
}

// inBackground is a goroutine that calls step from next to n, with a successor if a hook calls
// runtime.Goexit. It then calls last, unless that is nil, under the lock, and releases a hold.
func (l *Lifecycle) inBackground(next, n int, step func(i int), last func()) {
	l.report.SetProfileLabel()
	defer func() {
		if l.spec.Crash {
			Repanic(recover())
		}
		if next < n {
			go l.inBackground(next, n, step, last)
			return
		}
		if last != nil {
			l.Lock()
			last()
			l.Unlock()
		}
		l.ReleaseHold()
	}()
	for next < n {
		next++
		step(next - 1)
	}
}

// RejectAndUnlock releases the lock, and returns what hook does with a task whose future,
// if it has one, is given.
func (l *Lifecycle) RejectAndUnlock(future AnyFuture, hook func() error) error {
	l.Rejected++
	l.terminationHolds++
	l.Unlock()
	return l.Reject(future, hook)
}

// Reject releases the hold that was taken for it.
func (l *Lifecycle) Reject(future AnyFuture, hook func() error) error {
	defer l.ReleaseHold()
	if future != nil {
		defer future.Fail(pools.ErrDiscarded)
	}
	err := pools.ErrRejected // stands if the hook panics
	l.CallHook("hooks.reject", func() { err = hook() })
	return err
}

// RunAndUnlock releases the lock, and has the submitter run a task whose future, if it
// has one, is given.
func (l *Lifecycle) RunAndUnlock(future AnyFuture, run func()) {
	l.callerRuns++
	l.activeOffWorkers++
	l.terminationHolds++
	l.Unlock()
	defer func() {
		l.Lock()
		if future != nil {
			future.Settle()
		}
		l.activeOffWorkers--
		l.Unlock()
		l.ReleaseHold()
	}()
	run()
}

// Cancel is that of a future whose task is in stash while it is queued. ctx is the
// task's context, or nil if it has none.
func (b *Base[T]) Cancel(future AnyFuture, queuedTask *T, ctx *Context) bool {
	b.Lock()
	return b.CancelAndUnlock(future, queuedTask, ctx)
}

// CancelAndUnlock is Cancel for a caller that has the lock.
func (b *Base[T]) CancelAndUnlock(future AnyFuture, queuedTask *T, ctx *Context) bool {
	p := future.AsPromise()
	kept := p.Phase == Queued && b.KeepsForHandBack(p)
	if p.Phase == Active || p.Phase == Claimed {
		b.cancelActiveAndUnlock(p, ctx)
		return false
	}
	if p.Phase != Queued || kept {
		b.Unlock()
		return false
	}
	// The job stays in the queue as a shell, which must keep nothing alive.
	job := Job[T]{Future: future}
	job.Task, *queuedTask = *queuedTask, job.Task
	if ctx != nil {
		*ctx = Context{}
	}
	p.Phase = Withdrawn
	b.Queued--
	b.Dropped++
	if b.queueLen() > 2*b.Queued {
		b.sweep() // which costs a constant for each shell, now that they are in the majority
	}
	if p.Origin == Scheduled && b.onDrop == nil {
		// No context governs it, so settling it runs none of the user's code.
		p.Fail(context.Canceled)
		if b.Queued == 0 || b.blocked.Len() > 0 {
			b.balance()
		}
		b.unlock()
		return true
	}
	b.terminationHolds++
	b.balance()
	b.unlock()
	b.Drop(job, b.cancelledError(p))
	return true
}

// CancelActive is Cancel in a pool that queues nothing. ctx is nil if the task has none.
func (b *Base[T]) CancelActive(future AnyFuture, ctx *Context) {
	b.Lock()
	b.cancelActiveAndUnlock(future.AsPromise(), ctx)
}

// cancelActiveAndUnlock releases the lock, and cancels a task that has a worker.
func (b *Base[T]) cancelActiveAndUnlock(p *Promise, ctx *Context) {
	p.MarkCancelled()
	b.AbandonAndUnlock(p)
	if ctx != nil {
		ctx.End()
	}
}

// cancelledError returns the error for the future of a task that is cancelled before it starts.
// That is a loss only if a Stream or a group has cancelled it, which is not the user's doing.
func (b *Base[T]) cancelledError(p *Promise) error {
	err := p.CancelError()
	if !p.Origin.decidesOnLosses() {
		return err
	}
	return WithLoss(err, b.DecideDrop(err, RecipientsOf(p)))
}

func (b *Base[T]) sweep() {
	b.sweepQueue()
	if b.shrinkQueue != nil {
		b.shrinkQueue()
	}
}

// SweepForWalk removes the shells of cancelled tasks, if a walk of the queue could spend more on passing them.
func (b *Base[T]) SweepForWalk() {
	b.Lock()
	defer b.unlock()
	if jobs := b.queueLen(); jobs-b.Queued > max(jobs/64, stepsAtOnce) {
		b.sweep()
		b.balance() // since a shell may have held a key
	}
}
