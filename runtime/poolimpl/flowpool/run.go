package flowpool

import (
	"context"
	"slices"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/inspection"
)

// Run is one call of a flow pool's handler, for a task or a batch. It is its worker's from
// Take to FinishAndLock, and nobody else changes what it reads of its tasks.
type Run[T, K, R any] struct {
	queued flowqueue.Run[item[T, K, R], K]
	fates  []fate[R] // one for each of queued.Tasks
	flow   *Dispatcher[T, K, R]
	listed *inspection.Entry[*Run[T, K, R]] // under Inspect
	own    *poolimpl.Context                // if a submitter can cancel the run
	ctx    context.Context                  // once it has been asked for
	joint  *jointFailure                    // once it has been asked for
	progress
}

// progress is the part of a Run that holds no pointer, and so is cheap to reset.
type progress struct {
	attempt   int  // the highest among its tasks
	governed  bool // the end of a context may keep a task from starting
	batchSize int  // how many tasks the handler got

	// The pool's lock guards these two.
	wanted  int  // its tasks that somebody has not given up
	claimed bool // the callers wait for it; see claim.go

	skipped, called         bool
	panicked, returned      bool
	stamped, draining       bool
	failed                  bool          // one of its tasks has
	obeyed                  bool          // the marks on the failures have been read
	hookFailed, interrupted bool          // see MarkHookFailed
	began, ended            time.Duration // if anything needs them
}

// Take returns the run that starts next, or nil. It runs under the lock.
func (f *Dispatcher[T, K, R]) Take() *Run[T, K, R] {
	timeHolds := f.timeHolds
	if f.timeHolds = false; !f.queue.HasWorker() {
		return nil
	}
	if !timeHolds {
		f.tick()
	}
	if len(f.spareRuns) == 0 {
		f.spareRuns = append(f.spareRuns, &Run[T, K, R]{flow: f})
	}
	last := len(f.spareRuns) - 1
	r := f.spareRuns[last]
	if !f.queue.Pop(&r.queued) {
		return nil
	}
	f.spareRuns, f.base.Queued = f.spareRuns[:last], f.queue.Len()
	f.timeHolds = true // until the next Take or NeedsBalance, before the lock is released
	r.fates = slices.Grow(r.fates, len(r.queued.Tasks))[:len(r.queued.Tasks)]
	pinned := false
	for _, t := range r.queued.Tasks {
		it := &t.Value
		r.attempt = max(r.attempt, it.attempt())
		if it.pinned {
			pinned = true
		} else {
			it.run = r
			// Any ticket of a merged task may become its only one.
			r.governed = r.governed || it.merged || it.tickets.ended != nil
		}
	}
	r.wanted = len(r.queued.Tasks)
	r.claimed = !r.governed || !f.base.HasStart()
	if first := r.queued.Tasks[0]; !pinned && !first.Periodic {
		r.own = f.newContext(&first.Value)
	}
	if f.config.Inspect {
		if r.listed == nil {
			r.listed = &inspection.Entry[*Run[T, K, R]]{}
		}
		f.roster.Add(r.listed, r)
	}
	return r
}

// attempt returns the number of the task's next run.
func (it *item[T, K, R]) attempt() int {
	if it.tickets == nil {
		return it.runs + 1
	}
	return it.runs + 1 + int(it.tickets.earlier)
}

// newContext returns one for a run that its submitters can cancel, given its first task. Each run
// has its own, since the handler may keep it.
func (f *Dispatcher[T, K, R]) newContext(it *item[T, K, R]) *poolimpl.Context {
	ticket, root := it.tickets, &f.base.Root
	ctx := &ticket.ctx
	if ticket.lent {
		ctx = &poolimpl.Context{}
	}
	ticket.lent = true
	switch {
	case f.base.Batcher() != nil:
		ctx.InheritValues(context.Background(), root)
	case it.merged || ticket.future.Origin == poolimpl.Scheduled:
		ctx.InheritValues(it.values, root)
	default:
		ctx.Inherit(ticket.future.Context(), root)
	}
	return ctx
}

// giveUp notes that nobody wants one of the tasks of r any more. If that was the last, it returns
// the run's context for the caller to end. It runs under the lock.
func (r *Run[T, K, R]) giveUp(it *item[T, K, R]) *poolimpl.Context {
	if !it.givenUp {
		it.givenUp = true
		r.wanted--
	}
	if r.wanted > 0 {
		return nil
	}
	return r.own
}

