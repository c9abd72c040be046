package poolimpl

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Future is the outcome of a task. A generated future adds Cancel, which needs the pool. Whoever has
// the task, a worker or the goroutine that drops it, sets Result, then finishes the future by
// recording its error, and then settles it, which wakes those who wait.
type Future[R any] struct {
	Result R
	Promise
}

// Phase says who has a future's task. The pool's lock guards it.
type Phase uint8

const (
	// Active is the phase of a task that a worker has, had or is promised to.
	Active Phase = iota
	// Queued is the phase of a task in the queue.
	Queued
	// Withdrawn is the phase of a task that no worker will get.
	Withdrawn

	// Only a pool with workers.start has the last two; see claim.go.

	// Claimed is the phase of a task that is no longer waiting for workers.start.
	Claimed
	// Abandoned is the phase of a task whose caller did not wait for workers.start.
	Abandoned
)

// Origin says which kind of call made a future, and so who reads it.
type Origin uint8

const (
	// Submitted is the origin of a future that the user has, and may never read.
	Submitted Origin = iota
	// Scheduled is like Submitted, for a task that no context governs and whose failure is always reported.
	Scheduled
	// Awaited is the origin of a future whose outcome a waiting call will return.
	Awaited
	// Grouped is the origin of a future that its group's Wait reads, if that is ever called.
	Grouped
	// Streamed is the origin of a future that a Stream yields, unless its loop breaks.
	Streamed
)

// IsInternal reports whether the future stays inside the call that made it.
func (o Origin) IsInternal() bool { return o >= Awaited }

// decidesOnLosses reports whether the call behind the future cancels tasks without the user's
// asking, and decides for itself which of them are losses.
func (o Origin) decidesOnLosses() bool { return o == Grouped || o == Streamed }

// Promise is the part of a Future that does not depend on the type of its result.
type Promise struct {
	Phase  Phase
	Origin Origin
	// OnWall marks a scheduled task whose due time follows the wall clock.
	OnWall        bool
	FinishedEarly bool // it finished before its group had listed it; the group's lock guards this

	// readers counts the calls of Get and the Streams that are waiting, and the calls of Cancel that
	// came while the task ran. A failure that settles while there is one is no loss.
	readers atomic.Int32

	ctx    context.Context        // governs the task; nil if none does, and once it has finished
	err    error                  // as WithLoss returns it
	signal atomic.Pointer[signal] // nil until someone waits, and settled in the end
}

// signal wakes those who wait for a future.
type signal struct {
	done     chan struct{}
	reusable bool // done gets a token rather than being closed, so that it can serve again
}

// settled is the signal of every future that has settled. It may be shared between synctest bubbles,
// since its channel never blocks.
var settled = func() *signal {
	s := &signal{done: make(chan struct{})}
	close(s.done)
	return s
}()

// MarkQueued notes that the task has gone into the queue. It runs under the lock.
func (p *Promise) MarkQueued() { p.Phase = Queued }

// MarkActive notes that the task has left the queue for a worker. It runs under the lock.
func (p *Promise) MarkActive() { p.Phase = Active }

// SetOrigin says which kind of call has made the future. It comes before the task is submitted.
func (p *Promise) SetOrigin(origin Origin) { p.Origin = origin }

// SetScheduled is SetOrigin for a scheduled task, whose due time may follow the wall clock.
func (p *Promise) SetScheduled(onWall bool) {
	p.Origin = Scheduled
	p.OnWall = onWall
}

// Withdraw notes that no worker will get the task. It runs under the lock.
func (p *Promise) Withdraw() { p.Phase = Withdrawn }

// SetContext makes the task's start depend on ctx.
func (p *Promise) SetContext(ctx context.Context) { p.ctx = ctx }

// Context returns what SetContext was given, or nil once the future has finished.
func (p *Promise) Context() context.Context { return p.ctx }

// ContextErr returns the error of the governing context, if that has ended.
func (p *Promise) ContextErr() error {
	if p.ctx == nil {
		return nil
	}
	return p.ctx.Err()
}

// IsCancelled reports, to the worker that has the task, whether its context has ended. The task
// must then not run.
func (p *Promise) IsCancelled() bool { return p.Phase == Abandoned || p.ContextErr() != nil }

// CancelError returns the error for a task that is cancelled before it starts.
func (p *Promise) CancelError() error {
	if isDeadlock(p.err) {
		return p.err
	}
	if err := p.ContextErr(); err != nil {
		return err
	}
	return context.Canceled
}

// markDeadlocked makes CancelError return pools.ErrDeadlock. It runs under the lock, while no other
// goroutine has the task.
func (p *Promise) markDeadlocked() { p.err = pools.ErrDeadlock }

