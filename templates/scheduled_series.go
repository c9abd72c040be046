//poolgen:if HeapScheduled

package templates

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
)

// A periodic task goes back into the queue after each run, until its series ends.

// StopOnFailure holds under on_failure: stop.
func (o Options) StopOnFailure() bool { return o.Spec.Schedule.StopOnFailure }

type scheduledFuture struct {
	series *schedule.Series // of a periodic task, until that ends
	due    time.Duration    // as in its job, while that is queued
}

var _ = plug(Options.HeapScheduled, &seam.IsPeriodic, func(f *XFuture) bool { return f.series != nil })

var _ = plug(Options.HeapScheduled, &seam.PeriodicContext, func(f *XFuture) context.Context { return &f.series.Context })

var _ = plug(Options.HeapScheduled, &seam.Describe, func(p *XPool, w *xPoolWorker, failure *poolimpl.Failure) {
	if w.future != nil {
		failure.SeriesLoss = w.future.series.LossField() // nil unless the task is periodic
	}
})

var _ = plug(Options.HeapScheduled, &seam.Conclude, func(p *XPool, w *xPoolWorker, record func()) {
	if w.future != nil && w.future.series != nil {
		defer w.future.series.AskCalendar(&p.base.Lifecycle, func(err error) { p.reportCalendar(w, err) })
		if w.err != nil {
			p.fail(w)
		}
	} else {
		record()
	}
})

// reportCalendar reports an error or a panic from a task's calendar. It uses a copy of w, since
// w.err is the outcome of the run.
func (p *XPool) reportCalendar(w *xPoolWorker, fault error) {
	w = &xPoolWorker{xPoolJob: w.xPoolJob, err: fault}
	seam.Report(p, w, func() { p.base.LogFailure(w.task, w.err) })
}

var _ = plug(Options.HeapScheduled, &seam.Settle, func(p *XPool, w *xPoolWorker, settle func()) {
	if w.future.series != nil {
		p.requeuePeriodicLocked(w)
	} else {
		settle()
	}
})

var _ = plug(Options.HeapScheduled, &seam.HandBack, func(job *xPoolJob) {
	if job.future != nil {
		job.future.endSeriesLocked()
	}
})

// requeuePeriodicLocked follows a run of a periodic task: it queues the next, or ends the task.
func (p *XPool) requeuePeriodicLocked(w *xPoolWorker) {
	p.repeating--
	f := w.future
	again, err := f.series.EndPeriod(&p.base.Lifecycle, w.err)
	if again {
		job := &xPoolJob{task: w.task, future: f}
		job.due = f.series.NextDue(&p.base.Lifecycle, w.due, &p.clock)
		p.enqueueLocked(job)
		return
	}
	if opt.Result() && f.series.HasEnded() {
		f.core.Result = w.result
	}
	f.endSeriesLocked()
	f.core.Fail(err)
}

// endSeriesLocked ends the repetition of a task, if it is periodic.
func (f *XFuture) endSeriesLocked() {
	f.series.End(&f.pool.base.Lifecycle)
	f.series = nil
}
