//poolgen:if Timetable

package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// A periodic task goes back into the queue after each run, until its series ends.

// StopOnFailure holds under on_failure: stop.
func (o Options) StopOnFailure() bool { return o.Spec.Schedule.StopOnFailure }

type scheduledFuture struct {
	series *poolimpl.Series // of a periodic task, until that ends
}

//poolgen:doc XPool.Waiting
// One on a calendar may be listed before its turn.

//poolgen:doc XPool.conclude
// Nobody need be watching the future of a scheduled task.

var _ = plug(Options.Timetable, &seam.RunsAgain, func(f *XFuture) bool { return f.series != nil })

var _ = plug(Options.Timetable, &seam.RunContext, func(f *XFuture) context.Context { return &f.series.Context })

var _ = plug(Options.Timetable, &seam.Unseen, func(w *xPoolWorker) bool { return w.future.core.Scheduled })

var _ = plug(Options.Timetable, &seam.Verdict, func(p *XPool, w *xPoolWorker, last func()) {
	if w.future != nil && w.future.series != nil {
		defer p.base.Consult(w.future.series, func(err error) { p.reportCalendar(w, err) })
		if w.err != nil && (seam.Grave(w) || seam.Stands(w) || !p.base.Reclaim(w.task, w.err)) {
			seam.Reporting(w)
			seam.Report(p, w, func() { p.base.Log(w.task, w.err) })
		}
		return
	}
	last()
})

// reportCalendar reports the fault of a calendar, which is no failure of the run that w has had.
func (p *XPool) reportCalendar(w *xPoolWorker, fault error) {
	w = &xPoolWorker{xPoolJob: w.xPoolJob, err: fault}
	seam.Report(p, w, func() { p.base.Log(w.task, w.err) })
}

var _ = plug(Options.Timetable, &seam.Settle, func(p *XPool, w *xPoolWorker, settle func()) {
	if w.future.series != nil {
		p.rearmLocked(w)
	} else {
		settle()
	}
})

var _ = plug(Options.Timetable, &seam.Cancel, func(f *XFuture, cancel func() bool) bool {
	if !f.core.Scheduled {
		return cancel()
	}
	p := f.pool
	p.base.Lock()
	if f.core.Phase == poolimpl.Active && f.series != nil {
		defer p.base.Unlock()
		ends := !f.series.Cancelled && p.repeats()
		f.series.Cancelled = f.series.Cancelled || ends
		if opt.Context() {
			f.series.Context.End()
		}
		return ends
	}
	if f.core.Phase == poolimpl.Queued {
		f.endSeriesLocked()
	}
	return p.base.CancelAndUnlock(&f.core, &f.stash, pick(opt.Context(), &f.ctx, nil))
})

var _ = plug(Options.Timetable, &seam.HandBack, func(job *xPoolJob) {
	if job.future != nil {
		job.future.endSeriesLocked()
	}
})

// repeats reports whether periodic tasks still go on.
func (p *XPool) repeats() bool {
	if opt.PeriodicDrains() {
		return p.ctl.runState() < pools.Stop
	} else {
		return p.ctl.runState() == pools.Running
	}
}

// rearmLocked follows a run of a periodic task: it queues the next, or ends the task.
func (p *XPool) rearmLocked(w *xPoolWorker) {
	p.repeating--
	switch f := w.future; {
	case f.series.Cancelled:
		f.endSeriesLocked()
		f.core.Fail(context.Canceled)
	case f.series.Over():
		if opt.Result() {
			f.core.Result = w.result
		}
		err := f.series.Outcome(w.err)
		f.endSeriesLocked()
		f.core.Fail(err)
	case !p.repeats():
		f.endSeriesLocked()
		f.core.Fail(p.base.Stopped(w.err))
	case opt.StopOnFailure() && w.err != nil:
		f.endSeriesLocked()
		f.core.Fail(w.err)
	default:
		job := &xPoolJob{task: w.task, future: f}
		job.due = f.series.Again(w.due, &p.clock)
		p.enqueueLocked(job)
	}
}

func (f *XFuture) endSeriesLocked() {
	if opt.Context() {
		// After ShutdownNow the context ends anyway, and with the right cause.
		if f.series != nil && f.pool.ctl.runState() < pools.Stop {
			f.series.Context.End()
		}
	}
	f.series = nil
}
