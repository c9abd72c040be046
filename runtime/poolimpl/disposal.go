package poolimpl

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Disposal is how a Base gets rid of the tasks that no worker will run. A constructor
// sets the fields that its pool needs.
type Disposal[T any] struct {
	// HandBack empties the queue, in the order in which its tasks would have run. Jobs counts what
	// the queue holds, with the shells of cancelled tasks, and Sweep removes those. All run under the lock.
	HandBack func(take func(Job[T]))
	Jobs     func() int
	Sweep    func()
	Shrink   func() // follows Sweep, in a queue that does not shrink by itself
	// OnDrop is the user's hook.
	OnDrop func(T, error)

	interrupted []T // for Drain; the lock guards it
	drainCalled atomic.Bool
}

// Job is a task with its future.
type Job[T any] struct {
	Task   T
	Future Outcome // nil if nobody waits

	unattended bool // see tellDrop
}

// promise returns nil if nobody waits.
func (job Job[T]) promise() *promise {
	if job.Future == nil {
		return nil
	}
	return job.Future.promised()
}

// withdraw notes that no worker will get the job, so that Cancel leaves it alone. It runs under the lock.
func (job Job[T]) withdraw() {
	if job.Future != nil {
		job.promise().Phase = Withdrawn
	}
}

// Outcome is a *Future with any type of result.
type Outcome interface {
	Fail(error)
	Settle()
	promised() *promise
}

func (p *promise) promised() *promise { return p }

// DropAndUnlock releases the lock, and gives job to the drop hook and err to its future.
func (b *Base[T]) DropAndUnlock(job Job[T], err error) {
	job.withdraw()
	b.holds++
	b.Unlock()
	b.drop(job, err)
}

// drop gives job to the drop hook and err, which may hold a loss, to its future. It releases the
// hold that was taken for job.
func (b *Base[T]) drop(job Job[T], err error) {
	defer b.release()
	if job.Future != nil {
		defer job.Future.Fail(err)
	}
	_, reason := splitLoss(err)
	b.tellDrop(job.Task, reason, job.unattended)
}

// dropRefused disposes of a task that the pool refused, and that its submitter cannot give back to
// the user. It reports whether the drop hook got the task, which otherwise is a loss.
func (b *Base[T]) dropRefused(task T, err error) bool {
	b.Lock()
	if b.OnDrop == nil || b.state() >= pools.Tidying { // no hook runs after the terminated hook
		b.Unlock()
		b.losses.addFinal(taskDropped, err)
		return false
	}
	b.DropAndUnlock(Job[T]{Task: task}, err)
	return true
}

// tellDrop calls the drop hook. If the goroutine is the pool's own, nobody could recover a panic
// that is to crash, so that ends the process before anything deferred can settle a future.
func (b *Base[T]) tellDrop(task T, err error, unattended bool) {
	if b.OnDrop == nil {
		return
	}
	if unattended && b.spec.Crash {
		defer func() { Crash(recover()) }()
	}
	b.Guard("hooks.drop", func() { b.OnDrop(task, err) })
}

// Purge calls step until that reports no more, under the lock but not all in one hold of it. step
// gives drop the scheduled tasks that a shutdown has taken out of the queue, and says which are periodic.
func (b *Base[T]) Purge(step func(drop func(job Job[T], periodic bool)) (more bool)) {
	var forHook []Job[T]
	lostTasks := 0
	drop := func(job Job[T], periodic bool) {
		b.Queued--
		b.Dropped++
		switch {
		case b.OnDrop != nil:
			b.holds++
			job.unattended = true
			forHook = append(forHook, job)
		case periodic:
			job.Future.Fail(pools.ErrShutdown)
		default:
			lostTasks++
			lost := b.decideDrop(pools.ErrShutdown, audienceOf(job.promise()))
			job.Future.Fail(withLoss(pools.ErrShutdown, lost))
		}
	}
	b.startChore(func() bool {
		if step(drop) {
			return true
		}
		b.logPurged(lostTasks)
		if len(forHook) > 0 {
			// The hook may be slow, and Shutdown has a deadline to keep.
			b.holds++
			go b.inBackground(0, len(forHook), func(i int) { b.drop(forHook[i], pools.ErrShutdown) }, nil)
		}
		return false
	})
}

// logPurged logs how many delayed tasks a shutdown has dropped without a hook to tell. It runs
// under the lock, so it leaves the user's logger to another goroutine.
func (l *Life) logPurged(tasks int) {
	if tasks > 0 {
		l.holds++
		go l.inBackground(0, 1, func(int) { l.report.dropped("a shutdown dropped tasks that were not yet due", tasks) }, nil)
	}
}

