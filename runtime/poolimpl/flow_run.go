package poolimpl

import (
	"context"
	"slices"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
)

// Run is one call of a flow pool's handler, for a task or a batch. It is its worker's from
// Take to ConcludeAndLock, and nobody else changes what it reads of its tasks.
type Run[T, K, R any] struct {
	queued flow.Run[item[T, K, R], K]
	fates  []fate[R] // one for each of queued.Tasks
	flow   *Flow[T, K, R]
	listed *node[listing[T, K, R]] // under Inspect
	batch  []T                     // for the handler
	own    *Context                // if a submitter can cancel the run
	ctx    context.Context         // once it has been asked for
	progress
}

// progress is the part of a Run that holds no pointer, and so is cheap to reset.
type progress struct {
	attempt  int  // the highest among its tasks
	governed bool // the end of a context may keep a task from starting

	skipped, called      bool
	panicked, returned   bool
	stamped, interrupted bool
	began, ended         time.Duration // if anything needs them
}

// Take returns the run that starts next, or nil. It runs under the lock.
func (f *Flow[T, K, R]) Take() *Run[T, K, R] {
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
	f.timeHolds = true // until the next Take or Unbalanced, before the lock is released
	r.fates = slices.Grow(r.fates, len(r.queued.Tasks))[:len(r.queued.Tasks)]
	for _, t := range r.queued.Tasks {
		r.attempt = max(r.attempt, t.Value.attempt())
		r.governed = r.governed || !t.Value.pinned && t.Value.tickets.ended != nil
	}
	if t := r.queued.Tasks[0]; !t.Value.pinned && !t.Periodic && f.base.spec.Flow.BatchSize == 0 {
		r.own = t.Value.newContext(&f.base.Root)
	}
	if f.Inspect {
		if r.listed == nil {
			r.listed = &node[listing[T, K, R]]{}
		}
		r.listed.value = listing[T, K, R]{r, time.Now()}
		f.roster.pushLast(r.listed)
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

// newContext returns one for a run that the task's submitters can cancel. Each run has its own,
// since the handler may keep it.
func (it *item[T, K, R]) newContext(root *Root) *Context {
	ticket := it.tickets
	if it.ctx = &ticket.ctx; ticket.lent {
		it.ctx = &Context{}
	}
	if ticket.lent = true; it.merged || ticket.future.Scheduled {
		it.ctx.Detach(it.values, root)
	} else {
		it.ctx.Govern(ticket.future.ctx, root)
	}
	return it.ctx
}

// recycle frees the worker of r, whose tasks have all left it.
func (f *Flow[T, K, R]) recycle(r *Run[T, K, R]) {
	if f.queue.End(&r.queued); f.Inspect {
		f.roster.remove(r.listed)
	}
	if len(r.fates) == 1 {
		r.fates[0] = fate[R]{} // which saves a call
	} else {
		clear(r.fates)
	}
	clear(r.batch)
	r.fates, r.batch, r.own, r.ctx, r.progress = r.fates[:0], r.batch[:0], nil, nil, progress{}
	f.spareRuns = append(f.spareRuns, r)
}

// Task returns the task of a run that is no batch.
func (r *Run[T, K, R]) Task() T { return r.queued.Tasks[0].Value.task }

// Begin reports whether r is to run. It is not if the context of its task has ended since Take;
// a batch goes on without such tasks.
func (r *Run[T, K, R]) Begin() bool {
	f := r.flow
	if r.governed {
		f.base.Lock()
		r.skipped = !slices.ContainsFunc(r.queued.Tasks, func(t *flow.Task[item[T, K, R], K]) bool { return !t.Value.isAbandoned() })
		if !r.skipped && len(r.fates) > 1 && f.weed(r) {
			r.skipped = len(r.fates) == 0
			f.base.balance()
		}
		f.base.unlock()
	}
	if f.Stopwatch != nil {
		r.began = f.Stopwatch.Now()
	}
	return !r.skipped
}

// weed drops the abandoned tasks of r, and reports whether it had any.
func (f *Flow[T, K, R]) weed(r *Run[T, K, R]) bool {
	var abandoned []unfinished[T, K, R]
	r.attempt = 0
	r.queued.Tasks = slices.DeleteFunc(r.queued.Tasks, func(t *flow.Task[item[T, K, R], K]) bool {
		if !t.Value.isAbandoned() {
			r.attempt = max(r.attempt, t.Value.attempt())
			return false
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
	r.ctx = withAttempt(r.ctx, r.attempt)
	return r.ctx
}

// EndContext ends the context of a run that a submitter could have cancelled.
func (r *Run[T, K, R]) EndContext() {
	if r.own != nil {
		r.own.End()
	}
}

// Stamp notes that the handler has returned, for a back-off to count from and a Drain to go by.
func (r *Run[T, K, R]) Stamp() {
	if !r.stamped {
		r.ended, r.stamped = time.Since(r.flow.clock.epoch), true
		r.interrupted = r.flow.base.Draining()
	}
}

// Panicked notes that the run's error is a panic of its own.
func (r *Run[T, K, R]) Panicked() { r.panicked = true }

// Stands notes that the run's error is not the doing of a Drain. It follows Stamp.
func (r *Run[T, K, R]) Stands() { r.interrupted = false }

// Returned notes that runtime.Goexit has not ended the run. Without it, no task is retried.
func (r *Run[T, K, R]) Returned() { r.returned = true }

// Record takes the outcome of a run that is no batch.
func (r *Run[T, K, R]) Record(result R, err error) {
	r.fates[0].set(result, err, r.panicked)
	r.recorded(err != nil)
}

// RecordError is Record for a handler that has no result.
func (r *Run[T, K, R]) RecordError(err error) {
	var none R
	r.Record(none, err)
}

func (r *Run[T, K, R]) recorded(failed bool) {
	if failed || r.flow.Stopwatch != nil {
		r.Stamp()
	}
}
