package templates

import (
	"errors"
	"runtime"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// handle_forkjoin runs a root.
//
//poolgen:if optForkJoin
func (p *XPool) handle_forkjoin(w *xPoolWorker) {
	s := w.scope
	s.root.Store(s)
	s.exited.Store(false)
	if optCrash {
		if optResult && optFails {
			w.result, _, w.err = s.invoke(w.task)
		} else if optResult {
			w.result, _, _ = s.invoke(w.task)
		} else if optFails {
			_, _, w.err = s.invoke(w.task)
		} else {
			_, _, _ = s.invoke(w.task)
		}
	} else {
		var panicked *pools.PanicError
		if optResult && optFails {
			w.result, panicked, w.err = s.invoke(w.task)
		} else if optResult {
			w.result, panicked, _ = s.invoke(w.task)
		} else if optFails {
			_, panicked, w.err = s.invoke(w.task)
		} else {
			_, panicked, _ = s.invoke(w.task)
		}
		if panicked != nil {
			w.err, w.panicked = panicked, true
			return
		}
	}
	if s.exited.Load() {
		w.err = pools.ErrGoexit
	} else if !optFails {
		w.err = nil
	}
}

// invoke runs a task, and returns once its forks have stopped too.
func (s *XScope) invoke(task xPoolTask) (result xPoolResult, panicked *pools.PanicError, err xPoolFailure) {
	next := s.at(s.bottom.Load())
	panicked = poolimpl.Unwinding
	defer func() {
		if panicked == poolimpl.Unwinding {
			panicked = next.unwind(recover())
		}
	}()
	if result, err = s.pool.compute(s, task); s.bottom.Load() <= next.index {
		return result, nil, err
	}
	if optFails && err != nil {
		s.abandon(next.index)
		return result, nil, err
	}
	panicked, err = s.joinRest(next.index)
	return result, panicked, err
}

// join is collect and invoke made flat, for a newest fork that no thief is near. It returns
// a panic, since raising one again while deferred is quadratic in the depth.
func (f XFork) join() (result xPoolResult, panicked *pools.PanicError, err xPoolFailure) {
	frame := f.frame
	if frame == nil || frame.serial != f.serial || frame.overHole {
		return f.collect(true)
	}
	s, index := frame.scope, frame.index
	if s.bottom.Load() != index+1 {
		return f.collect(true)
	}
	if s.bottom.Store(index); uint32(s.top.Load()) >= index {
		s.bottom.Store(index + 1)
		return f.collect(true)
	}
	var task xPoolTask
	task, frame.task, frame.serial = frame.task, task, 0
	if optFails {
		if err = s.Context().Err(); err != nil {
			return result, nil, err
		}
	}
	panicked = poolimpl.Unwinding
	defer func() {
		if panicked == poolimpl.Unwinding {
			panicked = frame.unwind(recover())
		}
	}()
	if result, err = s.pool.compute(s, task); frame.scope.bottom.Load() <= frame.index {
		return result, nil, err
	}
	if optFails && err != nil {
		s.abandon(frame.index)
		return result, nil, err
	}
	panicked, err = s.joinRest(frame.index)
	return result, panicked, err
}

// unwind follows a panic with value or, if that is nil, runtime.Goexit, in a task whose
// forks begin at frame.
func (frame *xPoolFrame) unwind(value any) *pools.PanicError {
	if optCrash {
		poolimpl.Crash(value)
		frame.scope.abandon(frame.index)
		return nil
	} else {
		defer frame.scope.abandon(frame.index)
		return poolimpl.Resurfaced(value)
	}
}

// collect waits for the fork's outcome. Unless run is set, a fork that has not
// started is skipped.
func (f XFork) collect(run bool) (result xPoolResult, panicked *pools.PanicError, err xPoolFailure) {
	frame := f.frame
	if frame == nil || frame.serial != f.serial {
		panic("a fork was joined twice, or after the task that forked it had ended")
	}
	frame.serial = 0
	s, task, newest := frame.scope, frame.task, frame.index+1 == frame.scope.bottom.Load()
	mine := newest && s.pop(frame) || !newest && !frame.taken.Swap(true)
	if !mine {
		s.await(frame, true)
		result, frame.result = frame.result, result
		panicked, frame.panicked = frame.panicked, nil
		err, frame.err = frame.err, err
	}
	var none xPoolTask
	if frame.task = none; newest {
		s.retract(frame, mine)
	} else {
		s.at(frame.index + 1).overHole = true
	}

	switch {
	case !mine && frame.exited && run:
		runtime.Goexit()
	case !mine && frame.exited:
		s.root.Load().exited.Store(true)
	case mine && run:
		if optFails {
			if err = s.Context().Err(); err != nil {
				break
			}
		}
		return s.invoke(task)
	}
	return result, panicked, err
}

// newest returns the fork in the newest frame.
func (s *XScope) newest() XFork {
	frame := s.at(s.bottom.Load() - 1)
	return XFork{frame, frame.serial}
}

// joinRest follows a task that has succeeded. It joins the forks from base on, and returns
// the failure of the oldest that fails.
//
//poolgen:if !optCrash
func (s *XScope) joinRest(base uint32) (panicked *pools.PanicError, err xPoolFailure) {
	var held *pools.PanicError // until an older failure or runtime.Goexit displaces it
	defer func() { s.stray(held) }()
	for s.bottom.Load() > base {
		if _, older, failure := s.newest().collect(true); older != nil || optFails && s.outranks(failure, held != nil || err != nil) {
			displaced := held
			held, err = older, failure
			s.stray(displaced)
		}
	}
	panicked, held = held, nil
	return panicked, err
}

// joinRest_crash follows a task that has succeeded. It joins the forks from base on, and
// returns the failure of the oldest that fails.
//
//poolgen:if optCrash
func (s *XScope) joinRest_crash(base uint32) (_ *pools.PanicError, err xPoolFailure) {
	for s.bottom.Load() > base {
		if optFails {
			if _, _, failure := s.newest().collect(true); s.outranks(failure, err != nil) {
				err = failure
			}
		} else {
			_, _, _ = s.newest().collect(true)
		}
	}
	return nil, err
}

// outranks reports whether the error of an older fork counts, given whether a newer one
// has failed. That of a fork which was only cut off hides no other.
func (s *XScope) outranks(err error, failed bool) bool {
	return err != nil && (!failed || !errors.Is(err, s.Context().Err()))
}

// abandon follows a task that has failed. It skips the forks from base on that have
// not started, and waits for the others.
func (s *XScope) abandon(base uint32) {
	defer func() {
		if s.bottom.Load() > base {
			s.abandon(base) // a hook, or a fork that it helped with, called runtime.Goexit
		}
	}()
	for s.bottom.Load() > base {
		if optCrash {
			_, _, _ = s.newest().collect(false)
		} else {
			_, panicked, _ := s.newest().collect(false)
			s.stray(panicked)
		}
	}
}

// stray reports a panic, if there is one, that no Join will see.
func (s *XScope) stray(panicked *pools.PanicError) {
	if root := s.root.Load().worker; panicked != nil {
		s.pool.conclude(&xPoolWorker{xPoolJob: xPoolJob{task: root.task, ctx: root.ctx}, err: panicked})
	}
}

// await returns once the thief of frame is done with it. If it may help, it runs other
// forks of the same root meanwhile; a fork of another root could bury this one.
func (s *XScope) await(frame *xPoolFrame, help bool) {
	root := s.root.Load()
	for !frame.done.Load() {
		if !help {
			<-s.nudge
		} else if !s.steal(root) {
			root.joiners.Add(1)
			s.hungry.Store(root)
			if !s.pool.hasForks(root) {
				<-s.nudge
			}
			s.feed(root)
		}
	}
}

// feed reports whether s was hungry for a fork of root, which it then no longer is.
func (s *XScope) feed(root *XScope) bool {
	hungry := s.hungry.CompareAndSwap(root, nil)
	if hungry {
		root.joiners.Add(-1)
	}
	return hungry
}

func (s *XScope) poke() {
	select {
	case s.nudge <- struct{}{}:
	default:
	}
}
