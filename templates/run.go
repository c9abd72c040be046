package templates

import (
	"errors"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// run runs w's job. What follows is deferred, to follow a panic or runtime.Goexit too.
func (p *XPool) run(w *xPoolWorker) {
	if optTimings {
		w.began = p.stopwatch.Now()
	}
	defer p.conclude(w)
	if optAfter {
		defer p.runAfter(w)
	}
	if optContext {
		if f := w.future; f == nil {
			w.ctx = p.root.Bind(w.ctx)
		} else if optScheduled && f.series != nil {
			w.ctx = &f.series.Context
		} else {
			w.ctx = &f.ctx
			defer f.ctx.End()
		}
	}
	w.err = pools.ErrGoexit // stands unless the handler returns or panics
	if optStartFails {
		var unstarted error
		if !w.started {
			unstarted = p.start(w)
		}
		if optBefore {
			p.before(w)
		}
		if unstarted != nil {
			w.err = unstarted
			return
		}
	} else {
		if optStart && !w.started {
			p.start_void(w)
		}
		if optBefore {
			p.before(w)
		}
	}
	if optTimeout {
		ctx, cancel := poolimpl.WithTimeout(w.ctx, xPoolTimeout)
		defer cancel()
		w.ctx = ctx
	}
	p.handle(w)

	// A streak of tasks without futures stays here, which halves their cost. Whatever
	// needs more than counting one task and taking the next is left to next.
	if optFifo && !optBefore && !optAfter && !optTimeout && !optTimings {
		for w.err == nil && w.future == nil && (!optCallerRuns || w.busy) {
			if !p.mu.TryLock() {
				p.mu.Contend()
			}
			if !p.queue.plain() || p.blocked.Len() > 0 || p.active > p.limits.Max || optStart && p.ready.len() > 0 {
				p.mu.Unlock()
				return
			}
			p.queue.pop(&w.xPoolJob)
			p.queued--
			p.completed++
			p.mu.Unlock()
			if optContext {
				w.ctx = p.root.Bind(w.ctx)
			}
			if optResult {
				var none xPoolResult
				w.result, w.err = none, pools.ErrGoexit
			} else {
				w.err = pools.ErrGoexit
			}
			p.handle(w)
		}
	}
}

// runAfter runs the after hook, with the handler's real outcome.
func (p *XPool) runAfter(w *xPoolWorker) {
	if value := recover(); value != nil {
		if optCrash {
			panic(value) // before the hook can take it for Goexit
		} else {
			w.err, w.panicked = poolimpl.Panicked(value), true
		}
	}
	w.earlier, w.err = w.err, pools.ErrGoexit
	p.after(w, w.earlier)
	w.earlier, w.err = nil, w.earlier
}

// conclude gives the outcome of w's job to its future, and reports a failure that
// nobody else will see.
// [!optCrash] A panic is reported even if somebody will.
// [optScheduled] Nobody need be watching the future of a scheduled task.
func (p *XPool) conclude(w *xPoolWorker) {
	if optTimings {
		w.ended = p.stopwatch.Now()
	}
	if w.err != nil {
		if value := recover(); value != nil {
			if optCrash {
				panic(value) // before it can pass for Goexit
			} else {
				w.err, w.panicked = poolimpl.Panicked(value), true
			}
		}
		if optAfter && w.earlier != nil {
			// The after hook failed as well as the task.
			w.err, w.earlier = errors.Join(w.earlier, w.err), nil
		}
	}
	if f := w.future; f != nil && (!optScheduled || f.series == nil) {
		if optResult {
			f.core.Result = w.result
		}
		f.core.Finish(w.err)
	}
	// [optCallerRuns] A caller that runtime.Goexit ends never gets its future.
	if w.err != nil && (w.future == nil || optScheduled && w.future.core.Scheduled || !optCrash && w.panicked || optCallerRuns && !w.busy && errors.Is(w.err, pools.ErrGoexit)) {
		if !optCrash {
			w.panicked = false
		}
		if optErrorHook {
			if !optCrash {
				defer p.report.Recover("hooks.error")
			}
			p.onError(w)
		} else {
			p.report.Failed("task", w.err)
		}
	}
}
