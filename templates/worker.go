package templates

import "github.com/poolgen/poolgen/runtime/poolimpl"

// xPoolWorker is a worker, with the job that it has and the outcome of that.
type xPoolWorker struct {
	xPoolJob
	result  xPoolResult
	err     error
	skipped bool // the job's context had ended before its turn
	busy    bool // it has a job that is not counted yet
	workerParts
	life poolimpl.Worker
}

// work is a worker's loop. If runtime.Goexit ends it, a new goroutine calls it again.
func (p *XPool) work(w *xPoolWorker) {
	seam.WorkerLifetime(p, w, func() {
		for p.next(w) {
			seam.Turn(p, w, func() {
				w.skipped = w.future != nil && w.future.core.IsCancelled()
				if w.skipped {
					p.base.Skip(w.forRuntime())
				} else {
					p.run(w)
				}
			})
		}
	})
}

// next counts the job that w has finished and waits for another, all under one
// hold of the lock. It returns false once w is dismissed.
func (p *XPool) next(w *xPoolWorker) bool {
	p.base.SetProfileLabel()
	seam.Return(p, w, func() { p.base.Lock() })
	if w.busy {
		seam.Account(p, w, func() {
			if w.skipped {
				p.base.Dropped++
			} else if p.base.Completed++; w.err != nil {
				p.base.Failed++
			}
			seam.Finished(p, w)
			if w.future != nil {
				seam.Settle(p, w, func() { w.future.core.Settle() })
			}
		})
		var none xPoolResult
		w.result = none

		// The next queued task takes the place of the finished one.
		if seam.MayTakeNext(p) && !seam.NeedsStart(p, w) && p.dispatchLocked(&w.xPoolJob) {
			seam.TookNext(p, w)
			seam.Started(p, w)
			if seam.NeedsBalance(p) || empty(&seam.Forget) && p.blocked.Len() > 0 {
				p.balanceLocked()
			}
			seam.Unlock(p)
			return true
		}
		p.base.Active--
		p.balanceLocked()
	} else {
		seam.WorkerStarted(p)
	}
	for seam.NeedsStart(p, w) || !p.ready.pop(&w.xPoolJob) {
		w.xPoolJob, w.err, w.busy = xPoolJob{}, nil, false
		if p.ready.shrink(); !seam.RetryStart(p, w) && !seam.Idle(p, w) {
			return false
		}
	}
	w.busy = true
	seam.Started(p, w)
	seam.Unlock(p)
	return true
}
