package poolimpl

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
)

// Ticket is a future's claim on a task of a flow pool. Tasks that merge have a list of them.
type Ticket[T, K, R any] struct {
	future  *Future[R]
	ended   <-chan struct{} // the governing context's Done, which can be read under the lock
	unwatch func() bool     // stops the watch on that

	// The pool's lock guards these. Whoever takes the ticket off its task settles the future.
	task       *flow.Task[item[T, K, R], K]
	prev, next *Ticket[T, K, R]
	series     *Series // of a periodic task
	lent       bool    // ctx has served a run
	earlier    int32   // the attempts that came before the submission

	ctx Context // saves the first run an allocation
}

// Submit admits a task that ctx governs, or applies policy if the pool is full.
func (f *Flow[T, K, R]) Submit(ctx context.Context, task T, future *Future[R], ticket *Ticket[T, K, R], policy Policy) error {
	n := newcomer[T, K, R]{ticket: ticket}
	f.prepare(&n, task)
	future.Govern(ctx)
	ticket.earlier = int32(firstAttempt(ctx) - 1)
	if ticket.future, ticket.ended = future, ctx.Done(); ticket.ended == nil {
		return f.submit(ctx, &n, policy)
	}
	// The task's turn may never come, so the end of ctx cannot wait for that.
	unwatch := context.AfterFunc(ctx, func() { f.cancel(ticket, true) })
	ticket.unwatch = unwatch
	err := f.submit(ctx, &n, policy)
	if err != nil {
		unwatch()
	} else if ticket.isAbandoned() {
		f.Cancel(ticket) // since the watch may have fired before the admission
	}
	return err
}

// Schedule admits a task that is due at a time on the pool's clock. series is nil if it runs once.
func (f *Flow[T, K, R]) Schedule(ctx context.Context, task T, due time.Duration, series *Series, future *Future[R], ticket *Ticket[T, K, R], policy Policy) error {
	n := newcomer[T, K, R]{due: due, ticket: ticket}
	f.prepare(&n, task)
	future.Scheduled, ticket.future, ticket.series = true, future, series
	if series != nil {
		series.Context.Detach(ctx, &f.base.Root)
	}
	return f.submit(ctx, &n, policy)
}

func (t *Ticket[T, K, R]) isAbandoned() bool {
	select {
	case <-t.ended:
		return true
	default:
		return false
	}
}

// isAbandoned reports whether the context of each of its submitters has ended.
func (it *item[T, K, R]) isAbandoned() bool {
	for t := it.tickets; t != nil; t = t.next {
		if !t.isAbandoned() {
			return false
		}
	}
	return !it.pinned
}

func (t *Ticket[T, K, R]) join(task *flow.Task[item[T, K, R], K]) {
	t.task, t.prev, t.next = task, nil, task.Value.tickets
	if task.Value.tickets = t; t.next != nil {
		t.next.prev = t
	}
}

func (t *Ticket[T, K, R]) leave() {
	if t.prev == nil {
		t.task.Value.tickets = t.next
	} else {
		t.prev.next = t.next
	}
	if t.next != nil {
		t.next.prev = t.prev
	}
	t.task, t.prev, t.next = nil, nil, nil
}

// seal takes the tickets off the task, after which Cancel leaves them alone. They stay a list.
func (it *item[T, K, R]) seal() {
	for t := it.tickets; t != nil; t = t.next {
		t.task = nil
	}
}

// Cancel gives up a ticket, and reports whether its task was waiting. Only the last of a task's
// submitters to give up acts on the task.
func (f *Flow[T, K, R]) Cancel(ticket *Ticket[T, K, R]) bool { return f.cancel(ticket, false) }

func (f *Flow[T, K, R]) cancel(ticket *Ticket[T, K, R], unattended bool) bool {
	b := f.base
	b.Lock()
	kept := ticket.task != nil && ticket.task.Waiting() && b.keepsForHandBack(&ticket.future.promise)
	t := ticket.task
	if t == nil || kept {
		b.Unlock()
		return false
	}
	it, waiting := &t.Value, t.Waiting()
	switch {
	case it.pinned || ticket.prev != nil || ticket.next != nil:
		ticket.leave()
		failure := it.failure
		b.holds++
		b.Unlock()
		defer b.release()
		ticket.fail(after(failure, ticket.future.CancelError()))
		return waiting
	case waiting:
		f.queue.Remove(t)
		unrun := f.discard(t)
		b.holds++
		b.balance()
		b.unlock()
		unrun.drop(b, unattended)
		return true
	case t.Periodic:
		defer b.Unlock()
		ends := !it.givenUp && f.repeats()
		it.givenUp = it.givenUp || ends
		ticket.series.Context.End()
		return ends
	}
	it.givenUp = true
	ctx := it.ctx
	b.Unlock()
	// One whose governing context has ended follows by itself, with the right error and cause.
	if ctx != nil && (!ctx.governed || !ticket.isAbandoned()) {
		ctx.End()
	}
	return false
}

// explain adds the submitter's deadline to the failure of a merged task, if it has passed.
// The handler could not tell, since its context has no one submitter's deadline.
func (t *Ticket[T, K, R]) explain(failure error, merged bool) error {
	if failure != nil && merged && errors.Is(t.future.abandoned(), context.DeadlineExceeded) {
		return after(failure, context.DeadlineExceeded)
	}
	return failure
}

// finish is that of the future, and needs the lock to be free.
func (t *Ticket[T, K, R]) finish(err error, ran bool) {
	if t.unwatch != nil {
		t.unwatch()
		t.unwatch = nil
	}
	t.future.finish(err, ran)
}

func (t *Ticket[T, K, R]) fail(err error) {
	t.finish(err, false)
	t.future.Settle()
}
