package templates

import "runtime"

// LockThread holds under lock_os_thread: true.
func (o Options) LockThread() bool { return o.Spec.Workers.LockOSThread }

var _ = plugAt(measureLayer, Options.LockThread, &seam.WorkerLifetime, func(p *XPool, w *xPoolWorker, work func()) {
	// The thread is never unlocked, so it ends with whatever the tasks did to it.
	runtime.LockOSThread()
	work()
})

var _ = plugAt(measureLayer, Options.LockThread, &seam.RunInCaller, func(p *XPool, w *xPoolWorker, work func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	work()
})
