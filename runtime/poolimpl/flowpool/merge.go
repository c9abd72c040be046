package flowpool

import (
	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// mergedOut is the task that a merge has left out. It is zero if there was no merge.
type mergedOut[T any] struct {
	task      T
	needsDrop bool // the drop hook is to get it, and the pool cannot terminate until then
}

// drop gives the task to the drop hook, if there is one. The lock must be free.
func (m *mergedOut[T]) drop(b *poolimpl.Base[T]) {
	if m.needsDrop {
		b.Drop(poolimpl.Job[T]{Task: m.task}, pools.ErrCoalesced)
	}
}

// offer is the queue's Offer for the entry t of n, but passes over a task that t may not merge with.
func (f *Dispatcher[T, K, R]) offer(n *incomingTask[T, K, R], t *flowqueue.Task[item[T, K, R], K]) *flowqueue.Task[item[T, K, R], K] {
	for {
		admitted := f.queue.Offer(t)
		if admitted == nil || admitted == t || f.mayMerge(n, t, admitted) {
			return admitted
		}
		f.queue.Seal(admitted)
	}
}

// mayMerge reports whether the entry t of n may merge with target. It looks at the contexts of the
// target's submitters, since the pool hears of their ends only later.
func (f *Dispatcher[T, K, R]) mayMerge(n *incomingTask[T, K, R], t, target *flowqueue.Task[item[T, K, R], K]) bool {
	if target.Waiting() {
		// Without room for the weight of t, the target has to keep its own value, so that must still be wanted.
		return f.queue.MayReweigh(target, t.Weight) || !target.Value.isUnwanted()
	}
	// The worker may have decided already to skip a run that is unwanted.
	return !n.needsNewRun && !target.Value.isUnwanted()
}

// attachSubmitter links the submitter of t to admitted. If that is another task, t merges into it
// and is recycled.
func (f *Dispatcher[T, K, R]) attachSubmitter(t, admitted *flowqueue.Task[item[T, K, R], K]) (lost mergedOut[T]) {
	if f.spec.MaxWait > 0 && admitted.Waiting() {
		f.beginCallerWait(t)
	}
	submission := t.Value.submissions
	if t == admitted {
		if submission != nil {
			submission.task = t
			f.noteInBulkCall(submission)
		}
		return lost
	}
	weightFits := f.queue.MayReweigh(admitted, t.Weight)
	lost.task = f.merge(admitted, t, weightFits)
	if submission != nil {
		f.noteInBulkCall(submission)
	}
	lost.needsDrop = f.base.HasDropHook()
	if lost.needsDrop {
		f.base.AddHold()
	}
	return lost
}

// noteInBulkCall records a task that has just been admitted with its bulk call, where that is needed.
func (f *Dispatcher[T, K, R]) noteInBulkCall(s *Submission[T, K, R]) {
	switch {
	case f.base.Batcher() != nil:
		s.noteUnsent()
	case f.config.Assign != nil && f.spec.Retries():
		s.joinSiblings()
	}
}

// mergeInPlace merges n into the waiting task t without making an entry for it. Both must be from Execute.
func (f *Dispatcher[T, K, R]) mergeInPlace(t *flowqueue.Task[item[T, K, R], K], n *incomingTask[T, K, R]) {
	it := &t.Value
	it.merged = true
	it.renewAttempts(failures{})
	f.base.Dropped++
	f.coalesced++
	if f.spec.Coalesce == KeepLatest {
		it.task = n.task
	}
	if f.spec.BatchSize > 0 {
		it.ancestors = it.ancestors.Union(n.ancestors)
	} else if f.spec.Coalesce == KeepLatest {
		it.values = f.base.Root.ValuesOf(n.values)
	}
}

// merge folds later into earlier, which keeps its place in the queue, and returns the value that is left out.
//
// A value brings its weight along, so earlier keeps its own unless weightFits says that there is room for the
// other. It can keep an unwanted one only if its context has ended since offer or unblock looked at it. That
// is as if the context had ended just after the merge.
func (f *Dispatcher[T, K, R]) merge(earlier, later *flowqueue.Task[item[T, K, R], K], weightFits bool) (lost T) {
	kept, gone := &earlier.Value, &later.Value
	lost = gone.task
	if earlier.Waiting() { // The worker of an active task reads these fields without the lock.
		// A task whose context has ended must not start, even if it has yet to be withdrawn.
		replaces := kept.isUnwanted() || (f.prefersValue(gone, kept) && !gone.isUnwanted())
		if replaces && weightFits {
			lost = kept.task
			kept.takeValueOf(gone)
			f.queue.Reweigh(earlier, later.Weight)
		}
		kept.merged = true
		kept.ancestors = kept.ancestors.Union(gone.ancestors)
		kept.renewAttempts(gone.history())
		if kept.failures != nil && gone.failures != nil {
			kept.failures.firstRun = min(kept.failures.firstRun, gone.failures.firstRun)
		}
	}
	f.moveExecuteWait(earlier, later)
	kept.fromExecute = kept.fromExecute || gone.fromExecute
	if gone.submissions != nil {
		f.moveSubmissions(earlier, later)
	}
	f.base.Dropped++
	f.coalesced++
	f.recycleTask(later)
	return lost
}

// prefersValue reports whether coalesce.keep chooses the value of a task that merges over that of its target.
// The former is the newer, except under coalesce.by: there two tasks may run together, and fail in either order.
func (f *Dispatcher[T, K, R]) prefersValue(merging, target *item[T, K, R]) bool {
	if merging.arrival() < target.arrival() {
		return f.spec.Coalesce == KeepFirst
	}
	return f.spec.Coalesce == KeepLatest
}

// moveSubmissions gives one task the futures of another, with their due times.
func (f *Dispatcher[T, K, R]) moveSubmissions(to, from *flowqueue.Task[item[T, K, R], K]) {
	kept := f.mergeStateOf(&to.Value)
	gone := from.Value.mergeState
	if gone != nil {
		kept.wanted.absorb(&gone.wanted)
		if p := gone.proxy; p != nil {
			p.submission.leave()
			p.into = f.proxyOf(to)
			p.into.add(p.members, p.scheduled)
		}
	}
	for submission := from.Value.submissions; submission != nil; {
		next := submission.next
		submission.join(to)
		if gone == nil {
			f.noteWanted(kept, submission)
		}
		if failure := to.Value.lastFailure(); failure != nil {
			submission.notifyBulkCall(failure)
		}
		submission.moveToProxy()
		submission = next
	}
}

// mergeStateOf returns the mergeState of a task, which it makes on first use. Until then the task
// has at most one submission.
func (f *Dispatcher[T, K, R]) mergeStateOf(it *item[T, K, R]) *mergeState[T, K, R] {
	if it.mergeState == nil {
		it.mergeState = &mergeState[T, K, R]{}
		if it.submissions != nil {
			it.mergeState.lentTo = &it.submissions.future.Promise
			f.noteWanted(it.mergeState, it.submissions)
		}
	}
	return it.mergeState
}

func (f *Dispatcher[T, K, R]) noteWanted(m *mergeState[T, K, R], submission *Submission[T, K, R]) {
	if f.limits.Scheduled {
		submission.wanted = m.wanted.add(submission.due, f.clock)
	}
}
