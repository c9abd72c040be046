package poolimpl

import (
	"context"
	"errors"
	"runtime"
)

// stepsAtOnce is how many tasks a shutdown handles before it releases the lock: well under a
// millisecond's worth, even from a heap of millions.
const stepsAtOnce = 256

// StartShutdownSteps calls step until that reports no more: at once if that takes few calls, and
// otherwise on a goroutine that lets go of the lock now and then. It runs under the lock.
func (l *Lifecycle) StartShutdownSteps(step func() (more bool)) {
	l.shutdownStep = step
	if l.runShutdownSteps() {
		l.terminationHolds++
		go func() {
			l.report.SetProfileLabel()
			defer l.ReleaseHold()
			l.Lock()
			defer l.wakeThenUnlock()
			l.finishShutdownSteps()
			l.balance() // for the tasks that the last steps made due
		}()
	}
}

func (l *Lifecycle) runShutdownSteps() (more bool) {
	for i := 0; i < stepsAtOnce && l.shutdownStep != nil; i++ {
		if !l.shutdownStep() {
			l.shutdownStep = nil
		}
	}
	return l.shutdownStep != nil
}

// finishShutdownSteps does what is left of a Shutdown's work on the queue. It runs under the lock, and
// releases that now and then.
func (l *Lifecycle) finishShutdownSteps() {
	for l.runShutdownSteps() {
		l.balance()
		l.withoutLock(runtime.Gosched)
	}
}

// withoutLock calls work while the lock is free.
func (l *Lifecycle) withoutLock(work func()) {
	l.wakeThenUnlock()
	defer l.Lock()
	if l.HasStopped() {
		l.Root.Stop() // The running tasks are cancelled now, and not only once the queue is empty.
	}
	work()
}

// KeepsForHandBack reports whether a queued task must stay queued. The stop itself may have cancelled
// its context, by way of a running task, and ShutdownNow must still return it. It may let go of the lock,
// since that context is the user's.
func (l *Lifecycle) KeepsForHandBack(p *Promise) bool {
	if !l.HasStopped() || p.ctx == nil {
		return false
	}
	ctx := p.ctx
	l.Unlock()
	err := ctx.Err()
	l.Lock() // not deferred: after a panic, no caller would unlock
	return errors.Is(err, context.Canceled)
}

// IsShutdownUnderWay reports whether a shutdown is still working through the queue, and so has
// some of the tasks out of that. It runs under the lock.
func (l *Lifecycle) IsShutdownUnderWay() bool { return l.shutdownStep != nil }

// YieldIfDue is YieldDuringStop for a queue that gives no task to a worker once the pool has stopped.
func (l *Lifecycle) YieldIfDue() {
	if l.shouldYield() {
		l.withoutLock(runtime.Gosched)
	}
}

// shouldYield counts a task that ShutdownNow has taken, and reports whether others are due a turn at the lock.
func (l *Lifecycle) shouldYield() bool {
	l.handedBack++
	return l.handedBack%stepsAtOnce == 0
}

// YieldDuringStop follows each task that is taken from queue. During a ShutdownNow, it now and then lets go of the lock.
func YieldDuringStop[Q any](l *Lifecycle, queue *Q) {
	if l.HasStopped() && l.shouldYield() {
		WithQueueDetached(l, queue, func(*Q) { runtime.Gosched() })
	}
}

// WithQueueDetached lets go of the lock of a pool that has stopped while it works on its queue. Others
// find that empty meanwhile, and so start none of its tasks.
func WithQueueDetached[Q any](l *Lifecycle, queue *Q, work func(*Q)) {
	var aside Q
	aside, *queue = *queue, aside
	l.withoutLock(func() { work(&aside) })
	*queue = aside
}
