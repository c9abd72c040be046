package templates

import (
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl/stopwatch"
)

// Timings holds under timings: true.
func (o Options) Timings() bool { return o.Spec.Timings }

// TimedByWorkers holds if the workers take the timings. A flow pool leaves that to the runtime.
func (o Options) TimedByWorkers() bool { return o.Timings() && !o.Flow() }

// TimedFromArrival holds if they count a task's wait from its admission. In a scheduled pool it
// counts from its due time.
func (o Options) TimedFromArrival() bool { return o.TimedByWorkers() && !o.Scheduled() }

type timedPool struct {
	stopwatch stopwatch.Stopwatch
}

type timedJob struct {
	admitted time.Duration // on the stopwatch
}

type timedFuture struct {
	admitted time.Duration // as in its job, while that is queued
}

type timedWorker struct {
	began, ended time.Duration // on the stopwatch
}

var _ = plug(Options.Timings, &seam.Init, func(p *XPool) {
	if opt.TimedFromArrival() {
		p.stopwatch.Init()
	} else if !opt.Flow() {
		p.stopwatch.InitAt(p.clock.Epoch())
	}
	p.base.OnStats(p.stopwatch.Describe)
})

var _ = plug(Options.TimedFromArrival, &seam.StampArrival, func(p *XPool, job *xPoolJob) { job.admitted = p.stopwatch.Now() })

var _ = plug(Options.TimedFromArrival, &seam.Enqueued, func(job *xPoolJob) { job.future.admitted = job.admitted })

var _ = plug(Options.TimedFromArrival, &seam.Restore, func(job *xPoolJob) { job.admitted = job.future.admitted })

var _ = plugAt(measureLayer, Options.TimedByWorkers, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	w.began = p.stopwatch.Now()
	defer func() { w.ended = p.stopwatch.Now() }()
	run()
})

var _ = plug(Options.TimedByWorkers, &seam.BetweenTasks, func(p *XPool, w *xPoolWorker) { w.ended = p.stopwatch.Now() })

var _ = plugAt(measureLayer, Options.TimedByWorkers, &seam.Finished, func(p *XPool, w *xPoolWorker) {
	if !w.skipped {
		p.stopwatch.Record(pick(opt.TimedFromArrival(), w.admitted, w.due), w.began, w.ended)
	}
	if !empty(&seam.RunMore) {
		w.began = w.ended // When tasks run back to back, one reading of the clock ends one and begins the next.
	}
})
