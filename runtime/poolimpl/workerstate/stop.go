package workerstate

import "github.com/poolgen/poolgen/runtime/poolimpl"

// Stop calls stop, the function that the spec names in workers.stop. If the spec has workers.start,
// starts is not nil, and Stop does so only after that has succeeded.
//
// Stop must be deferred. If the spec lets panics crash the program, a panicking worker skips stop.
// A submitter that runs its own task still calls it, since the submitter's code may recover the panic.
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
