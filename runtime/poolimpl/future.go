package poolimpl

import (
	"context"
	"sync/atomic"
)

// Future is the outcome of a task, as far as it needs no pool.
//
// Whoever has the task, a worker or the goroutine that drops it, sets Result and
// calls Finish and then Settle.
type Future[R any] struct {
	Result R
	promise
}

// Phase says who has a future's task. The pool's lock guards it.
type Phase uint8

const (
	// Active is the phase of a task that a worker has, or had.
	Active Phase = iota
	// Queued is the phase of a task in the queue.
	Queued
	// Withdrawn is the phase of a task that was cancelled in the queue.
	Withdrawn
)

type promise struct {
	Phase Phase
	// Scheduled marks the task of a Schedule call, whose failures are always reported.
	Scheduled bool
	cutOff    bool // see batch.finished
	early     bool // it finished before its group had listed it; the group's lock guards this

	ctx    context.Context // governs the task; nil if none does, and after Finish
	err    error
	signal atomic.Pointer[signal] // nil until someone waits, and settled in the end
}

type signal struct {
	done chan struct{}
	lent bool // done gets a token rather than being closed, so that it can serve again
}

// settled may be shared between synctest bubbles, since its channel never blocks.
var settled = func() *signal {
	s := &signal{done: make(chan struct{})}
	close(s.done)
	return s
}()

// Govern makes the task's start depend on ctx.
func (p *promise) Govern(ctx context.Context) { p.ctx = ctx }

// abandoned returns the error of the governing context, if that has ended.
func (p *promise) abandoned() error {
	if p.ctx == nil {
		return nil
	}
	return p.ctx.Err()
}

// DropIfAbandoned stands in for Finish if the governing context has ended, and
// reports whether it has. The task must then not run.
func (p *promise) DropIfAbandoned() bool {
	err := p.abandoned()
	if err != nil {
		p.finish(err, false)
	}
	return err != nil
}

// Err returns the recorded error, to whoever has the task or has seen it settle.
func (p *promise) Err() error { return p.err }

// CancelError returns the error for a task that is cancelled before it starts.
func (p *promise) CancelError() error {
	if err := p.abandoned(); err != nil {
		return err
	}
	return context.Canceled
}

// Finish records the task's error. It must not run under the pool's lock, since it
// may cancel the rest of a bulk call.
func (p *promise) Finish(err error) { p.finish(err, true) }

// Fail is Finish and Settle for a task that never ran.
func (p *promise) Fail(err error) {
	p.finish(err, false)
	p.Settle()
}

func (p *promise) finish(err error, ran bool) {
	b, inBatch := p.ctx.(*batch)
	p.ctx, p.err = nil, err
	if inBatch {
		b.finished(p, ran)
	}
}

// Settle publishes the outcome.
func (p *promise) Settle() {
	if s := p.signal.Swap(settled); s == nil {
		return
	} else if s.lent {
		s.done <- struct{}{}
	} else {
		close(s.done)
	}
}

func (p *promise) isSettled() bool { return p.signal.Load() == settled }

// Done returns a channel that is closed once the future has settled.
func (p *promise) Done() <-chan struct{} {
	if p.signal.Load() == nil {
		p.signal.CompareAndSwap(nil, &signal{done: make(chan struct{})})
	}
	return p.signal.Load().done
}

// wait blocks until the future has settled, or returns the error of ctx.
func (p *promise) wait(ctx context.Context) error {
	if p.isSettled() {
		return nil
	}
	return await(ctx, p.Done())
}

func (p *promise) join() {
	if !p.isSettled() {
		<-p.Done()
	}
}

// Get returns the outcome, or the error of ctx if that ends first.
func (f *Future[R]) Get(ctx context.Context) (R, error) {
	if err := f.wait(ctx); err != nil {
		var none R
		return none, err
	}
	return f.Result, f.err
}

// Canceler is a generated future.
type Canceler interface{ Cancel() bool }
