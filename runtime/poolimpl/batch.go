package poolimpl

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Bulk runs the bulk calls on a pool.
type Bulk[T, R any] struct {
	// Submit admits a task that ctx governs, and waits for room. After an error the
	// future is of no use: it never settles.
	Submit func(ctx context.Context, task T) (*Future[R], Canceler, error)
	// State is the pool's.
	State func() pools.State

	life *Life // nil for a pool of the first release
}

// NewBulk returns the Bulk of a pool.
func NewBulk[T, R any](b *Base[T], submit func(context.Context, T) (*Future[R], Canceler, error)) Bulk[T, R] {
	return Bulk[T, R]{Submit: submit, State: b.state, life: &b.Life}
}

func (b Bulk[T, R]) takesBatches() bool { return b.life != nil && b.life.batcher != nil }

// batcher is a pool whose tasks may wait for more to fill their batch.
type batcher interface {
	// flush keeps them from that, until stop is called.
	flush() (stop func())
	batchSize() int
}

// flush is for a bulk call that waits, and can submit no more meanwhile.
func (b Bulk[T, R]) flush() (stop func()) {
	if !b.takesBatches() {
		return func() {}
	}
	return b.life.batcher.flush()
}

// ticket is a submitted task of a bulk call.
type ticket[R any] struct {
	*Future[R]
	owner Canceler
}

func (b Bulk[T, R]) submit(ctx context.Context, task T) (ticket[R], error) {
	future, owner, err := b.Submit(ctx, task)
	return ticket[R]{future, owner}, err
}

// cancelAll takes the queued tasks out of the pool, and cancels the running ones.
func cancelAll[R any](tickets []ticket[R]) {
	for _, t := range tickets {
		if !t.isSettled() {
			t.owner.Cancel()
		}
	}
}

// joinAll waits for every ticket. If ctx ends it cancels them, so that the queued
// ones need not wait for their turn to be dropped.
func joinAll[R any](ctx context.Context, tickets []ticket[R]) {
	for len(tickets) > 0 && tickets[0].wait(ctx) == nil {
		tickets = tickets[1:]
	}
	cancelAll(tickets)
	for _, t := range tickets {
		t.join()
	}
}

// batch is the context that governs the tasks of one bulk call. It hears of each
// outcome before that task's worker takes another.
type batch struct {
	context.Context
	cancel context.CancelCauseFunc
	state  func() pools.State

	decisive func(error) bool // whether an outcome ends the call; nil if none does
	decider  atomic.Pointer[promise]
	listener func(*promise) // hears of each outcome, if it is set
}

func (b Bulk[T, R]) newBatch(ctx context.Context, decisive func(error) bool) *batch {
	ctx, cancel := context.WithCancelCause(ctx)
	return &batch{Context: ctx, cancel: cancel, state: b.State, decisive: decisive}
}

// finished notes an outcome. A failure is marked as cut off if it came after the
// batch or the pool had told the task to stop, whatever error the task chose.
func (b *batch) finished(p *promise, ran bool) {
	switch {
	case p.err == nil:
	case ran:
		p.cutOff = b.Err() != nil || b.state() >= pools.Stop
	default:
		p.cutOff = p.err != pools.ErrDiscarded //nolint:errorlint // any other may wrap the task's own last failure
	}
	if b.decisive != nil && b.decisive(p.err) && b.decider.CompareAndSwap(nil, p) {
		b.cancel(p.err)
	}
	if b.listener != nil {
		b.listener(p)
	}
}