// IsDeadlocked reports whether the task is being withdrawn because its own waiter blocks it. It runs under
// the lock, while nobody may finish the future.
func (p *Promise) IsDeadlocked() bool { return isDeadlock(p.err) }

// MarkCancelled notes that the task was cancelled while it had a worker, so that its failure is no loss.
func (p *Promise) MarkCancelled() {
	if !p.Origin.decidesOnLosses() {
		p.readers.Add(1)
	}
}

// Succeed finishes the future of a task that has succeeded. It must not run under the pool's
// lock, since it may cancel the rest of a bulk call.
func (p *Promise) Succeed() { p.Finish(nil, true) }

// Fail finishes and settles the future of a task that never ran.
func (p *Promise) Fail(err error) {
	p.Finish(err, false)
	p.Settle()
}

// FailCancelled is Fail with context.Canceled, for a queued task whose origin is Scheduled. No context
// governs such a task and no Call waits for it, which leaves little enough to be inlined.
func (p *Promise) FailCancelled() {
	p.err = context.Canceled
	if s := p.signal.Swap(settled); s != nil {
		close(s.done)
	}
}

// Finish records the task's error, and tells the bulk call that governs the task, if one does. ran
// says whether the task got as far as running.
func (p *Promise) Finish(err error, ran bool) {
	call, inBulk := p.ctx.(*BulkContext)
	p.ctx = nil
	p.err = err
	if inBulk {
		call.Call.TaskFinished(p, ran)
	}
}

// Settle publishes the outcome, unless that has been done.
func (p *Promise) Settle() {
	// The error is read first, since a Call reuses its future as soon as it has the signal.
	lost, _ := splitLoss(p.err)
	s := p.signal.Swap(settled)
	if lost != nil && p.readers.Load() > 0 {
		lost.MarkReported()
	}
	switch {
	case s == nil || s == settled:
		// Nobody is waiting.
	case s.reusable:
		s.done <- struct{}{}
	default:
		close(s.done)
	}
}

// IsSettled reports whether the outcome has been published.
func (p *Promise) IsSettled() bool { return p.signal.Load() == settled }

// Done returns a channel that is closed once the future has settled.
func (p *Promise) Done() <-chan struct{} {
	if p.signal.Load() == nil {
		p.signal.CompareAndSwap(nil, &signal{done: make(chan struct{})})
	}
	return p.signal.Load().done
}

// Join blocks until the future has settled.
func (p *Promise) Join() {
	if !p.IsSettled() {
		<-p.Done()
	}
}

// PeekErr returns the loss, which may be nil, and the error of a finished future. Unlike ReadErr, it
// does not mark the loss as reported.
func (p *Promise) PeekErr() (*Loss, error) { return splitLoss(p.err) }

// HasFailed reports whether a finished future has an error.
func (p *Promise) HasFailed() bool { return p.err != nil }

// ExpectReader notes that the outcome is certain to reach the user's code, so that a failure is no loss.
func (p *Promise) ExpectReader() { p.readers.Add(1) }

// ReadErr returns the error of a finished future, for a caller that hands it to the user's code.
func (p *Promise) ReadErr() error {
	lost, err := splitLoss(p.err)
	lost.MarkReported()
	return err
}

// Get returns the outcome, or the error of ctx if that ends first. owner is the generated future that holds f.
func (f *Future[R]) Get(ctx context.Context, pool *Lifecycle, owner Canceler) (R, error) {
	if !f.IsSettled() {
		f.readers.Add(1)
		err := pool.awaitFuture(ctx, AwaitedTask{Promise: &f.Promise, Future: owner})
		if err != nil {
			f.readers.Add(-1)
		}
		// If Settle has counted on this call, the future has settled by now.
		if !f.IsSettled() {
			var none R
			return none, err
		}
	}
	return f.Result, f.ReadErr()
}

// awaitFuture waits until task has settled, or returns the error of ctx. If the caller blocks the
// task, it returns pools.ErrDeadlock and leaves the task alone.
func (l *Lifecycle) awaitFuture(ctx context.Context, task AwaitedTask) error {
	done := task.Promise.Done()
	if l.expectsOutsider(ctx) {
		l.awaitUnidentified(ctx, done)
	}
	if !task.Promise.IsSettled() && ctx.Err() == nil {
		caller := l.NewCaller()
		if !caller.BeginWait(task) {
			return pools.ErrDeadlock
		}
		defer caller.EndWait(ctx)
	}
	return Await(ctx, done)
}

// Canceler is a generated future.
type Canceler interface{ Cancel() bool }
