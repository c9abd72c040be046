package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Before holds if that hook runs once for each run, and so does After. For a batch it is once for each task.
func (o Options) Before() bool { return o.Spec.Hooks.Before.IsSet() && !o.Batch() }
func (o Options) After() bool  { return o.Spec.Hooks.After.IsSet() && !o.Batch() }

// ErrorHook holds if the spec has that hook, and so do the two below.
func (o Options) ErrorHook() bool  { return o.Spec.Hooks.Error.IsSet() }
func (o Options) DropHook() bool   { return o.Spec.Hooks.Drop.IsSet() }
func (o Options) Terminated() bool { return o.Spec.Hooks.Terminated.IsSet() }

type hookedWorker struct {
	earlier error // the task's failure, while the after hook runs
	stands  bool  // its outcome is not the doing of a Drain
}

//poolgen:doc XPool.Execute
// [ErrorHook] A failure goes to the error hook.
// [!ErrorHook] A failure is logged.

//poolgen:doc XPool.Schedule
// [ErrorHook] A failure goes to the future and to the error hook.
// [!ErrorHook] A failure goes to the future and is logged.

var _ = plugAt(noticeLayer, Options.Before, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	p.before(w)
	run()
})

var _ = plugAt(outcomeLayer, Options.After, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	defer p.runAfter(w)
	run()
})

var _ = plugAt(contextLayer, Options.After, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if opt.Flow() {
		defer w.run.Stamp() // since the time of a failure is not that of the after hook's return
	}
	run()
})

// runAfter runs the after hook, with the handler's real outcome.
func (p *XPool) runAfter(w *xPoolWorker) {
	w.stands = opt.ForkJoin() && seam.Grave(w) || !p.base.Draining()
	if value := recover(); value != nil {
		w.stands = true
		seam.Recovered(w, value)
	}
	w.earlier, w.err = w.err, pools.ErrGoexit
	p.after(w, w.earlier)
	w.earlier, w.err = nil, w.earlier
}

var _ = plug(Options.After, &seam.Stands, func(w *xPoolWorker) bool { return w.stands })

var _ = plug(Options.After, &seam.Failed, func(p *XPool, w *xPoolWorker) {
	if w.earlier != nil {
		// The after hook failed as well as the task. That is reported even if Drain returns it.
		if !w.stands {
			p.base.Reclaim(w.task, w.earlier)
		}
		w.err, w.earlier, w.stands = poolimpl.Besides(w.earlier, w.err), nil, true
		if opt.Flow() {
			w.run.Stands()
		}
	}
})

var _ = plugAt(handlerLayer, Options.ErrorHook, &seam.Report, func(p *XPool, w *xPoolWorker, _ func()) {
	p.base.Guard("hooks.error", func() { p.onError(w) })
})

var _ = plug(Options.ErrorHook, &seam.Init, func(p *XPool) {
	if opt.Flow() {
		p.flow.OnError = p.onFailure
	}
})

var _ = plug(Options.DropHook, &seam.Init, func(p *XPool) { p.base.OnDrop = p.onDrop })

var _ = plug(Options.Terminated, &seam.Init, func(p *XPool) { p.base.OnTerminated = p.onTerminated })
