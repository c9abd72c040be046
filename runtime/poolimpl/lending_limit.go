package poolimpl

import (
	"iter"
	"slices"
)

// A task may wait at the limit of a group for one of the group's tasks to end. Those may in turn be
// waiting for it, directly or through other tasks. Such a circle of waits is broken by lending the place
// to another of the group's tasks or, if there is none that can end, by passing the limit.

// GroupLimit is the limit of one group. The pool's lock guards it.
type GroupLimit struct {
	// Reconsider makes the callers that wait at the limit choose again. It runs on a goroutine of its own.
	Reconsider func()

	keyed []*loan // the waits at the limit in a pool with keys, and some that have ended
}

// BeginWaitAtLimit is BeginWait for the first of tasks that can end while the callers at limit wait.
// If there is none, it does nothing and reports false. The call must be from inside.
func (c *Caller) BeginWaitAtLimit(limit *GroupLimit, tasks iter.Seq[AwaitedTask]) (awaited AwaitedTask, found bool) {
	l := c.pool
	l.Lock()
	defer l.wakeThenUnlock()
	limit.keyed = slices.DeleteFunc(limit.keyed, func(ln *loan) bool { return ln.state == NotWaiting || ln.state == Resuming })
	for task := range tasks {
		if l.canEnd(task, c.worker, limit) {
			ln := &loan{worker: c.worker, awaited: task, limit: limit}
			c.beginLoan(ln)
			if c.worker.HoldsKeyOf != nil {
				limit.keyed = append(limit.keyed, ln)
			}
			return task, true
		}
	}
	return awaited, false
}

// canEnd reports whether task can end while w, and the others at limit, wait.
func (l *Lifecycle) canEnd(task AwaitedTask, w *Worker, limit *GroupLimit) bool {
	for needed, wait := range l.chainOfWaits(task) {
		holdsKey := func(other *loan) bool { return other.worker.HoldsKeyOf(needed.Future) }
		if w.blocks(needed) || (wait != nil && wait.limit == limit) || slices.ContainsFunc(limit.keyed, holdsKey) {
			return false
		}
	}
	return true
}

// breakCircle precedes a new wait. If that closes a circle, those in it that wait at a limit choose again.
func (l *Lifecycle) breakCircle(ln *loan) {
	var limit *GroupLimit
	for needed, wait := range l.chainOfWaits(ln.awaited) {
		if limit != nil && ln.worker.blocks(needed) {
			go limit.Reconsider()
			return
		}
		if wait != nil && wait.limit != nil {
			limit = wait.limit
		}
	}
}

// chainOfWaits yields task, the task that it waits for, and so on, each with its wait or else nil.
func (l *Lifecycle) chainOfWaits(task AwaitedTask) iter.Seq2[AwaitedTask, *loan] {
	return func(yield func(AwaitedTask, *loan) bool) {
		// A longer chain would be a circle that the user's own tasks have made.
		for steps := 0; task.Promise != nil && steps <= l.loans.count; steps++ {
			wait := l.loans.byWaitingTask[task.Promise]
			if wait != nil && wait.state == Resuming {
				wait = nil
			}
			if !yield(task, wait) || wait == nil {
				return
			}
			task = wait.awaited
		}
	}
}
