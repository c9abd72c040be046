package schedule

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Purge disposes of the scheduled tasks that a shutdown has taken out of the queue. Its methods run
// under the lock, so it leaves the user's hook and logger to other goroutines.
type Purge[T any] struct {
	Base *poolimpl.Base[T]

	forHook   []PurgedTask[T]
	lostTasks int
}

// PurgedTask is a task that a shutdown has taken out of the queue.
type PurgedTask[T any] struct {
	Job        poolimpl.Job[T]
	Recipients poolimpl.Recipients
	// Periodic tasks are no losses, since a shutdown is their usual end.
	Periodic bool
	// LastFailure is nil unless the task was backing off.
	LastFailure error
}

func (t PurgedTask[T]) err() error { return poolimpl.WithLastFailure(t.LastFailure, pools.ErrShutdown) }

// Drop counts a task as dropped. It fails the task's future, unless the drop hook has to come first.
// That runs none of the user's code under the lock, since no context or bulk call governs a delayed task.
func (p *Purge[T]) Drop(task PurgedTask[T]) {
	b := p.Base
	b.Dropped++
	switch {
	case b.HasDropHook():
		b.AddHold()
		task.Job.Unattended = true
		p.forHook = append(p.forHook, task)
	case task.Periodic:
		task.Job.Future.Fail(task.err())
	default:
		p.lostTasks++
		lost := b.DecideDrop(task.err(), task.Recipients)
		task.Job.Future.Fail(poolimpl.WithLoss(task.err(), lost))
	}
}

// Finish follows the last Drop. It gives the tasks to the drop hook, or else logs how many were lost.
func (p *Purge[T]) Finish() {
	b := p.Base
	if p.lostTasks > 0 {
		b.InBackground(1, func(int) { b.Reporter().Dropped("a shutdown dropped tasks that were not yet due", p.lostTasks) })
	}
	if len(p.forHook) > 0 {
		b.InBackground(len(p.forHook), func(i int) { b.Drop(p.forHook[i].Job, p.forHook[i].err()) })
	}
}
