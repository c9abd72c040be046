//poolgen:if WorkersPark

package templates

import "github.com/poolgen/poolgen/spec"

// WorkersPark holds if an idle worker sleeps until it is handed a task, rather than steal.
func (o Options) WorkersPark() bool { return o.Spec.Kind != spec.ForkJoin }

var _ = plug(Options.WorkersPark, &seam.Init, func(p *XPool) { p.base.InitWorkers(p.spawnLocked, p.unlock) })

var _ = plug(Options.WorkersPark, &seam.WorkerStarted, func(p *XPool) { p.base.WorkerStarted() })

var _ = plug(Options.WorkersPark, &seam.Unlock, func(p *XPool) { p.unlock() })

var _ = plug(Options.WorkersPark, &seam.Idle, func(p *XPool, w *xPoolWorker) bool {
	return p.base.Unpark(&w.impl, <-p.base.Park(&w.impl)) // This sleeps, without the lock.
})

// assignLocked makes job active and ready, and adds a worker for it unless one is idle.
func (p *XPool) assignLocked(job *xPoolJob) {
	if p.base.Active == p.ctl.workers() {
		p.base.AddWorker()
	}
	p.base.Active++
	p.ready.push(job)
}

var _ = plug(Options.WorkersPark, &seam.AssignStandIn, func(p *XPool, job *xPoolJob) { p.assignLocked(job) })

// spawnLocked starts the goroutine of a new worker.
func (p *XPool) spawnLocked() {
	w := &xPoolWorker{}
	seam.InitWorker(p, w)
	p.base.StartWorker(&w.impl, func() { p.work(w) })
}

// unlock releases the lock, and makes sure that a worker is on its way for any task
// that is ready.
func (p *XPool) unlock() {
	if p.ready.len() > 0 {
		p.base.WakeWorker()
	}
	p.base.Unlock()
}
