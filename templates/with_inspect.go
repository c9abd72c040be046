//poolgen:if Inspect

package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl/inspection"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Inspect holds under inspect: true.
func (o Options) Inspect() bool { return o.Spec.Inspect }

// InspectedByWorkers holds if they list what they run. A flow pool leaves that to the runtime.
func (o Options) InspectedByWorkers() bool { return o.Inspect() && !o.Flow() }

type inspectedPool struct {
	roster inspection.RunningTasks[xPoolTask] // the tasks that are running
}

type inspectedWorker struct {
	entry inspection.Entry[xPoolTask] // in the pool's roster
}

// Running returns the tasks that workers have taken, the longest-running first.
// [ForkJoin] Forks are not listed.
func (p *XPool) Running() []pools.Run[xPoolTask] {
	p.base.Lock()
	defer p.base.Unlock()
	if opt.Flow() {
		return p.flow.Running()
	} else {
		return p.roster.Runs()
	}
}

// Waiting returns
// [NotFlow && !Keyed] up to limit queued tasks, which stay queued, beginning with the next to start.
// [Keyed] up to limit queued tasks, which stay queued, those of each key in order.
// [Flow] up to limit queued tasks, which stay queued, beginning with those that may start now.
func (p *XPool) Waiting(limit int) []xPoolTask {
	if opt.Flow() {
		return p.flow.Waiting(limit)
	} else {
		var tasks []xPoolTask
		p.base.SweepForWalk()
		p.base.Lock()
		defer p.base.Unlock()
		for job := range p.queue.all {
			if len(tasks) >= limit || len(tasks) == p.base.Queued {
				break
			} else if job.future == nil {
				tasks = append(tasks, job.task)
			} else if !job.isTombstone() {
				tasks = append(tasks, job.future.queuedTask)
			}
		}
		return tasks
	}
}

var _ = plug(Options.InspectedByWorkers, &seam.Started, func(p *XPool, w *xPoolWorker) { p.roster.Add(&w.entry, w.task) })

var _ = plug(Options.InspectedByWorkers, &seam.Finished, func(p *XPool, w *xPoolWorker) { p.roster.Remove(&w.entry) })

var _ = plugAt(handlerLayer, Options.InspectedByWorkers, &seam.RunInCaller, func(p *XPool, w *xPoolWorker, work func()) {
	defer p.roster.LockAndAdd(&p.base.Mutex, &w.entry, w.task)()
	work()
})
