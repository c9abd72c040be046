package flowpool

import (
	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// loser is the value that a merge has left out, if the drop hook is to hear of one.
type loser[T any] struct {
	task T
	held bool // it holds up termination until it is dropped
}

// drop gives it to the hook, once the lock is free.
func (l *loser[T]) drop(b *poolimpl.Base[T]) {
	if l.held {
		b.Drop(poolimpl.Job[T]{Task: l.task}, pools.ErrCoalesced)
	}
}

// adopt makes admitted the task of t's submitter. Unless the two are one, t is gone afterwards.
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
	if lost.task, lost.held = f.merge(admitted, t), f.base.HasDropHook(); lost.held {
		f.base.AddHold()
	}
	return lost
}

// absorb is the short way for a newcomer to merge, where no future or hook is involved. It reports
// whether it could be taken.
func (f *Dispatcher[T, K, R]) absorb(n *newcomer[T, K, R]) bool {
	if n.ticket != nil || f.base.HasDropHook() {
		return false
	}
	t := f.queue.MergeTarget(n.key)
	if t == nil || !t.Value.pinned {
		return false
	}
	if f.limits.Coalesce == KeepLatest {
		t.Value.task, t.Value.values = n.task, poolimpl.ValuesOf(n.values)
	}
	t.Value.merged, t.Value.uncounted = true, t.Value.runs
	f.base.Dropped++
	f.coalesced++
	return true
}

// merge folds the later of two tasks into the earlier, and returns the value that is left out.
func (f *Dispatcher[T, K, R]) merge(earlier, later *flowqueue.Task[item[T, K, R], K]) (lost T) {
	kept, gone := &earlier.Value, &later.Value
	// A task whose context has ended must not start, even if it has yet to be withdrawn.
	if lost = gone.task; kept.isAbandoned() || f.spec.Coalesce == KeepLatest && !gone.isAbandoned() {
		lost, kept.task, kept.values = kept.task, gone.task, gone.values
	}
	kept.merged, kept.pinned = true, kept.pinned || gone.pinned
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
	kept, gone := f.mergerOf(&to.Value), from.Value.merger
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

// mergerOf returns the merger of a task. Until it has one, the task has at most one ticket.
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