// recycle frees the worker of r, whose tasks have all left it.
func (f *Dispatcher[T, K, R]) recycle(r *Run[T, K, R]) {
	if f.queue.End(&r.queued); f.config.Inspect {
		f.roster.Remove(r.listed)
	}
	if len(r.fates) == 1 {
		r.fates[0] = fate[R]{} // which saves a call
	} else {
		clear(r.fates)
	}
	if r.own != nil && f.base.Batcher() != nil {
		r.own.End() // which runs none of the user's code, since no context governs a batch
	}
	r.fates, r.progress = r.fates[:0], progress{}
	r.own, r.ctx, r.joint = nil, nil, nil
	f.spareRuns = append(f.spareRuns, r)
}

// Task returns the task of a run that is no batch.
func (r *Run[T, K, R]) Task() T { return r.queued.Tasks[0].Value.task }

// Begin reports whether r is to run. It is not if the context of its task has ended since Take;
// a batch goes on without such tasks.
func (r *Run[T, K, R]) Begin(w *poolimpl.Worker) bool { return r.begin(w.Started) }

// BeginAfterStart is Begin again, for a worker that has had to call workers.start in between.
func (r *Run[T, K, R]) BeginAfterStart() bool { return r.begin(true) }

func (r *Run[T, K, R]) begin(claim bool) bool {
	f := r.flow
	if r.governed {
		f.base.Lock()
		r.claimed = r.claimed || claim
		r.skipped = !slices.ContainsFunc(r.queued.Tasks, func(t *flowqueue.Task[item[T, K, R], K]) bool { return !t.Value.isAbandoned() })
		if !r.skipped && len(r.fates) > 1 && f.weed(r) {
			r.skipped = len(r.fates) == 0
			f.base.Balance()
		}
		f.base.WakeAndUnlock()
	}
	if f.config.Stopwatch != nil {
		r.began = f.config.Stopwatch.Now()
	}
	return !r.skipped
}

// weed drops the abandoned tasks of r, and reports whether it had any.
func (f *Dispatcher[T, K, R]) weed(r *Run[T, K, R]) bool {
	var abandoned []unfinished[T, K, R]
	r.attempt = 0
	r.queued.Tasks = slices.DeleteFunc(r.queued.Tasks, func(t *flowqueue.Task[item[T, K, R], K]) bool {
		if !t.Value.isAbandoned() {
			r.attempt = max(r.attempt, t.Value.attempt())
			return false
		}
		if ctx := r.giveUp(&t.Value); ctx != nil && f.base.Batcher() != nil {
			ctx.End()
		}
		f.queue.Done(t)
		u := f.discard(t)
		u.skipped = true
		abandoned = append(abandoned, u)
		return true
	})
	r.fates = r.fates[:len(r.queued.Tasks)]
	f.dropLater(abandoned)
	return len(abandoned) > 0
}

// Context returns that of the run.
func (r *Run[T, K, R]) Context() context.Context {
	if r.ctx != nil {
		return r.ctx
	}
	switch t, root := r.queued.Tasks[0], &r.flow.base.Root; {
	case r.own != nil:
		r.ctx = r.own
	case t.Periodic:
		r.ctx = &t.Value.tickets.series.Context
	case t.Value.values == nil:
		r.ctx = root.Context()
	default:
		r.ctx = root.Bind(t.Value.values)
	}
	r.ctx = poolimpl.WithAttempt(r.ctx, r.attempt)
	return r.ctx
}

// EndContext ends the context of a run that a submitter could have cancelled.
func (r *Run[T, K, R]) EndContext() {
	if r.own != nil {
		r.own.End()
	}
}

// RecordEndTime notes that the handler has returned, for a back-off to count from and a Drain to go by.
func (r *Run[T, K, R]) RecordEndTime() {
	if !r.stamped {
		r.ended, r.stamped = time.Since(r.flow.clock.Epoch()), true
		r.draining = r.flow.base.IsDraining()
	}
}

// MarkPanicked notes that the run's error is a panic of its own.
func (r *Run[T, K, R]) MarkPanicked() { r.panicked = true }

// MarkHookFailed notes that the after hook has added to the run's error, and whether a Drain had
// interrupted the handler before that.
func (r *Run[T, K, R]) MarkHookFailed(interrupted bool) {
	r.hookFailed, r.interrupted = true, interrupted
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
	r.recorded(err != nil)
	r.fates[0].set(result, r.failure(err))
}

// RecordError is Record for a handler that has no result.
func (r *Run[T, K, R]) RecordError(err error) {
	var none R
	r.Record(none, err)
}

func (r *Run[T, K, R]) recorded(failed bool) {
	r.failed = r.failed || failed
	if failed || r.flow.config.Stopwatch != nil {
		r.RecordEndTime()
	}
}
