package flowpool

import (
	"context"
	"slices"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/inspection"
)

// Run is one call of a flow pool's handler, for a task or a batch. It belongs to one worker from
// Take to FinishAndLock, and nobody else changes the fields of its tasks that the worker reads.
type Run[T, K, R any] struct {
	queued      flowqueue.Run[item[T, K, R], K]
	outcomes    []outcome[R] // one for each of queued.Tasks, or none while ignoresSuccess holds
	flow        *Dispatcher[T, K, R]
	entry       *inspection.Entry[*Run[T, K, R]] // its place among the running tasks, if the pool lists them
	cancellable *poolimpl.Context                // nil unless a submitter can cancel the run
	ctx         context.Context                  // made on first use
	joint       *jointFailure                    // made on first use
	spender     *spender[T, K, R]                // made with ctx, in a pool with weight.rate
	waiter      *poolimpl.Worker                 // set while the run waits for its own pool; the lock guards it
	breakers    *breakerChanges[K]               // nil unless the run has opened or closed one
	nextSpare   *Run[T, K, R]                    // the one below it in spareRuns, while it is there
	runState
}

// runState is the part of a Run that holds no pointer, and so is cheap to reset.
type runState struct {
	attempt        int  // the highest among its tasks
	watchesContext bool // the end of a context may keep a task from starting
	ignoresSuccess bool // it has no outcomes unless its one task fails, since a success only has to be counted
	batchSize      int  // how many tasks the handler got

	// The pool's lock guards these two.
	liveTasks int  // how many of its tasks have not been cancelled
	claimed   bool // the worker is past workers.start, so a bulk call that is cancelled waits for the run

	skipped        bool // all its tasks were cancelled before it began
	called         bool // the batch handler has been called
	panicked       bool // its error is a panic
	returned       bool // runtime.Goexit has not ended it
	failed         bool // at least one of its tasks has failed
	marksApplied   bool // its errors have been searched for marks such as pools.Permanent
	hasVerdict     bool // the breakers have been told of it
	loggedBreakers bool // what that changed has been logged
	hasEndTime     bool // ended and draining are set
	draining       bool // a Drain was under way when the handler returned
	hookFailed     bool // the after hook has added to its error
	interrupted    bool // a Drain had interrupted the handler before the hook failed

	began, ended time.Duration // on the pool's clock; set only if the pool times its runs, or after a failure
	pause        time.Duration // what pools.Throttled has asked for, until that is applied
}

// Take returns the run that starts next, or nil. It runs under the lock.
func (f *Dispatcher[T, K, R]) Take() *Run[T, K, R] {
	timeIsFresh := f.timeIsFresh
	f.timeIsFresh = false
	if !f.queue.HasWorker() {
		return nil
	}
	if !timeIsFresh {
		f.advanceIfNeeded()
	}
	if f.callerWaits.Len > 0 {
		f.expire()
	}
	r := f.spareRun()
	if !f.queue.Pop(&r.queued) {
		return nil
	}
	f.prepareRun(r)
	return r
}

// spareRun returns the empty run that is to be used next.
func (f *Dispatcher[T, K, R]) spareRun() *Run[T, K, R] {
	if f.spareRuns == nil {
		f.spareRuns = &Run[T, K, R]{flow: f}
	}
	return f.spareRuns
}

// prepareRun makes the spare run, which the queue has just filled, ready for a worker.
func (f *Dispatcher[T, K, R]) prepareRun(r *Run[T, K, R]) {
	f.spareRuns = r.nextSpare
	f.base.Queued = f.queue.Len()
	f.timeIsFresh = true // The next Take or NeedsBalance clears this before the lock is released.
	if it := &r.queued.Tasks[0].Value; f.ignoresSuccess && it.submissions == nil {
		r.ignoresSuccess = true
		r.attempt = it.failedRuns() + 1
		return
	}
	f.prepareForOutcomes(r)
}

// prepareForOutcomes is the part of prepareRun for a run that somebody waits for or watches.
func (f *Dispatcher[T, K, R]) prepareForOutcomes(r *Run[T, K, R]) {
	r.outcomes = slices.Grow(r.outcomes, len(r.queued.Tasks))[:len(r.queued.Tasks)]
	fromExecute := false
	for _, t := range r.queued.Tasks {
		it := &t.Value
		f.endCallerWaits(it)
		r.attempt = max(r.attempt, it.attempt())
		it.run = r
		if it.fromExecute {
			fromExecute = true
		} else {
			// Any submission of a merged task may become its only one.
			r.watchesContext = r.watchesContext || it.merged || it.submissions.ctxDone != nil
		}
	}
	r.liveTasks = len(r.queued.Tasks)
	r.claimed = !r.watchesContext || !f.base.HasStart()
	if first := r.queued.Tasks[0]; !fromExecute && !first.Periodic {
		r.cancellable = f.newContext(r, &first.Value)
	}
	if f.config.Inspect {
		if r.entry == nil {
			r.entry = &inspection.Entry[*Run[T, K, R]]{}
		}
		f.activeRuns.Add(r.entry, r)
	}
}

