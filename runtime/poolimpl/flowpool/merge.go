package flowpool

import (
	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// loser is the task that a merge has left out. It is zero if there was no merge.
type loser[T any] struct {
	task T
	held bool // the drop hook is to get it, and the pool cannot terminate until then
}

// drop gives the task to the drop hook, if there is one. The lock must be free.
func (l *loser[T]) drop(b *poolimpl.Base[T]) {
	if l.held {
		b.Drop(poolimpl.Job[T]{Task: l.task}, pools.ErrCoalesced)
	}
}

// adopt links the submitter of t to admitted. If that is another task, t merges into it
// and is recycled.
func (f *Dispatcher[T, K, R]) adopt(t, admitted *flowqueue.Task[item[T, K, R], K]) (lost loser[T]) {
	if t == admitted {
		if ticket := t.Value.tickets; ticket != nil {
			ticket.task = t
			if f.base.Batcher() != nil {
				ticket.noteUnsent()
			}
		}
		return lost
	}
	lost.task = f.merge(admitted, t)
	lost.held = f.base.HasDropHook()
	if lost.held {
		f.base.AddHold()
	}
	return lost
}

// mergeInPlace merges n into a waiting task without making an entry for it, and reports whether it
// could. It cannot if a future or the drop hook is involved.
func (f *Dispatcher[T, K, R]) mergeInPlace(n *newcomer[T, K, R]) bool {
	if n.ticket != nil || f.base.HasDropHook() {
		return false
	}
	t := f.queue.MergeTarget(n.key)
	if t == nil || !t.Value.pinned {
		return false
	}
	if f.limits.Coalesce == KeepLatest {
		t.Value.task = n.task
		t.Value.values = poolimpl.ValuesOf(n.values)
	}
	t.Value.merged = true
	t.Value.uncounted = t.Value.runs
	f.base.Dropped++
	f.coalesced++
	return true
}

// merge folds the later of two tasks into the earlier, and returns the value that is left out.
func (f *Dispatcher[T, K, R]) merge(earlier, later *flowqueue.Task[item[T, K, R], K]) (lost T) {
	kept, gone := &earlier.Value, &later.Value
	lost = gone.task
	prefersLater := f.spec.Coalesce == KeepLatest
	// A task whose context has ended must not start, even if it has yet to be withdrawn.
	if kept.isAbandoned() || (prefersLater && !gone.isAbandoned()) {
		lost = kept.task
		kept.task = gone.task
		kept.values = gone.values
	}
	kept.merged = true
	kept.pinned = kept.pinned || gone.pinned
	kept.uncounted = kept.runs // the later submission gets all its attempts
	if gone.tickets != nil {
		f.moveTickets(earlier, later)
	}
	f.base.Dropped++
	f.coalesced++
	f.queue.Recycle(later)
	return lost
}

// moveTickets gives one task the futures of another, with their due times.
func (f *Dispatcher[T, K, R]) moveTickets(to, from *flowqueue.Task[item[T, K, R], K]) {
	kept := f.mergerOf(&to.Value)
	gone := from.Value.merger
	if gone != nil {
		kept.wanted.absorb(&gone.wanted)
		if p := gone.proxy; p != nil {
			p.ticket.leave()
			p.into = f.proxyOf(to)
			p.into.add(p.members, p.scheduled)
		}
	}
	for ticket := from.Value.tickets; ticket != nil; {
		next := ticket.next
		ticket.join(to)
		if gone == nil {
			f.noteWanted(kept, ticket)
		}
		if failure := to.Value.failure; failure != nil {
			ticket.tellCall(failure)
		}
		ticket.unlist()
		ticket = next
	}
}

// mergerOf returns the mergeState of a task, which it makes on first use. Until then the task
// has at most one ticket.
func (f *Dispatcher[T, K, R]) mergerOf(it *item[T, K, R]) *merger[T, K, R] {
	if it.merger == nil {
		it.merger = &merger[T, K, R]{}
		if it.tickets != nil {
			f.noteWanted(it.merger, it.tickets)
		}
	}
	return it.merger
}

func (f *Dispatcher[T, K, R]) noteWanted(m *merger[T, K, R], ticket *Submission[T, K, R]) {
	if f.limits.Scheduled {
		ticket.wanted = m.wanted.add(ticket.due, f.clock)
	}
}
