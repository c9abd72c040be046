package workerstate

import "github.com/poolgen/poolgen/runtime/poolimpl"

// Stop, when deferred, calls stop as workers.stop, unless workers.start has not succeeded.
// A panic that is to crash the program skips stop, except on a submitter, which may yet recover it.
// starts is nil unless the spec has workers.start.
func Stop(l *poolimpl.Lifecycle, starts *Tracker, w *poolimpl.Worker, stop func() error) {
	if l.Spec().Crash && !w.IsCaller() {
		poolimpl.Repanic(recover())
	}
	if starts != nil {
		if !w.Started {
			return
		}
		starts.retireState(w)
	}
	l.CallAndLog("workers.stop", stop)
}