// inBackground is a goroutine that calls step from next to n, with a successor if a hook calls
// runtime.Goexit. It then calls last, unless that is nil, under the lock, and releases a hold.
func (l *Life) inBackground(next, n int, step func(i int), last func()) {
	l.report.Label()
	defer func() {
		if l.spec.Crash {
			repanic(recover())
		}
		if next < n {
			go l.inBackground(next, n, step, last)
			return
		}
		if last != nil {
			l.Lock()
			last()
			l.Unlock()
		}
		l.release()
	}()
	for next < n {
		next++
		step(next - 1)
	}
}

// RejectAndUnlock releases the lock, and returns what hook does with a task whose future,
// if it has one, is given.
func (l *Life) RejectAndUnlock(future Outcome, hook func() error) error {
	l.Rejected++
	l.holds++
	l.Unlock()
	return l.reject(future, hook)
}

// reject releases the hold that was taken for it.
func (l *Life) reject(future Outcome, hook func() error) error {
	defer l.release()
	if future != nil {
		defer future.Fail(pools.ErrDiscarded)
	}
	err := pools.ErrRejected // stands if the hook panics
	l.Guard("hooks.reject", func() { err = hook() })
	return err
}

// RunAndUnlock releases the lock, and has the submitter run a task whose future, if it
// has one, is given.
func (l *Life) RunAndUnlock(future Outcome, run func()) {
	l.callerRuns++
	l.callers++
	l.holds++
	l.Unlock()
	defer func() {
		l.Lock()
		if future != nil {
			future.Settle()
		}
		l.callers--
		l.Unlock()
		l.release()
	}()
	run()
}

// Cancel is that of a future whose task is in stash while it is queued. ctx is the
// task's context, or nil if it has none.
func (b *Base[T]) Cancel(future Outcome, stash *T, ctx *Context) bool {
	b.Lock()
	return b.CancelAndUnlock(future, stash, ctx)
}

// CancelAndUnlock is Cancel for a caller that has the lock.
func (b *Base[T]) CancelAndUnlock(future Outcome, stash *T, ctx *Context) bool {
	p := future.promised()
	kept := p.Phase == Queued && b.keepsForHandBack(p)
	if p.Phase == Active || p.Phase == Claimed {
		b.cancelActiveAndUnlock(p, ctx)
		return false
	}
	if p.Phase != Queued || kept {
		b.Unlock()
		return false
	}
	// The job stays in the queue as a shell, which must keep nothing alive.
	job := Job[T]{Future: future}
	job.Task, *stash = *stash, job.Task
	if ctx != nil {
		*ctx = Context{}
	}
	p.Phase = Withdrawn
	b.Queued--
	b.Dropped++
	if b.Jobs() > 2*b.Queued {
		b.sweep() // which costs a constant for each shell, now that they are in the majority
	}
	if p.Origin == Scheduled && b.OnDrop == nil {
		// No context governs it, so settling it runs none of the user's code.
		p.Fail(context.Canceled)
		if b.Queued == 0 || b.blocked.Len() > 0 {
			b.balance()
		}
		b.unlock()
		return true
	}
	b.holds++
	b.balance()
	b.unlock()
	b.drop(job, b.cancelledError(p))
	return true
}

// CancelActive is Cancel in a pool that queues nothing. ctx is nil if the task has none.
func (b *Base[T]) CancelActive(future Outcome, ctx *Context) {
	b.Lock()
	b.cancelActiveAndUnlock(future.promised(), ctx)
}

// cancelActiveAndUnlock releases the lock, and cancels a task that has a worker.
func (b *Base[T]) cancelActiveAndUnlock(p *promise, ctx *Context) {
	p.disown()
	b.abandonAndUnlock(p)
	if ctx != nil {
		ctx.End()
	}
}

// cancelledError returns the error for the future of a task that is cancelled before it starts.
// That is a loss only if a Stream or a group has cancelled it, which is not the user's doing.
func (b *Base[T]) cancelledError(p *promise) error {
	err := p.cancelError()
	if !p.Origin.decidesOnLosses() {
		return err
	}
	return withLoss(err, b.decideDrop(err, audienceOf(p)))
}

func (b *Base[T]) sweep() {
	b.Sweep()
	if b.Shrink != nil {
		b.Shrink()
	}
}

// SweepForWalk removes the shells of cancelled tasks, if a walk of the queue could spend more on passing them.
func (b *Base[T]) SweepForWalk() {
	b.Lock()
	defer b.unlock()
	if jobs := b.Jobs(); jobs-b.Queued > max(jobs/64, stepsAtOnce) {
		b.sweep()
		b.balance() // since a shell may have held a key
	}
}
