package poolimpl

import "github.com/poolgen/poolgen/runtime/pools"

// RejectAndUnlock counts a task as rejected, releases the lock, and calls Reject. future may be nil.
func (l *Lifecycle) RejectAndUnlock(future AnyFuture, hook func() error) error {
	l.Rejected++
	l.terminationHolds++
	l.Unlock()
	return l.Reject(future, hook)
}

// Reject calls the reject hook and returns its error. It then fails future, unless that is nil. The
// caller must have taken a hold, which Reject releases.
func (l *Lifecycle) Reject(future AnyFuture, hook func() error) error {
	defer l.ReleaseHold()
	if future != nil {
		defer future.Fail(pools.ErrDiscarded)
	}
	err := pools.ErrRejected // This is the result if the hook panics.
	l.CallHook("hooks.reject", func() { err = hook() })
	return err
}

// RunAndUnlock releases the lock, and runs a task on its submitter's goroutine. It then settles
// future, unless that is nil.
func (l *Lifecycle) RunAndUnlock(future AnyFuture, run func()) {
	l.callerRuns++
	l.activeOffWorkers++
	l.terminationHolds++
	l.Unlock()
	defer func() {
		l.Lock()
		if future != nil {
			future.Settle()
		}
		l.activeOffWorkers--
		l.Unlock()
		l.ReleaseHold()
	}()
	run()
}
