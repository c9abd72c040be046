package poolimpl

import (
	"runtime"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
	"github.com/poolgen/poolgen/runtime/pools"
)

// unfinished is a task that has left a flow pool before its last run.
type unfinished[T, K, R any] struct {
	task    T
	tickets *Ticket[T, K, R]
	failure error // of its last run, if it had one
	reason  error // nil if its submitters gave it up, each for its own reason
	skipped bool  // they did so once it had a worker
}

// takeOut ends a task that the queue no longer has.
func (f *Flow[T, K, R]) takeOut(t *flow.Task[item[T, K, R], K]) unfinished[T, K, R] {
	it := &t.Value
	it.seal()
	if t.Periodic {
		f.endSeries(it.tickets)
	}
	u := unfinished[T, K, R]{task: it.task, tickets: it.tickets, failure: it.failure}
	f.queue.Recycle(t)
	return u
}

// discard is takeOut for a task that goes to the drop hook.
func (f *Flow[T, K, R]) discard(t *flow.Task[item[T, K, R], K]) unfinished[T, K, R] {
	f.base.Dropped++
	return f.takeOut(t)
}

// drop gives u to the drop hook and fails its futures, and releases the hold that was taken for it.
func (u unfinished[T, K, R]) drop(b *Base[T], unattended bool) {
	reason := u.reason
	if reason == nil {
		reason = u.tickets.future.CancelError()
	}
	defer b.release()
	defer u.Fail(u.reason)
	if !u.skipped || !b.Reclaim(u.task, reason) {
		b.tellDrop(u.task, after(u.failure, reason), unattended)
	}
}

// dropLater drops tasks on a goroutine of its own, for a caller that cannot wait for the hook.
func (f *Flow[T, K, R]) dropLater(tasks []unfinished[T, K, R]) {
	if b := f.base; len(tasks) > 0 {
		b.holds += len(tasks) + 1
		b.callers++ // so that WaitIdle waits too
		go b.inBackground(0, len(tasks), func(i int) { tasks[i].drop(b, true) }, func() { b.callers-- })
	}
}

// Fail fails every future of u. With the two below, it makes u an Outcome.
func (u unfinished[T, K, R]) Fail(reason error) {
	for t := u.tickets; t != nil; {
		next, err := t.next, reason
		if t.prev, t.next = nil, nil; err == nil {
			err = t.future.CancelError()
		}
		t.fail(after(u.failure, err))
		t = next
	}
}

func (u unfinished[T, K, R]) Settle()            {}
func (u unfinished[T, K, R]) promised() *promise { return &u.tickets.future.promise }

// outcome returns the future of a task that is not admitted, or nil.
func (t *Ticket[T, K, R]) outcome() Outcome {
	if t == nil {
		return nil
	}
	return unfinished[T, K, R]{tickets: t}
}

// handBack empties the queue for ShutdownNow.
func (f *Flow[T, K, R]) handBack(take func(Unrun[T])) {
	f.queue.Pause(false)
	now, wall := f.clock.Tick(), wallNow() // read once, so that equal slots keep their order
	trueDue := func(t *flow.Task[item[T, K, R], K]) time.Duration {
		return t.Value.tickets.series.trueDue(t.Due, now, wall)
	}
	for t, more := f.queue.TakeBack(trueDue); more; t, more = f.queue.TakeBack(trueDue) {
		if f.base.Queued = f.queue.Len(); t != nil {
			take(f.takeOut(t).unrun())
		}
		if f.base.isTired() {
			f.base.unlocked(runtime.Gosched)
		}
	}
}

func (u unfinished[T, K, R]) unrun() Unrun[T] {
	if u.tickets == nil {
		return Unrun[T]{Task: u.task}
	}
	return Unrun[T]{Task: u.task, Future: u}
}

// shutDown lifts what would keep Close waiting for ever.
func (f *Flow[T, K, R]) shutDown() {
	f.queue.Pause(false)
	f.hurry(1)
	spec := f.base.flow
	if !spec.Scheduled || spec.PeriodicAfterShutdown && spec.DelayedAfterShutdown {
		return
	}
	f.tick()
	step := f.queue.Purge(!spec.PeriodicAfterShutdown, !spec.DelayedAfterShutdown)
	var doomed []unfinished[T, K, R]
	f.base.startChore(func() bool {
		t, more := step()
		if t != nil {
			u := f.discard(t)
			u.reason = pools.ErrShutdown
			doomed = append(doomed, u)
		}
		if f.base.Queued = f.queue.Len(); !more {
			f.dropLater(doomed)
		}
		return more
	})
}
