package templates

import "github.com/poolgen/poolgen/runtime/poolimpl"

// xPoolWorker is a worker, with its current job and that job's outcome.
type xPoolWorker struct {
	xPoolJob
	result  xPoolResult
	err     error
	skipped bool // the job was cancelled before it could start
	workerParts
	impl poolimpl.Worker // the runtime's side of the worker
}

// work is a worker's loop. If runtime.Goexit ends it, a new goroutine calls it again.
func (p *XPool) work(w *xPoolWorker) {
	seam.WorkerLifetime(p, w, func() {
		seam.Work(p, w)
	})
}

// next finishes w's last job, if any, and waits for another. It returns false once w is dismissed.
// It is one function for speed: the processor mispredicts the return from each function that a goroutine has slept in.
func (p *XPool) next(w *xPoolWorker) bool {
	p.base.SetProfileLabel()
	return seam.Next(p, w, func() bool {
		for seam.NeedsStart(p, w) || !p.ready.pop(&w.xPoolJob) {
			// An idle worker must not keep its last job alive.
			w.xPoolJob = xPoolJob{}
			w.err = nil
			w.impl.Busy = false
			p.ready.shrink()
			if !empty(&seam.RetryStart) && seam.RetryStart(p, w) {
				continue
			}
			if !seam.Idle(p, w) {
				return false
			}
		}
		w.impl.Busy = true
		seam.Started(p, w)
		seam.Unlock(p)
		return true
	})
}