// attempt returns the number of the task's next run.
func (it *item[T, K, R]) attempt() int {
	if it.submissions == nil {
		return it.failedRuns() + 1
	}
	return it.failedRuns() + 1 + int(it.submissions.priorAttempts)
}

// newContext returns the context of a run that its submitters can cancel, given its first task. Each run
// has its own, since the handler may keep it.
func (f *Dispatcher[T, K, R]) newContext(r *Run[T, K, R], it *item[T, K, R]) *poolimpl.Context {
	submission := it.submissions
	root := &f.base.Root
	ctx := &submission.ctx
	if submission.ctxUsed {
		ctx = &poolimpl.Context{}
	}
	submission.ctxUsed = true
	switch {
	case f.base.Batcher() != nil:
		ctx.InheritValues(r.batchValues(), root)
	case it.merged || submission.future.Origin == poolimpl.Scheduled:
		ctx.InheritValues(it.values, root)
	default:
		ctx.Inherit(submission.future.Context(), root)
	}
	return ctx
}

// giveUp notes that nobody wants one of the tasks of r any more. If that was the last, it returns
// the run's context for the caller to end. It runs under the lock.
func (r *Run[T, K, R]) giveUp(t *flowqueue.Task[item[T, K, R], K]) *poolimpl.Context {
	r.flow.queue.Seal(t)
	it := &t.Value
	if !it.givenUp {
		it.givenUp = true
		r.liveTasks--
	}
	if r.liveTasks > 0 {
		return nil
	}
	return r.cancellable
}

// releaseOutcomes undoes prepareForOutcomes. It also follows a run that ignored success, but failed.
func (f *Dispatcher[T, K, R]) releaseOutcomes(r *Run[T, K, R]) {
	if f.config.Inspect {
		f.activeRuns.Remove(r.entry)
	}
	if len(r.outcomes) == 1 {
		r.outcomes[0] = outcome[R]{} // faster than clear, which is a call
	} else {
		clear(r.outcomes)
	}
	r.outcomes = r.outcomes[:0]
	if r.cancellable != nil && f.base.Batcher() != nil {
		r.cancellable.End() // This runs none of the user's code, since no context governs a batch
	}
	if r.spender != nil {
		r.spender.ended = true
	}
	r.cancellable, r.spender, r.joint, r.breakers = nil, nil, nil, nil
}

// recycle frees the worker of r, whose tasks have all left it.
func (f *Dispatcher[T, K, R]) recycle(r *Run[T, K, R]) {
	f.queue.End(&r.queued)
	r.runState = runState{}
	r.ctx = nil
	r.nextSpare = f.spareRuns
	f.spareRuns = r
}

// Task returns the task of a run that is no batch.
func (r *Run[T, K, R]) Task() T { return r.queued.Tasks[0].Value.task }

// Begin reports whether r is to run. A task whose context has ended since Take is skipped, and
// a batch goes on without it.
func (r *Run[T, K, R]) Begin(w *poolimpl.Worker) bool { return r.begin(w.Started) }

// BeginAfterStart is Begin again, for a worker that has had to call workers.start in between.
func (r *Run[T, K, R]) BeginAfterStart() bool { return r.begin(true) }

func (r *Run[T, K, R]) begin(workerStarted bool) bool {
	f := r.flow
	if r.watchesContext {
		f.base.Lock()
		r.claimed = r.claimed || workerStarted
		r.skipped = r.isUnwanted()
		if r.skipped {
			for _, t := range r.queued.Tasks {
				f.queue.Seal(t) // A newcomer would join a run that never begins.
			}
		} else if len(r.outcomes) > 1 {
			f.trimBatch(r)
		}
		f.base.WakeAndUnlock()
	}
	if f.timesRuns {
		r.began = time.Since(f.clock.Epoch())
	}
	return !r.skipped
}

// trimBatch takes the tasks whose contexts have ended out of a batch that is about to begin. It runs under the lock.
func (f *Dispatcher[T, K, R]) trimBatch(r *Run[T, K, R]) {
	weight := f.queue.Weight()
	if !f.dropCancelled(r) {
		return
	}
	r.skipped = len(r.outcomes) == 0
	if !r.skipped { // A run that is skipped gets all its weight back later.
		f.advanceIfNeeded()
		f.queue.Spend(f.queue.Weight() - weight)
	}
	f.base.Balance()
}

