package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// The runtime applies the same policy to the hooks that it calls, as the pool's Spec tells it to.

// Crash holds under panic: crash.
func (o Options) Crash() bool { return o.Spec.Crash }

// Recover holds under panic: recover.
func (o Options) Recover() bool { return !o.Crash() }

type recoveringWorker struct {
	panicked bool
}

var _ = plug(Options.Crash, &seam.Recovered, func(w *xPoolWorker, value any) {
	panic(value) // before it can pass for Goexit
})

var _ = plug(Options.Recover, &seam.Recovered, func(w *xPoolWorker, value any) {
	w.err, w.panicked = poolimpl.Panicked(value), true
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
	poolimpl.Crash(value)
	s.abandon(s.base, nil)
	return nil
})

var _ = plug(Options.Recover, &seam.Unwind, func(s *XScope, value any) *pools.PanicError {
	panicked, unseen := s.seat.Panics.Recovered(value)
	defer s.abandon(s.base, panicked)
	for _, other := range unseen {
		s.stray(other)
	}
	return panicked
})

var _ = plug(Options.Recover, &seam.Raise, func(panicked *pools.PanicError) {
	if panicked != nil {
		panic(panicked)
	}
})

var _ = plug(Options.Recover, &seam.FailRoot, func(w *xPoolWorker, panicked *pools.PanicError, otherwise func()) {
	if panicked != nil {
		w.err, w.panicked = panicked, true
		return
	}
	otherwise()
})

var _ = plug(Options.Recover, &seam.Stray, func(s *XScope, panicked *pools.PanicError) { s.stray(panicked) })

// stray reports a panic, if there is one, that no Join will see.
func (s *XScope) stray(panicked *pools.PanicError) {
	if root := s.root.Load().worker; panicked != nil {
		s.seat.Panics.Forget(panicked)
		w := &xPoolWorker{xPoolJob: xPoolJob{task: root.task, ctx: root.ctx}}
		p := s.pool
		w.err = panicked
		seam.Report(p, w, func() { p.base.Log(w.task, w.err) })
	}
}

var _ = plug(Options.Crash, &seam.JoinRest, func(s *XScope, base uint32) (*pools.PanicError, xPoolFailure) {
	var err xPoolFailure
	for s.bottom.Load() > base {
		_, _, failure := s.newest().collect(true)
		if opt.Fails() && s.outranks(failure, err != nil) {
			err = failure
		}
	}
	return nil, err
})

var _ = plug(Options.Recover, &seam.JoinRest, func(s *XScope, base uint32) (*pools.PanicError, xPoolFailure) {
	var panicked, held *pools.PanicError // held until an older failure or runtime.Goexit displaces it
	var err xPoolFailure
	defer func() { s.stray(held) }()
	for s.bottom.Load() > base {
		if _, older, failure := s.newest().collect(true); older != nil || opt.Fails() && s.outranks(failure, held != nil || err != nil) {
			displaced := held
			held, err = older, failure
			s.stray(displaced)
		}
	}
	panicked, held = held, nil
	return panicked, err
})
