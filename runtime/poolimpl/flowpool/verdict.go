package flowpool

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// fate is what becomes of one task of a run.
type fate[R any] struct {
	result R
	poolimpl.Failure
	delay time.Duration // the back-off before its next run
	stage stage

	final        bool // it is not to be retried
	together     bool // its error is that of the whole batch
	toldToWait   bool // pools.RetryAfter has set the delay
	givenUp      bool // its submitters had all given it up when it failed
	attemptsLeft bool // it would have run again, but for them or a stop
}

// stage says how far a task has got after its run. It advances before each hook is called, so if
// runtime.Goexit ends the goroutine there, the next one goes on from that point and no hook runs twice.
type stage uint8

const (
	running  stage = iota
	ran            // it has its outcome
	noticed        // the after hook has been called
	toRetry        // it is to run again
	retrying       // the retry hook has been called
	toEnd          // it has had its last run
	ended          // its futures are finished, and a failure is reported
)

// set gives a task the outcome of its run.
func (fate *fate[R]) set(result R, failure poolimpl.Failure) {
	fate.result = result
	fate.Failure = failure
	fate.stage = ran
	fate.final = failure.Panicked
}

// FinishAndLock ends each task of r or queues it again, and returns with the lock held. r may be
// nil. The caller then takes another run, or lowers Active and balances the pool.
func (f *Dispatcher[T, K, R]) FinishAndLock(r *Run[T, K, R]) {
	b := f.base
	switch {
	case r == nil:
		b.Lock()
		return
	case r.skipped:
		b.Lock()
		f.weed(r)
		f.queue.Refund(&r.queued)
	default:
		f.judge(r)
		f.tell(r)
		b.Lock()
		// The hooks ran without the lock, so a task may have been cancelled or the pool stopped.
		for f.overrule(r) {
			b.Unlock()
			f.tell(r)
			b.Lock()
		}
		f.account(r)
	}
	f.recycle(r)
}

// judge runs the after hook of a batch, and decides which tasks of r run again.
func (f *Dispatcher[T, K, R]) judge(r *Run[T, K, R]) {
	needsLock := false
	for i, t := range r.queued.Tasks {
		fate := &r.fates[i]
		if fate.stage == ran {
			fate.stage = noticed
			if f.config.After != nil {
				f.runAfter(r, t.Value.task, fate)
			}
		}
		if fate.stage != noticed {
			continue
		}
		fate.final = fate.final || fate.Err == nil || !r.returned
		// A cancellation changes the list of tickets only if the task has merged, so any other
		// task can end without the lock.
		if fate.final && !t.Value.merged {
			fate.stage = toEnd
		} else {
			needsLock = true
		}
	}
	if r.failed && f.spec.Retries() {
		r.obeyMarks()
	}
	if needsLock {
		f.base.Lock()
		defer f.base.Unlock()
		f.judgeLocked(r)
	}
}

// obeyMarks looks for pools.Permanent and pools.RetryAfter in each failure of r, once.
func (r *Run[T, K, R]) obeyMarks() {
	if r.obeyed {
		return
	}
	r.obeyed = true
	for i := range r.fates {
		if fate := &r.fates[i]; fate.Err != nil {
			fate.obeyMarks()
		}
	}
}

// tell runs the retry and error hooks for the tasks of r, and finishes the futures of those
// that end. The lock must be free.
func (f *Dispatcher[T, K, R]) tell(r *Run[T, K, R]) {
	for i, t := range r.queued.Tasks {
		switch fate := &r.fates[i]; fate.stage {
		case toRetry:
			fate.stage = retrying
			f.announceRetry(r, &t.Value, fate)
		case toEnd:
			fate.stage = ended
			f.end(r, t, fate)
		}
	}
}

// end finishes the futures of a task that has had its last run, and reports its failure. For a
// periodic task, that is the last run of one period, and the future stays open.
func (f *Dispatcher[T, K, R]) end(r *Run[T, K, R], t *flowqueue.Task[item[T, K, R], K], fate *fate[R]) {
	it := &t.Value
	if fate.givenUp && !t.Periodic {
		fate.Err = r.lastError(it, fate)
	}
	report := false
	if t.Periodic {
		series := it.tickets.series
		defer series.AskCalendar(&f.base.Lifecycle, func(err error) { f.report(r.Context(), it.task, err, nil) })
		if fate.Err != nil {
			report, *series.LossSlot() = f.base.DecideFailure(it.task, fate.Failure, it.tickets.audience())
		}
	} else if fate.Err != nil || it.tickets != nil {
		report = f.finish(it, fate.result, fate.Failure)
	}
	if report {
		f.report(r.Context(), it.task, fate.Err, r.jointFailureOf(fate))
	}
}

// finish gives the futures of a task its outcome, and reports whether a failure is to be reported.
func (f *Dispatcher[T, K, R]) finish(it *item[T, K, R], result R, failure poolimpl.Failure) (report bool) {
	var lost *poolimpl.Loss
	// A task from Submit has no ticket left if its caller has settled its own future.
	if failure.Err != nil && (it.pinned || it.tickets != nil) {
		report, lost = f.base.DecideFailure(it.task, failure, it.audience())
	}
	shared := it.merged || f.base.Batcher() != nil
	for ticket := it.tickets; ticket != nil; ticket = ticket.next {
		ticket.future.Result = result
		ticket.finish(poolimpl.WithLoss(ticket.explain(failure.Err, shared), lost), true)
	}
	return report
}

// report gives a failure to the error hook, or else to the log. ctx is that of the task's run, and
// joint is nil unless the failure is that of a whole batch.
func (f *Dispatcher[T, K, R]) report(ctx context.Context, task T, err error, joint *jointFailure) {
	switch {
	case f.config.OnError != nil:
		f.base.CallHook("hooks.error", func() { f.config.OnError(poolimpl.HookContext(ctx), task, err) })
	case joint == nil:
		f.base.LogFailure(task, err)
	case !joint.loggedFailure:
		joint.loggedFailure = true
		f.base.Reporter().FailedWith("batch", err, joint.size)
	}
}

// account queues the tasks of r that run again, and counts and settles the others.
func (f *Dispatcher[T, K, R]) account(r *Run[T, K, R]) {
	b := f.base
	if r.called {
		f.batches++
	}
	for i, t := range r.queued.Tasks {
		fate := &r.fates[i]
		it := &t.Value
		it.run = nil
		if fate.stage == retrying {
			f.requeue(r, t, fate)
			if it.merger != nil && f.limits.Scheduled {
				f.postpone(t) // since the submitter that wanted this run may have left during it
			}
			continue
		}
		b.Completed += uint64(t.Size())
		if fate.Err != nil {
			b.Failed++
		}
		if f.config.Stopwatch != nil {
			f.config.Stopwatch.Record(t.Due, r.began, r.ended)
		}
		if t.Periodic && f.rearm(t, fate) {
			continue
		}
		if it.tickets != nil {
			it.seal()
			it.settle()
		}
		if it.bundle != nil {
			f.spareBundles.put(it.bundle)
		}
		f.queue.Done(t)
		f.queue.Recycle(t)
	}
}

// settle settles the futures of a task whose tickets have been detached.
func (it *item[T, K, R]) settle() {
	for ticket := it.tickets; ticket != nil; {
		next := ticket.next
		ticket.prev, ticket.next = nil, nil
		ticket.future.Settle()
		ticket = next
	}
}
