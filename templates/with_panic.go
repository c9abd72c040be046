package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/forkjoin"
	"github.com/poolgen/poolgen/runtime/pools"
)

// The runtime applies the same policy to the hooks that it calls, as the pool's Spec tells it to.

// Crash holds under panic: crash.
func (o Options) Crash() bool { return o.Spec.Crash }

// Recover holds under panic: recover.
func (o Options) Recover() bool { return !o.Crash() }

type recoveringWorker struct {
	panicked bool // err comes from a panic
}

var _ = plug(Options.Crash, &seam.Recovered, func(w *xPoolWorker, value any) {
	panic(value) // Otherwise the panic would be taken for runtime.Goexit.
})

var _ = plug(Options.Recover, &seam.Recovered, func(w *xPoolWorker, value any) {
	w.err = poolimpl.NewPanicError(value)
	w.panicked = true
	seam.Panicked(w)
})

var _ = plug(Options.Recover, &seam.Describe, func(p *XPool, w *xPoolWorker, failure *poolimpl.Failure) {
	failure.Panicked = w.panicked
	w.panicked = false
})

// The rest concerns forks.

//poolgen:doc XFork.Join
// [Recover] If the fork panicked, Join panics with a *pools.PanicError.

var _ = plug(Options.Crash, &seam.Unwind, func(s *XScope, value any) *pools.PanicError {
	poolimpl.CrashOnPanic(value)
	s.abandon(s.base, nil)
	return nil
})

var _ = plug(Options.Recover, &seam.Unwind, func(s *XScope, value any) *pools.PanicError {
	panicked, unseen := s.slot.Panics.Recovered(value, s.methods())
	defer s.abandon(s.base, panicked)
	for _, other := range unseen {
		s.reportUnseen(other)
	}
	return panicked
})

// methods names the methods that the runtime looks for on the stack, to tell a new panic from one that a join passed on.
func (*XScope) methods() *forkjoin.Methods {
	return &forkjoin.Methods{
		Compute: forkjoin.MethodName((*XPool).compute),
		Both:    forkjoin.MethodName((*XScope).Both),
		Raisers: []string{
			forkjoin.MethodName(XFork.Join),
			forkjoin.MethodName((*XScope).split),
			forkjoin.MethodName((*XScope).joinPlainCall),
		},
	}
}

var _ = plug(Options.Recover, &seam.Repanic, func(panicked *pools.PanicError) {
	if panicked != nil {
		panic(panicked)
	}
})

var _ = plug(Options.Recover, &seam.FailRoot, func(w *xPoolWorker, panicked *pools.PanicError, otherwise func()) {
	if panicked != nil {
		w.err = panicked
		w.panicked = true
		return
	}
	otherwise()
})

var _ = plug(Options.Recover, &seam.ReportUnjoined, func(s *XScope, panicked *pools.PanicError) { s.reportUnseen(panicked) })

// reportUnseen reports a panic, if there is one, that no Join will see.
func (s *XScope) reportUnseen(panicked *pools.PanicError) {
	if panicked == nil {
		return
	}
	p, root := s.pool, s.root.Load()
	// The root's own worker may be running, so the report is made from a copy of its job.
	w := &xPoolWorker{xPoolJob: xPoolJob{task: root.worker.task, ctx: root.worker.ctx}}
	w.err = panicked
	seam.Report(p, w, func() {
		root.logged.Note(panicked)
		p.base.LogFailure(w.task, w.err)
	})
}

// LogsForkPanics holds if a fork's panic that no Join sees goes only to the log.
func (o Options) LogsForkPanics() bool { return o.ForkJoin() && o.Recover() && !o.ErrorHook() }

var _ = plug(Options.LogsForkPanics, &seam.Conclude, func(p *XPool, w *xPoolWorker, record func()) {
	w.scope.logged.CountForRoot(&p.base.Lifecycle, w.err)
	record()
})

var _ = plug(Options.Crash, &seam.JoinRest, func(s *XScope, base uint32) (*pools.PanicError, xPoolFailure) {
	var err xPoolFailure
	for s.bottom.Load() > base {
		_, _, failure := s.newest().collect(xPoolRunUnstarted)
		if opt.Fails() && s.replacesFailure(failure, err != nil) {
			err = failure
		}
	}
	return nil, err
})

var _ = plug(Options.Recover, &seam.JoinRest, func(s *XScope, base uint32) (*pools.PanicError, xPoolFailure) {
	// held is the panic of the oldest fork so far. It is reported if an older failure or runtime.Goexit displaces it.
	var held *pools.PanicError
	var err xPoolFailure
	defer func() { s.reportUnseen(held) }()
	for s.bottom.Load() > base {
		_, panicked, failure := s.newest().collect(xPoolRunUnstarted)
		newerFailed := held != nil || opt.Fails() && err != nil
		if panicked != nil || opt.Fails() && s.replacesFailure(failure, newerFailed) {
			displaced := held
			held, err = panicked, failure
			s.reportUnseen(displaced)
		}
	}
	oldest := held
	held = nil
	// The panic is noted again, since the forks that were joined after it may have had panics too.
	s.slot.Panics.Note(oldest)
	return oldest, err
})
