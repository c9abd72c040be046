package flowpool

import (
	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// The core decides when a task that waits for its own pool lends its place. This file passes that on to
// the flow queue. All of it runs under the lock.

// worker is the Dispatcher's view of one worker. It implements poolimpl.PlaceCounter.
type worker[T, K, R any] struct {
	flow *Dispatcher[T, K, R]
	run  **Run[T, K, R] // the field in which the worker has its run, or nil
}

// InitWorker prepares a new worker, which keeps its run in *run.
func (f *Dispatcher[T, K, R]) InitWorker(w *poolimpl.Worker, run **Run[T, K, R]) {
	view := &worker[T, K, R]{flow: f, run: run}
	w.Places = view
	w.Runs = view.runs
	w.HoldsKeyOf = view.holdsKeyOf
}

func (w *worker[T, K, R]) runs(future poolimpl.Canceler) bool {
	t := w.flow.config.SubmissionOf(future).task
	return t != nil && w.HasPlace() && (*w.run).queued.Has(t)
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
		q.Suspend(run)
	case poolimpl.Lending:
		q.Reclaim(run)
	}
	switch to {
	case poolimpl.NotWaiting:
		q.Resume(run)
	case poolimpl.Lending:
		q.Lend(run)
	}
}

// startAwaited gives a task a worker if it may start now, and reports whether it has one. If it may start
// later, the timer is set for that.
func (f *Dispatcher[T, K, R]) startAwaited(task poolimpl.AwaitedTask) bool {
	t := f.config.SubmissionOf(task.Future).task
	if t == nil || !t.Waiting() {
		return t != nil
	}
	if f.base.HasStopped() || f.base.IsShutdownUnderWay() {
		return false // The shutdown decides what becomes of the task.
	}
	r := f.spareRun()
	for {
		f.advanceIfNeeded()
		if f.queue.PopTask(&r.queued, t) {
			f.prepareRun(r)
			f.config.Assign(r)
			return true
		}
		if start := f.queue.StartTime(t); start == instant.Never || !f.clock.Reached(start) {
			return false
		}
	}
}

// returnPlaces follows each run of a task.
func (f *Dispatcher[T, K, R]) returnPlaces(it *item[T, K, R]) {
	for s := it.submissions; s != nil; s = s.next {
		f.base.ReturnPlaces(&s.future.Promise)
	}
}