// isUnwanted reports whether the contexts of all the submitters of r have ended.
func (r *Run[T, K, R]) isUnwanted() bool {
	for _, t := range r.queued.Tasks {
		if !t.Value.isUnwanted() {
			return false
		}
	}
	return true
}

// dropCancelled drops the tasks of r whose contexts have ended, and reports whether it had any.
// It runs under the lock.
func (f *Dispatcher[T, K, R]) dropCancelled(r *Run[T, K, R]) bool {
	var unwanted []removedTask[T, K, R]
	r.attempt = 0
	r.queued.Tasks = slices.DeleteFunc(r.queued.Tasks, func(t *flowqueue.Task[item[T, K, R], K]) bool {
		if !t.Value.isUnwanted() {
			r.attempt = max(r.attempt, t.Value.attempt())
			return false
		}
		ctx := r.giveUp(t)
		if ctx != nil && f.base.Batcher() != nil {
			ctx.End()
		}
		f.returnPlaces(&t.Value)
		f.queue.Done(t)
		removed := f.discard(t)
		removed.skipped = true
		unwanted = append(unwanted, removed)
		return true
	})
	r.outcomes = r.outcomes[:len(r.queued.Tasks)]
	f.dropLater(unwanted)
	return len(unwanted) > 0
}

// Context returns the context for the run's handler and hooks.
func (r *Run[T, K, R]) Context() context.Context {
	if r.ctx != nil {
		return r.ctx
	}
	t := r.queued.Tasks[0]
	root := &r.flow.base.Root
	switch {
	case r.cancellable != nil:
		r.ctx = r.cancellable
	case t.Periodic:
		r.ctx = &t.Value.submissions.series.Context
	case t.Value.values == nil:
		r.ctx = root.Bind(r.batchValues())
	default:
		r.ctx = root.Bind(t.Value.values)
	}
	if r.flow.spec.WeightRate.N > 0 {
		r.spender = &spender[T, K, R]{flow: r.flow}
		r.ctx = poolimpl.WithSpender(r.ctx, r.attempt, r.spender)
	} else {
		r.ctx = poolimpl.WithAttempt(r.ctx, r.attempt)
	}
	return r.ctx
}

// EndContext ends the context of a run that a submitter could have cancelled.
func (r *Run[T, K, R]) EndContext() {
	if r.cancellable != nil {
		r.cancellable.End()
	}
}

// RecordEndTime notes when the handler returned, since a back-off counts from then, and whether
// a Drain was under way. Only its first call counts.
func (r *Run[T, K, R]) RecordEndTime() {
	if !r.hasEndTime {
		r.ended = time.Since(r.flow.clock.Epoch())
		r.hasEndTime = true
		r.draining = r.flow.base.IsDraining()
	}
}

// MarkPanicked notes that the run's error is a panic of its own.
func (r *Run[T, K, R]) MarkPanicked() { r.panicked = true }

// MarkHookFailed notes that the after hook has added to the run's error, and so has left this outcome.
func (r *Run[T, K, R]) MarkHookFailed(outcome poolimpl.Failure) {
	r.hookFailed = true
	r.interrupted = outcome.Interrupted
	r.panicked = outcome.Panicked
}

// failure describes an error with which a task of r has ended, which may be nil. It follows RecordEndTime.
func (r *Run[T, K, R]) failure(err error) poolimpl.Failure {
	interrupted := r.interrupted
	if !r.hookFailed {
		interrupted = r.draining && r.flow.base.IsCausedByDrain(err, r.panicked)
	}
	return poolimpl.Failure{Err: err, Panicked: r.panicked, Interrupted: interrupted, HookFailed: r.hookFailed}
}

// MarkReturned notes that runtime.Goexit has not ended the run. Without it, no task is retried.
func (r *Run[T, K, R]) MarkReturned() { r.returned = true }

// Record takes the outcome of a run that is no batch.
func (r *Run[T, K, R]) Record(result R, err error) {
	if r.ignoresSuccess {
		if err == nil {
			return
		}
		// A task without a future needs nothing of prepareForOutcomes but an outcome.
		r.ignoresSuccess = false
		r.outcomes = append(r.outcomes, outcome[R]{})
	}
	r.noteOutcome(err != nil)
	r.outcomes[0].set(result, r.failure(err))
}

// RecordError is Record for a handler that has no result.
func (r *Run[T, K, R]) RecordError(err error) {
	var none R
	r.Record(none, err)
}

func (r *Run[T, K, R]) noteOutcome(failed bool) {
	r.failed = r.failed || failed
	if failed || r.flow.timesRuns {
		r.RecordEndTime()
	}
}
