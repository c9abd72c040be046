package poolimpl

import "github.com/poolgen/poolgen/runtime/pools"

// This file decides, for every kind of pool, who hears of a task that did not succeed: the caller
// of Drain, a hook, the log, whoever has its future, or else the caller of Close.

// Failure is how the last run of a task went wrong.
type Failure struct {
	Err error
	// Panicked says that the handler or a hook panicked. A panic is always reported.
	Panicked bool
	// Interrupted says that the handler failed after a Drain had stopped the pool.
	Interrupted bool
	// HookFailed says that the after hook failed, which no Drain explains.
	HookFailed bool
	// CallerExited says that runtime.Goexit is ending a submitter that ran its own task, and
	// which will therefore never get the future.
	CallerExited bool
	// SeriesLoss is nil unless the task is periodic, so that its future outlives the run. It then
	// gets the loss that the future would have held.
	SeriesLoss **Loss
}

// Recipients is who stands to get the outcome of a task.
type Recipients struct {
	Unwatched bool // a submitter expects a failure to be reported: that of Execute or Schedule
	awaited   bool // a call is waiting, and will return the outcome
	readable  bool // a future holds the outcome for whoever reads it
}

// RecipientsOf returns the recipients of a task that has one submitter, whose future may be nil.
func RecipientsOf(future *Promise) Recipients {
	if future == nil {
		return Recipients{Unwatched: true}
	}
	return Recipients{}.With(future)
}

// With adds the holder of future to the recipients.
func (r Recipients) With(future *Promise) Recipients {
	r.Unwatched = r.Unwatched || future.Origin == Scheduled
	r.awaited = r.awaited || future.Origin == Awaited
	r.readable = true
	return r
}

// IsCausedByDrain reports whether a Drain explains the error with which a handler has just ended.
func (b *Base[T]) IsCausedByDrain(err error, panicked bool) bool {
	return err != nil && !panicked && !IsGoexit(err) && b.IsDraining()
}

// DecideFailure follows the last run of a task that failed. It reports whether the failure goes to
// the error hook or else the log, and returns the loss that the task's futures are to hold.
// The lock must be free.
func (b *Base[T]) DecideFailure(task T, failure Failure, to Recipients) (report bool, lost *Loss) {
	if failure.Interrupted {
		b.KeepForDrain(task)
		return failure.HookFailed && (failure.Panicked || to.Unwatched), nil
	}
	report = failure.Panicked || to.Unwatched
	if report && b.hasErrorHook {
		return true, nil
	}
	return report, b.countLoss(taskFailed, failure.Err, to)
}

// DecideDrop follows the end of a task that nobody cancelled and that will not run again. It returns
// the loss that the task's futures are to hold. The lock may be held.
func (b *Base[T]) DecideDrop(err error, to Recipients) *Loss {
	if b.onDrop != nil {
		return nil
	}
	return b.countLoss(taskDropped, err, to)
}

// countLoss counts a task that no hook hears of, unless a waiting call returns its error.
func (l *Lifecycle) countLoss(kind lossKind, err error, to Recipients) *Loss {
	switch {
	case to.awaited:
		return nil
	case to.readable:
		return l.losses.add(kind, err)
	default:
		l.losses.addFinal(kind, err)
		return nil
	}
}

// CountFailure counts a failure that a future may still deliver, unless the error hook hears of it.
func (l *Lifecycle) CountFailure(err error) *Loss {
	if l.hasErrorHook {
		return nil
	}
	return l.losses.add(taskFailed, err)
}

// CountLoggedPanic makes Close count a root that has succeeded, though a panic among its forks reached only the log.
func (l *Lifecycle) CountLoggedPanic(panicked *pools.PanicError) {
	l.losses.addFinal(taskFailed, panicked)
}

// Fail gives the future of job, if it has one, the failure of its run. It reports whether the
// failure goes to the error hook or else the log.
func (b *Base[T]) Fail(job Job[T], failure *Failure) (report bool) {
	future := job.promise()
	to := RecipientsOf(future)
	if failure.CallerExited {
		to = RecipientsOf(nil)
	}
	report, lost := b.DecideFailure(job.Task, *failure, to)
	if failure.SeriesLoss != nil {
		*failure.SeriesLoss = lost
	} else if future != nil {
		future.Finish(WithLoss(failure.Err, lost), true)
	}
	return report
}

// Skip disposes of a job that has a worker, but whose context ended before it could run.
func (b *Base[T]) Skip(job Job[T]) {
	future := job.promise()
	draining := b.IsDraining()
	var lost *Loss
	var err error
	if future.Phase == Abandoned {
		future.Join() // its caller is settling it
		lost, err = splitLoss(future.err)
	} else {
		err = future.ContextErr()
		if !draining {
			lost = b.DecideDrop(err, RecipientsOf(future))
		}
		future.Finish(WithLoss(err, lost), false)
	}
	if draining {
		lost.MarkReported()
		b.KeepForDrain(job.Task)
	} else {
		b.CallDropHook(job.Task, err, false)
	}
}

// IsGoexit reports whether err stands for runtime.Goexit in the task's own run.
func IsGoexit(err error) bool {
	return err == pools.ErrGoexit //nolint:errorlint // one that wraps it is a handler's ordinary error
}

// isDeadlock reports whether err is exactly the error of a task that its own waiter blocked.
func isDeadlock(err error) bool {
	return err == pools.ErrDeadlock //nolint:errorlint // one that wraps it is a handler's ordinary error
}

// IsShutdown reports whether err is exactly the error of a task that a shutdown refused or dropped.
func IsShutdown(err error) bool {
	return err == pools.ErrShutdown //nolint:errorlint // one that wraps it has more to say
}
