package flowpool

import (
	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// The core decides when a task that waits for its own pool lends its place. This file passes that on to
// the flow queue. All of it runs under the lock.

// worker is the Dispatcher's view of one worker. It implements poolimpl.PlaceCounter.
type worker[T, K, R any] struct {
	flow *Dispatcher[T, K, R]
	core *poolimpl.Worker
	run  **Run[T, K, R] // the field in which the worker has its run, or nil
}

// InitWorker prepares a new worker, which keeps its run in *run.
func (f *Dispatcher[T, K, R]) InitWorker(w *poolimpl.Worker, run **Run[T, K, R]) {
	view := &worker[T, K, R]{flow: f, core: w, run: run}
	w.Places = view
	w.Promises = view.promises
	if f.base.Spec().Keyed {
		w.HoldsKeyOf = view.holdsKeyOf
	}
}

func (w *worker[T, K, R]) promises() (promises []*poolimpl.Promise) {
	if !w.HasPlace() {
		return nil
	}
	for _, t := range (*w.run).queued.Tasks {
		for s := t.Value.submissions; s != nil; s = s.next {
			promises = append(promises, &s.future.Promise)
		}
	}
	return promises
}

func (w *worker[T, K, R]) holdsKeyOf(future poolimpl.Canceler) bool {
	t := w.flow.config.SubmissionOf(future).task
	return t != nil && w.HasPlace() && w.flow.queue.HoldsKeyOf(&(*w.run).queued, t)
}

func (w *worker[T, K, R]) HasPlace() bool  { return *w.run != nil }
func (w *worker[T, K, R]) MayResume() bool { return w.flow.queue.MayResume(&(*w.run).queued) }

func (w *worker[T, K, R]) ChangeState(from, to poolimpl.WaitState) {
	q, run := &w.flow.queue, &(*w.run).queued
	switch from {
	case poolimpl.NotWaiting:
		(*w.run).waiter = w.core
		q.Suspend(run)
		if t := w.awaitedTask(); t != nil {
			q.ShareKeyWith(run, t)
		}
	case poolimpl.Lending:
		q.Reclaim(run)
	}
	switch to {
	case poolimpl.NotWaiting:
		(*w.run).waiter = nil
		q.Resume(run)
	case poolimpl.Lending:
		q.Lend(run)
	}
}

// awaitedTask returns the task for which the worker is beginning to wait, or nil.
func (w *worker[T, K, R]) awaitedTask() *flowqueue.Task[item[T, K, R], K] {
	future := w.core.Awaited()
	if future == nil {
		return nil
	}
	return w.flow.config.SubmissionOf(future).task
}

// startAwaited returns the task that takes a place which is lent to the given one, or nil if none can
// yet. While a task of a bulk call backs off, another of that call's may take the place.
func (f *Dispatcher[T, K, R]) startAwaited(task poolimpl.AwaitedTask) *poolimpl.Promise {
	f.advanceIfNeeded()
	f.expire()
	s := f.config.SubmissionOf(task.Future)
	if s.task == nil {
		return nil
	}
	if s.task.BackingOff() && s.siblings() != nil {
		s = s.siblings().nextToStart()
	}
	if s.task.Waiting() && !f.startOutOfTurn(s.task) {
		return nil
	}
	// A merged task has many futures, but needs only one place.
	if m := s.task.Value.mergeState; m != nil {
		if m.lentTo != nil && f.base.IsBorrowing(m.lentTo) {
			return m.lentTo
		}
		m.lentTo = &s.future.Promise
	}
	return &s.future.Promise
}

// startOutOfTurn gives a waiting task a worker if it may start now, and reports whether it did. If it may
// start later, the timer is set for that.
func (f *Dispatcher[T, K, R]) startOutOfTurn(t *flowqueue.Task[item[T, K, R], K]) bool {
	if f.base.HasStopped() || f.base.IsShutdownUnderWay() {
		return false // The shutdown decides what becomes of the task.
	}
	r := f.spareRun()
	for !f.queue.PopTask(&r.queued, t) {
		if start := f.queue.StartTime(t); start == instant.Never || !f.clock.Reached(start) {
			return false
		}
		f.advance()
	}
	f.prepareRun(r)
	f.config.Assign(r)
	return true
}

// returnPlaces follows each run of a task.
func (f *Dispatcher[T, K, R]) returnPlaces(it *item[T, K, R]) {
	for s := it.submissions; s != nil; s = s.next {
		f.base.ReturnPlaces(&s.future.Promise)
	}
}
