//poolgen:if ForkJoin

package templates

import (
	"runtime"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// runRoot runs the job of w, whose scope s is.
func (s *XScope) runRoot(w *xPoolWorker) {
	s.root.Store(s)
	s.exited.Store(false)
	result, panicked, err := s.invoke(w.task)
	w.result = result
	seam.FailRoot(w, panicked, func() {
		if s.exited.Load() {
			w.err = pools.ErrGoexit
		} else {
			w.err = pick(opt.Fails(), err, nil)
		}
	})
}

// invoke runs a task, and returns once its forks have stopped too.
func (s *XScope) invoke(task xPoolTask) (result xPoolResult, panicked *pools.PanicError, err xPoolFailure) {
	next, base := s.at(s.bottom.Load()), s.base
	panicked, s.base = poolimpl.Unwinding, next.index
	defer func() {
		if panicked == poolimpl.Unwinding {
			panicked = next.unwind(recover())
		}
		s.base = base
	}()
	if result, err = s.pool.compute(s, task); s.bottom.Load() <= next.index {
		return result, nil, err
	}
	if opt.Fails() && err != nil {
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
	if opt.Fails() {
		if err = s.Context().Err(); err != nil {
			return result, nil, err
		}
	}
	base := s.base
	panicked, s.base = poolimpl.Unwinding, index
	defer func() {
		if panicked == poolimpl.Unwinding {
			panicked = frame.unwind(recover())
		}
		frame.scope.base = base
	}()
	if result, err = s.pool.compute(s, task); frame.scope.bottom.Load() <= frame.index {
		return result, nil, err
	}
	if opt.Fails() && err != nil {
		s.abandon(frame.index)
		return result, nil, err
	}
	panicked, err = s.joinRest(frame.index)
	return result, panicked, err
}

// unwind follows a panic with value or, if that is nil, runtime.Goexit, in a task whose
// forks begin at frame.
func (frame *xPoolFrame) unwind(value any) *pools.PanicError {
	return seam.Unwind(frame, value)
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
		if opt.Fails() {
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
func (s *XScope) joinRest(base uint32) (*pools.PanicError, xPoolFailure) {
	return seam.JoinRest(s, base)
}

// outranks reports whether the error of an older fork counts, given whether a newer one
// has failed. That of a fork which was only cut off hides no other.
func (s *XScope) outranks(err error, failed bool) bool {
	return err != nil && (!failed || !poolimpl.Is(err, s.Context().Err()))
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
		_, panicked, _ := s.newest().collect(false)
		seam.Stray(s, panicked)
	}
}

// await returns once the thief of frame is done with it. If it may help, it runs forks that
// descend from the running task meanwhile. Any other could need a lock that this task holds.
func (s *XScope) await(frame *xPoolFrame, help bool) {
	for !frame.done.Load() {
		if !help {
			s.seat.Doze()
		} else if !s.stealFrom(s, s) && !s.steal(s) {
			s.pool.crew.Hunger(s, &s.seat, s.base)
		}
	}
}
