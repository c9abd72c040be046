package poolimpl

import "github.com/poolgen/poolgen/runtime/pools"

// DropAndUnlock releases the lock, and gives job to the drop hook and err to its future.
func (b *Base[T]) DropAndUnlock(job Job[T], err error) {
	job.withdraw()
	b.terminationHolds++
	b.Unlock()
	b.Drop(job, err)
}

// Drop gives the task to the drop hook, and then fails its future with err, which may come from
// WithLoss. The caller must have taken a hold, which Drop releases.
func (b *Base[T]) Drop(job Job[T], err error) {
	defer b.ReleaseHold()
	if job.Future != nil {
		defer job.Future.Fail(err)
	}
	_, reason := splitLoss(err)
	b.CallDropHook(job.Task, reason, job.Unattended)
}

// DropRefused disposes of a task that the pool refused, and that its submitter cannot give back to
// the user. It reports whether the drop hook got the task, which otherwise is a loss.
func (b *Base[T]) DropRefused(task T, err error) bool {
	b.Lock()
	if b.onDrop == nil || b.State() >= pools.Tidying { // no hook runs after the terminated hook
		b.Unlock()
		b.losses.addFinal(taskDropped, err)
		return false
	}
	b.DropAndUnlock(Job[T]{Task: task}, err)
	return true
}

// CallDropHook calls the drop hook. If the goroutine is the pool's own, nobody could recover a panic
// that is to crash, so that ends the process before anything deferred can settle a future.
func (b *Base[T]) CallDropHook(task T, err error, unattended bool) {
	if b.onDrop == nil {
		return
	}
	if unattended && b.spec.Crash {
		defer func() { CrashOnPanic(recover()) }()
	}
	b.CallHook("hooks.drop", func() { b.onDrop(task, err) })
}
