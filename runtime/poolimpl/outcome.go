package poolimpl

import "github.com/poolgen/poolgen/runtime/pools"

// This file decides, for every kind of pool, who hears of a task that did not succeed: the caller
// of Drain, a hook, the log, whoever has its future, or else the caller of Close.

// Failure is how the last run of a task went wrong.
type Failure struct {
	Err error
	// Panicked says that the handler or a hook did. A panic is always reported.
	Panicked bool
	// Interrupted says that the handler failed after a Drain had stopped the pool.
	Interrupted bool
	// HookFailed says that the after hook failed, which no Drain explains.
	HookFailed bool
	// CallerExited says that runtime.Goexit is ending a submitter that ran its own task, and
	// which will therefore never get the future.
	CallerExited bool
	// Series is nil unless the task is periodic, so that its future outlives the run.
	Series *Series
}

// audience is who stands to get the outcome of a task.
type audience struct {
	unwatched bool // a submitter expects a failure to be reported: that of Execute or Schedule
	awaited   bool // a call is waiting, and will return the outcome
	readable  bool // a future holds the outcome for whoever reads it
}

// audienceOf returns the audience of a task that has one submitter, whose future may be nil.
func audienceOf(future *promise) audience {
	if future == nil {
		return audience{unwatched: true}
	}
	return audience{}.with(future)
}

// with adds the holder of future to the audience.
func (a audience) with(future *promise) audience {
	a.unwatched = a.unwatched || future.Origin == Scheduled
	a.awaited = a.awaited || future.Origin == Awaited
	a.readable = true
	return a
}

// Interrupts reports whether a Drain explains the error with which a handler has just ended.
func (b *Base[T]) Interrupts(err error, panicked bool) bool {
	return err != nil && !panicked && !exited(err) && b.draining()
}

// decideFailure follows the last run of a task that failed. It reports whether the failure goes to
// the error hook or else the log, and returns the loss that the task's futures are to hold.
// The lock must be free.
func (b *Base[T]) decideFailure(task T, failure Failure, to audience) (report bool, lost *loss) {
	if failure.Interrupted {
		b.keepForDrain(task)
		return failure.HookFailed && (failure.Panicked || to.unwatched), nil
	}
	report = failure.Panicked || to.unwatched
	if report && b.HasErrorHook {
		return true, nil
	}
	return report, b.countLoss(taskFailed, failure.Err, to)
}

// decideDrop follows the end of a task that nobody cancelled and that will not run again. It returns
// the loss that the task's futures are to hold. The lock may be held.
func (b *Base[T]) decideDrop(err error, to audience) *loss {
	if b.OnDrop != nil {
		return nil
	}
	return b.countLoss(taskDropped, err, to)
}

// countLoss counts a task that no hook hears of, unless a waiting call returns its error.
func (l *Life) countLoss(kind lossKind, err error, to audience) *loss {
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

// Fail gives the future of job, if it has one, the failure of its run. It reports whether the
// failure goes to the error hook or else the log.
func (b *Base[T]) Fail(job Job[T], failure *Failure) (report bool) {
	future := job.promise()
	to := audienceOf(future)
	if failure.CallerExited {
		to = audienceOf(nil)
	}
	report, lost := b.decideFailure(job.Task, *failure, to)
	if failure.Series != nil {
		failure.Series.loss = lost
	} else if future != nil {
		future.finish(withLoss(failure.Err, lost), true)
	}
	return report
}

// Skip disposes of a job that has a worker, but whose context ended before it could run.
func (b *Base[T]) Skip(job Job[T]) {
	future := job.promise()
	returned := b.draining()
	var lost *loss
	var err error
	if future.Phase == Abandoned {
		future.join() // its caller is settling it
		lost, err = splitLoss(future.err)
	} else {
		err = future.contextErr()
		if !returned {
			lost = b.decideDrop(err, audienceOf(future))
		}
		future.finish(withLoss(err, lost), false)
	}
	if returned {
		lost.markTold()
		b.keepForDrain(job.Task)
	} else {
		b.tellDrop(job.Task, err, false)
	}
}

// exited reports whether err stands for runtime.Goexit in the task's own run.
func exited(err error) bool {
	return err == pools.ErrGoexit //nolint:errorlint // one that wraps it is a handler's ordinary error
}

// isShutdown reports whether err is the pool's own word for a task that a shutdown refused or dropped.
func isShutdown(err error) bool {
	return err == pools.ErrShutdown //nolint:errorlint // one that wraps it has more to say
}
