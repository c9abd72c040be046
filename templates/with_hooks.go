package templates

import "github.com/poolgen/poolgen/runtime/poolimpl"

// Before holds if the worker calls a before hook. For a batch the runtime does, once for each task.
func (o Options) Before() bool { return o.Spec.Hooks.Before.IsSet() && !o.Batch() }

// After holds if the worker calls an after hook. For a batch the runtime does, once for each task.
func (o Options) After() bool { return o.Spec.Hooks.After.IsSet() && !o.Batch() }

// NoAfter holds if no after hook comes between the handler and its outcome.
func (o Options) NoAfter() bool { return !o.After() }

// ErrorHook holds if the spec has hooks.error.
func (o Options) ErrorHook() bool { return o.Spec.Hooks.Error.IsSet() }

// DropHook holds if the spec has hooks.drop.
func (o Options) DropHook() bool { return o.Spec.Hooks.Drop.IsSet() }

// Terminated holds if the spec has hooks.terminated.
func (o Options) Terminated() bool { return o.Spec.Hooks.Terminated.IsSet() }

type hookedWorker struct {
	afterHook poolimpl.Failure // the outcome of the latest run, as the after hook has left it
}

//poolgen:doc XPool.Execute
// [ErrorHook] A failure goes to the error hook.
// [!ErrorHook] A failure is logged, and counts in the error of Close.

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
		defer w.run.RecordEndTime() // since the time of a failure is not that of the after hook's return
	}
	run()
})

// runAfter runs the after hook, with the handler's real outcome.
func (p *XPool) runAfter(w *xPoolWorker) {
	if opt.Start() && w.skipped {
		return // the task never began
	}
	if value := recover(); value != nil {
		seam.Recovered(w, value)
	}
	panicked := pick(opt.Recover(), w.panicked, false)
	w.afterHook = poolimpl.Failure{Err: w.err, Panicked: panicked, Interrupted: p.base.IsCausedByDrain(w.err, panicked)}
	defer func() { // The hook may call runtime.Goexit.
		w.err = w.afterHook.Err
		w.afterHook.Err = nil
		if opt.Flow() && w.afterHook.HookFailed {
			w.run.MarkHookFailed(w.afterHook)
		}
	}()
	p.base.CallAfterHook(&w.afterHook, func(err error) { p.after(w, err) })
}

// This reads w.panicked, so it must come before the panic policy's code, which clears that.
var _ = plugAt(outcomeLayer, Options.NoAfter, &seam.Describe, func(p *XPool, w *xPoolWorker, failure *poolimpl.Failure) {
	failure.Interrupted = p.base.IsCausedByDrain(w.err, pick(opt.Recover(), w.panicked, false))
})

var _ = plugAt(handlerLayer, Options.After, &seam.Describe, func(p *XPool, w *xPoolWorker, failure *poolimpl.Failure) {
	failure.Panicked = w.afterHook.Panicked
	failure.Interrupted = w.afterHook.Interrupted
	failure.HookFailed = w.afterHook.HookFailed
})

var _ = plugAt(handlerLayer, Options.ErrorHook, &seam.Report, func(p *XPool, w *xPoolWorker, _ func()) {
	p.base.CallHook("hooks.error", func() { p.onError(w) })
})
