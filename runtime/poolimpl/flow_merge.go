package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/flow"
	"github.com/poolgen/poolgen/runtime/pools"
)

// loser is the value that a merge has left out, if the drop hook is to hear of one.
type loser[T any] struct {
	task T
	held bool // it holds up termination until it is dropped
}

// drop gives it to the hook, once the lock is free.
func (l *loser[T]) drop(b *Base[T]) {
	if l.held {
		b.drop(Unrun[T]{Task: l.task}, pools.ErrCoalesced)
	}
}

// adopt makes admitted the task of t's submitter. Unless the two are one, t is gone afterwards.
func (f *Flow[T, K, R]) adopt(t, admitted *flow.Task[item[T, K, R], K]) (lost loser[T]) {
	if t == admitted {
		if ticket := t.Value.tickets; ticket != nil {
			ticket.task = t
		}
		return lost
	}
	if lost.task, lost.held = f.merge(admitted, t), f.base.OnDrop != nil; lost.held {
		f.base.holds++
	}
	return lost
}

// absorb is the short way for a newcomer to merge, where no future or hook is involved. It reports
// whether it could be taken.
func (f *Flow[T, K, R]) absorb(ctx context.Context, n *newcomer[T, K, R]) bool {
	if n.ticket != nil || f.base.OnDrop != nil {
		return false
	}
	t := f.queue.Absorber(n.key)
	if t == nil || !t.Value.pinned {
		return false
	}
	if f.base.flow.Coalesce == KeepLatest {
		t.Value.task, t.Value.values = n.task, valuesOf(ctx)
	}
	t.Value.merged = true
	f.base.Dropped++
	f.coalesced++
	return true
}

// merge folds the later of two tasks into the earlier, and returns the value that is left out.
func (f *Flow[T, K, R]) merge(earlier, later *flow.Task[item[T, K, R], K]) (lost T) {
	kept, gone := &earlier.Value, &later.Value
	// A task whose context has ended must not start, even if it has yet to be withdrawn.
	if lost = gone.task; kept.isAbandoned() || f.base.spec.Flow.Coalesce == KeepLatest && !gone.isAbandoned() {
		lost, kept.task, kept.values = kept.task, gone.task, gone.values
	}
	kept.merged, kept.pinned = true, kept.pinned || gone.pinned
	for ticket := gone.tickets; ticket != nil; {
		next := ticket.next
		ticket.join(earlier)
		ticket = next
	}
	f.base.Dropped++
	f.coalesced++
	f.queue.Recycle(later)
	return lost
}
