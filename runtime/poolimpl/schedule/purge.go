package schedule

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Purge calls step until that reports no more, under the lock but not all in one hold of it. step
// gives drop the scheduled tasks that a shutdown has taken out of the queue, and says which are periodic.
func Purge[T any](b *poolimpl.Base[T], step func(drop func(job poolimpl.Job[T], periodic bool)) (more bool)) {
	var forHook []poolimpl.Job[T]
	lostTasks := 0
	drop := func(job poolimpl.Job[T], periodic bool) {
		b.Queued--
		b.Dropped++
		if IsPurgeLoss(b, periodic) {
			lostTasks++
		}
		switch {
		case b.HasDropHook():
			b.AddHold()
			job.Unattended = true
			forHook = append(forHook, job)
		case periodic:
			job.Future.Fail(pools.ErrShutdown)
		default:
			lost := b.DecideDrop(pools.ErrShutdown, poolimpl.RecipientsOf(job.Future.AsPromise()))
			job.Future.Fail(poolimpl.WithLoss(pools.ErrShutdown, lost))
		}
	}
	b.StartShutdownSteps(func() bool {
		if step(drop) {
			return true
		}
		LogPurged(&b.Lifecycle, lostTasks)
		if len(forHook) > 0 {
			// The hook may be slow, and Shutdown has a deadline to keep.
			b.InBackground(len(forHook), func(i int) { b.Drop(forHook[i], pools.ErrShutdown) })
		}
		return false
	})
}

// IsPurgeLoss reports whether a task that a shutdown drops counts towards LogPurged. A periodic task
// does not, since a shutdown is its usual end, and neither does one that the drop hook gets.
func IsPurgeLoss[T any](b *poolimpl.Base[T], periodic bool) bool {
	return !periodic && !b.HasDropHook()
}

// LogPurged logs how many delayed tasks a shutdown has dropped without a hook to tell. It runs
// under the lock, so it leaves the user's logger to another goroutine.
func LogPurged(l *poolimpl.Lifecycle, tasks int) {
	if tasks > 0 {
		l.InBackground(1, func(int) { l.Reporter().Dropped("a shutdown dropped tasks that were not yet due", tasks) })
	}
}
