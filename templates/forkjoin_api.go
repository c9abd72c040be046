//poolgen:if ForkJoin

package templates

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// XScope is a running task's way to fork others. It belongs to the goroutine that the
// task runs on, and so do its forks.
type XScope struct {
	// The deque is the frames from top up to, but not including, bottom.
	bottom atomic.Uint32 // a store publishes the frame below it, and precedes the next load of top or ctl
	top    atomic.Uint64 // an index under a version; a CAS decides who has that frame
	serial uint64        // of the latest fork
	base   uint32        // where the forks of the running task begin
	enough int32         // how many forks on offer let Both make plain calls
	pool   *XPool
	root   atomic.Pointer[XScope] // where the root of this worker's tasks runs; set before they fork
	// chunks holds the frames. Each is twice the size of the one before, so none ever moves.
	chunks [26][]xPoolFrame

	worker *xPoolWorker
	seat   poolimpl.Seat
	exited atomic.Bool // a fork of the root here that nobody joined called runtime.Goexit; set before the root ends
	_      [64]byte    // keeps the next scope's bottom out of this cache line
}

// XFork is a forked task. Join it at most once, before the task that forked it returns.
type XFork struct {
	frame  *xPoolFrame
	serial uint64
}

// Fork offers task to the pool's other workers. If the calling task returns without
// joining it, it is joined then, and its failure becomes the caller's. A fork keeps
// its memory until it and all newer ones have been joined.
func (s *XScope) Fork(task xPoolTask) XFork {
	index := s.bottom.Load()
	var frame *xPoolFrame
	if first := s.chunks[0]; uint(index) < uint(len(first)) {
		frame = &first[index]
	} else {
		frame = s.at(index)
	}
	s.serial++
	frame.task, frame.serial = task, s.serial
	s.bottom.Store(index + 1)
	// Whoever parks announces it and then looks at bottom, so one of us sees the other.
	if s.pool.ctl.occupied() < s.pool.crew.Size || s.seat.Wanted.Load() {
		s.pool.crew.Offer(&s.seat, index)
	}
	return XFork{frame, s.serial}
}

// Join waits for the fork
// [Result || Fails] and returns
// [Result && Fails] what its handler did, or the error of the root's context if that ended before the fork began.
// [Result && !Fails] its result.
// [!Result && Fails] its error, or that of the root's context if that ended before the fork began.
// [!Result && !Fails] to end.
// Meanwhile it runs the fork itself, or others that descend from the calling task.
func (f XFork) Join() (xPoolResult, xPoolFailure) {
	result, panicked, err := f.join()
	seam.Raise(panicked)
	return result, err
}

// Both runs two tasks, in parallel if another worker is free for that, and returns
// [Result] their results
// once both have stopped. It may also run them one after the other as plain calls, which
// costs far less than a fork, so they must not wait for each other.
// [Fails] After an error the other task may be skipped, and if both have one, it is the first's.
func (s *XScope) Both(a, b xPoolTask) (first, second xPoolResult, err xPoolFailure) {
	if int32(s.bottom.Load()-uint32(s.top.Load())) < s.enough {
		first, second, err = s.split(a, b)
		return first, second, err
	}
	first, err = s.pool.compute(s, a)
	if opt.Fails() {
		if err == nil {
			err = s.Context().Err()
		}
		if err != nil {
			return first, second, err
		}
	}
	second, err = s.pool.compute(s, b)
	return first, second, err
}

// split is Both with a real fork. Since plain calls share their caller's base, it helps only with
// what descends from a and b: the rest may need a lock that one of those calls holds.
func (s *XScope) split(a, b xPoolTask) (first, second xPoolResult, err xPoolFailure) {
	s.enough = s.pool.crew.Enough(s.enough, int32(s.bottom.Load()-uint32(s.top.Load())))
	fork, base := s.Fork(b), s.base
	s.base = fork.frame.index
	first, panicked, err := s.invoke(a)
	if panicked != nil || opt.Fails() && err != nil {
		s.abandon(s.base)
	} else if opt.Recover() {
		second, panicked, err = fork.join()
	} else {
		second, _, err = fork.join()
	}
	s.base = base
	seam.Raise(panicked)
	return first, second, err
}

// Context returns the root task's context.
// [!Fails] Forks run even if it has ended, so a long computation should poll it.
func (s *XScope) Context() context.Context { return s.root.Load().worker.ctx }

// Block calls wait, and lets a spare worker stand in for this one until it returns.
// Join needs no Block, and inside one it would run tasks beyond the pool's size.
func (s *XScope) Block(wait func()) { s.pool.crew.Block(&s.seat, wait) }
