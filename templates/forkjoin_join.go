//poolgen:if ForkJoin

package templates

import (
	"runtime"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/forkjoin"
	"github.com/poolgen/poolgen/runtime/pools"
)

// runRoot runs the job of w. s is the scope of w.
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
	outerBase := s.base
	s.base = s.bottom.Load()
	panicked = forkjoin.Unwinding // This is overwritten if the task returns.
	defer func() {
		if panicked == forkjoin.Unwinding {
			panicked = s.unwind(outerBase, recover())
		}
		s.base = outerBase
	}()
	result, err = s.pool.compute(s, task)
	if s.bottom.Load() <= s.base {
		return result, nil, err
	}
	panicked, err = s.finishForks(err)
	return result, panicked, err
}

// invokeFork is invoke for a fork.
// [Fails] It skips the fork if the root's context has ended.
func (s *XScope) invokeFork(task xPoolTask) (result xPoolResult, panicked *pools.PanicError, err xPoolFailure) {
	if opt.Fails() {
		err = s.Context().Err()
		if err != nil {
			return result, nil, err
		}
	}
	return s.invoke(task)
}

// join is the fast path of Join, for a newest fork that no thief can have. It repeats the code of invokeFork
// to save the calls. A panic is returned, since panicking again in a deferred call takes time quadratic in the depth.
func (f XFork) join() (result xPoolResult, panicked *pools.PanicError, err xPoolFailure) {
	frame := f.frame
	if frame == nil || frame.serial != f.serial || frame.state.AfterHole {
		return f.collect(xPoolRunUnstarted)
	}
	s, index := frame.scope, frame.state.Index
	// Now and then a long run of joins goes the slow way, which shrinks the deque.
	if s.bottom.Load() != index+1 || index%forkjoin.MaxSpareFrames == 0 {
		return f.collect(xPoolRunUnstarted)
	}
	s.bottom.Store(index)
	if uint32(s.top.Load()) >= index {
		s.bottom.Store(index + 1)
		return f.collect(xPoolRunUnstarted)
	}
	task := frame.task
	var none xPoolTask
	frame.task = none
	frame.serial = 0
	if opt.Fails() {
		err = s.Context().Err()
		if err != nil {
			return result, nil, err
		}
	}
	outerBase := s.base
	s.base = index
	panicked = forkjoin.Unwinding // This is overwritten if the task returns.
	defer func() {
		if panicked == forkjoin.Unwinding {
			panicked = s.unwind(outerBase, recover())
		}
		s.base = outerBase
	}()
	result, err = s.pool.compute(s, task)
	if s.bottom.Load() <= s.base {
		return result, nil, err
	}
	panicked, err = s.finishForks(err)
	return result, panicked, err
}

// unwind cleans up after the running task has panicked with value or, if value is nil, called runtime.Goexit.
func (s *XScope) unwind(outerBase uint32, value any) *pools.PanicError {
	// This is deferred, since a fork that the task waits for may call runtime.Goexit.
	defer func() {
		s.base = outerBase
		s.plainBelow = 0
	}()
	return seam.Unwind(s, value)
}

// xPoolRunUnstarted makes collect run a fork that has not started.
const xPoolRunUnstarted = true

// xPoolSkipUnstarted makes collect skip such a fork.
const xPoolSkipUnstarted = false

// collect waits for the fork's outcome. Unless runUnstarted is set, a fork that has not
// started is skipped.
func (f XFork) collect(runUnstarted bool) (result xPoolResult, panicked *pools.PanicError, err xPoolFailure) {
	frame := f.frame
	if frame == nil || frame.serial != f.serial {
		panic("a fork was joined twice, or after the task that forked it had ended")
	}
	frame.serial = 0
	s, task := frame.scope, frame.task
	newest := frame.state.Index+1 == s.bottom.Load()
	var stolen, exited bool
	if newest {
		stolen = !s.pop(frame)
	} else {
		stolen = frame.state.Taken.Swap(true)
	}
	if stolen {
		s.await(frame)
		// The swaps leave zero values in the frame, so that it keeps nothing alive.
		exited = frame.exited
		result, frame.result = frame.result, result
		panicked, frame.panicked = frame.panicked, nil
		err, frame.err = frame.err, err
		if opt.Recover() {
			s.slot.Panics.Note(panicked)
		}
	}
	var none xPoolTask
	frame.task = none
	if newest {
		s.retract(frame, !stolen)
	} else {
		s.frames.LeaveHole(frame.state.Index, s.base)
	}

	switch {
	case exited && runUnstarted:
		runtime.Goexit()
	case exited:
		s.root.Load().exited.Store(true)
	case !stolen && runUnstarted:
		return s.invokeFork(task)
	}
	return result, panicked, err
}

// newest returns the fork in the newest frame.
func (s *XScope) newest() XFork {
	frame := s.at(s.bottom.Load() - 1)
	return XFork{frame, frame.serial}
}

// finishForks ends any forks left by a task that has returned err. It returns the task's outcome.
func (s *XScope) finishForks(err xPoolFailure) (*pools.PanicError, xPoolFailure) {
	if opt.Fails() && err != nil {
		s.abandon(s.base, nil)
		return nil, err
	}
	return s.joinRest(s.base)
}

// joinPlainCall is finishForks for a plain call in Both.
func (s *XScope) joinPlainCall(err xPoolFailure) xPoolFailure {
	panicked, err := s.finishForks(err)
	seam.Repanic(panicked)
	return err
}

// joinRest is called after a task has succeeded. It joins the forks from base on, and returns
// the failure of the oldest that fails.
func (s *XScope) joinRest(base uint32) (*pools.PanicError, xPoolFailure) {
	return seam.JoinRest(s, base)
}

// replacesFailure reports whether err, from an older fork, becomes the task's failure. It does, unless
// it is only the error of the root's context and would hide the failure of a newer fork.
func (s *XScope) replacesFailure(err error, newerFailed bool) bool {
	return err != nil && (!newerFailed || !poolimpl.ErrorIs(err, s.Context().Err()))
}

// abandon is called after a task has failed; panicked is its panic, if any. It skips the forks
// from base on that have not started, and waits for the others.
func (s *XScope) abandon(base uint32, panicked *pools.PanicError) {
	exited := true // This stays true if a hook, or a fork that runs meanwhile, calls runtime.Goexit.
	defer func() {
		if exited {
			// The task's panic will now reach no Join, and the remaining forks must still stop.
			defer s.abandon(base, nil)
			seam.ReportUnjoined(s, panicked)
		}
	}()
	for s.bottom.Load() > base {
		s.discardNewest()
	}
	exited = false
}

// discardNewest skips the newest fork if it has not started, and otherwise waits for it.
func (s *XScope) discardNewest() {
	_, panicked, _ := s.newest().collect(xPoolSkipUnstarted)
	seam.ReportUnjoined(s, panicked)
}

// await returns once the thief of frame is done with it, and meanwhile runs forks that descend from it.
func (s *XScope) await(frame *xPoolFrame) {
	if s.pool.workers.SpinUntilDone(&frame.state.Steal) {
		return
	}
	s.pool.base.Lock()
	for !frame.state.Steal.Done.Load() {
		if !s.stealLocked(&frame.state.Steal) {
			s.pool.workers.ParkJoiner(&s.slot, &frame.state.Steal)
		}
	}
	s.pool.base.Unlock()
}
