package poolimpl

import (
	"context"
	"slices"
	"sync"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Group returns an empty group whose tasks ctx governs.
func (b Bulk[T, R]) Group(ctx context.Context) *pools.Group[T] {
	g := &group[T, R]{bulk: b, ctx: ctx}
	g.changed.L = &g.mu
	return (*pools.Group[T])(hidden.Wrap[T](g))
}

type group[T, R any] struct {
	bulk Bulk[T, R]
	ctx  context.Context

	mu         sync.Mutex
	changed    sync.Cond   // a call of Go has returned
	batch      *batch      // nil between a Wait and the next Go, so that ctx keeps no child
	unwatch    func() bool // stops the watch on batch
	tickets    []ticket[R] // every admitted task that has not settled, and some that have
	submitting int         // calls of Go in progress
	err        error       // the first failure
}

// fail records err if it is the first failure, and reports whether it is a failure.
func (g *group[T, R]) fail(err error) bool {
	if err == nil {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err == nil {
		g.err = err
	}
	return true
}

func (g *group[T, R]) Go(task T) {
	batch := g.enter()
	if batch == nil {
		return
	}
	var admitted ticket[R]
	// Deferred, since the submission runs the user's queue.by, which may panic.
	defer func() { g.leave(admitted) }()
	if t, err := g.bulk.submit(batch, task); g.fail(err) {
		batch.cancel(err)
	} else {
		admitted = t
	}
}

// enter begins a call of Go. It returns nil if the group has failed.
func (g *group[T, R]) enter() *batch {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err != nil {
		return nil
	}
	if g.batch == nil {
		g.batch = g.bulk.newBatch(g.ctx, g.fail)
		// A failure frees the slots of the queued tasks even if nobody is waiting yet.
		g.unwatch = context.AfterFunc(g.batch.Context, g.cancelTickets)
	}
	g.submitting++
	return g.batch
}

func (g *group[T, R]) leave(admitted ticket[R]) {
	g.mu.Lock()
	if admitted.Future != nil {
		if len(g.tickets) == cap(g.tickets) {
			// Sweeping only when full, and leaving as much room again, is constant per task.
			g.tickets = slices.DeleteFunc(g.tickets, ticket[R].isSettled)
			g.tickets = slices.Grow(g.tickets, len(g.tickets))
		}
		g.tickets = append(g.tickets, admitted)
	}
	missed := admitted.Future != nil && g.batch.Err() != nil
	g.submitting--
	g.changed.Broadcast()
	g.mu.Unlock()
	if missed {
		admitted.owner.Cancel()
	}
}

func (g *group[T, R]) cancelTickets() {
	g.mu.Lock()
	tickets := slices.Clone(g.tickets)
	g.mu.Unlock()
	cancelAll(tickets)
}

func (g *group[T, R]) Wait() error {
	defer g.bulk.flush()()
	g.mu.Lock()
	defer g.mu.Unlock()
	for len(g.tickets) > 0 || g.submitting > 0 {
		if len(g.tickets) == 0 {
			g.changed.Wait()
			continue
		}
		// The ticket stays listed meanwhile, for cancelTickets and for other waiters.
		first := g.tickets[0]
		if first.isSettled() {
			g.tickets[0] = ticket[R]{}
			g.tickets = g.tickets[1:]
			continue
		}
		g.mu.Unlock()
		first.join()
		g.mu.Lock()
	}
	if g.batch != nil {
		g.unwatch()
		g.batch.cancel(nil)
		g.batch = nil
	}
	return g.err
}
