//poolgen:if ForkJoin

package templates

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl/forkjoin"
)

// XScope is a running task's way to fork others. It belongs to the goroutine that the
// task runs on, and so do its forks.
type XScope struct {
	// The deque is the frames from top up to, but not including, bottom.
	bottom atomic.Uint32 // a store publishes the frame below it, and precedes the next load of top or ctl
	top    atomic.Uint64 // an index in the low 32 bits, a version in the high; a CAS decides who has that frame
	serial uint64        // the number of the latest fork
	base   uint32        // where the forks of the running task begin
	// While top is below plainBelow, enough forks can be stolen, and Both makes plain calls. Fork
	// sets it to 0, which tells Both that a plain call may have left forks: all those from base on.
	plainBelow   uint32
	offersWanted int32 // how many forks must be open to thieves before Both makes plain calls

	pool   *XPool
	root   atomic.Pointer[XScope] // the scope of the root, the submitted task that the running one descends from; set before it forks
	frames forkjoin.Frames[xPoolFrame, XScope]
	slot   forkjoin.Slot[XScope]
	worker *xPoolWorker
	exited atomic.Bool // an unjoined fork of this scope's root called runtime.Goexit; set before the root ends
	// logged is the first panic in a fork of this scope's root that was logged because no Join saw it.
	logged forkjoin.LoggedPanic
	_      [64]byte // keeps the next scope's bottom out of this cache line
}

// XFork is a forked task. Join it at most once, before the task that forked it returns.
type XFork struct {
	frame  *xPoolFrame
	serial uint64
}

// Fork offers task to the pool's other workers. If the calling task returns without
// joining it, it is joined then, and its failure becomes the caller's.
func (s *XScope) Fork(task xPoolTask) XFork {
	index := s.bottom.Load()
	var frame *xPoolFrame
	if frames := s.frames.All; uint(index) < uint(len(frames)) {
		frame = frames[index]
	} else {
		frame = s.frames.Grow()
	}
	s.serial++
	s.plainBelow = 0
	frame.task = task
	frame.serial = s.serial
	s.bottom.Store(index + 1)
	// A worker that goes idle, or takes this deque off the list of victims, reads bottom afterwards.
	// So either it sees this fork, or the condition below sees what it did.
	if s.pool.ctl.busyWorkers() < s.pool.workers.Size || s.slot.Unlisted.Load() {
		s.pool.workers.Offer(&s.slot)
	}
	return XFork{frame, s.serial}
}

// Join waits for the fork
// [Result || Fails] and returns
// [Result && Fails] what its handler did, or the error of the root's context if that ended before the fork began.
// [Result && !Fails] its result.
// [!Result && Fails] its error, or that of the root's context if that ended before the fork began.
// [!Result && !Fails] to end.
// Meanwhile it runs the fork itself or the forks that descend from it, and no other task. While only
// others are on offer, a spare worker stands in for this one.
func (f XFork) Join() (xPoolResult, xPoolFailure) {
	result, panicked, err := f.join()
	seam.Repanic(panicked)
	return result, err
}

// Both runs two tasks, in parallel if another worker is free for that, and returns
// [Result] their results
// once both and their forks have stopped. It may also run them one after the other as plain
// calls, which costs far less than a fork, so they must not wait for each other.
// [Fails] After an error the other task may be skipped, and if both have one, it is the first's.
func (s *XScope) Both(a, b xPoolTask) (first, second xPoolResult, err xPoolFailure) {
	if uint32(s.top.Load()) >= s.plainBelow {
		first, second, err = s.split(a, b)
		return first, second, err
	}
	first, err = s.pool.compute(s, a)
	if opt.Fails() {
		if s.plainBelow == 0 {
			err = s.joinPlainCall(err)
		}
		if err == nil {
			err = s.Context().Err()
		}
		if err != nil {
			return first, second, err
		}
	}
	second, err = s.pool.compute(s, b)
	if s.plainBelow == 0 {
		if opt.Fails() {
			err = s.joinPlainCall(err)
		} else {
			var none xPoolFailure
			_ = s.joinPlainCall(none)
		}
	}
	return first, second, err
}

// split is Both where it has to count the forks on offer, and forks b unless there are enough. If
// there are, the calls of Both within a and b need not count again until a fork is made or stolen.
func (s *XScope) split(a, b xPoolTask) (first, second xPoolResult, err xPoolFailure) {
	var fork XFork
	bottom := s.bottom.Load()
	offers := int32(bottom - uint32(s.top.Load()))
	if offers < s.offersWanted {
		s.offersWanted = s.pool.workers.OffersWanted(s.offersWanted, offers)
		fork = s.Fork(b)
	} else {
		s.plainBelow = bottom - uint32(s.offersWanted) + 1 // the top at which one fork too few is on offer
	}
	first, panicked, err := s.invoke(a)
	switch {
	case panicked != nil || opt.Fails() && err != nil:
		s.abandon(bottom, panicked)
	case fork.frame != nil:
		second, panicked, err = fork.join()
	default:
		second, panicked, err = s.invokeFork(b)
	}
	s.plainBelow = 0
	if panicked != nil {
		if opt.Recover() {
			// The panic is noted again, since the other task may have had a panic too.
			s.slot.Panics.Note(panicked)
		}
		panic(panicked)
	}
	return first, second, err
}

// Context returns the root task's context.
// [!Fails] Forks run even if it has ended, so a long computation should poll it.
func (s *XScope) Context() context.Context { return s.root.Load().worker.ctx }

// Block calls wait, and lets a spare worker stand in for this one until it returns.
// Forks that wait for each other need it, but Join does not.
func (s *XScope) Block(wait func()) { s.pool.workers.Block(&s.slot, wait) }
