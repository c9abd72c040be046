package templates

import (
	"context"
	"sync/atomic"
)

// XScope is a running task's way to fork others. It belongs to the goroutine that the
// task runs on, and so do its forks.
//
//poolgen:if optForkJoin
type XScope struct {
	// The deque is the frames from top up to, but not including, bottom.
	bottom atomic.Uint32 // a store publishes the frame below it, and precedes the next load of top or ctl
	top    atomic.Uint64 // an index under a version; a CAS decides who has that frame
	serial uint64        // of the latest fork
	pool   *XPool
	root   atomic.Pointer[XScope] // where the root of this worker's tasks runs; set before they fork
	// chunks holds the frames. Each is twice the size of the one before, so none ever moves.
	chunks [26][]xPoolFrame

	worker   *xPoolWorker
	place    uint64                 // in the pool's crew, from 1
	version  uint64                 // counts the times that it has idled
	below    atomic.Uint64          // the idle stack beneath it; set before the CAS that pushes it
	hungry   atomic.Pointer[XScope] // its root, while it is parked in a join; set before its last look for forks
	nudge    chan struct{}          // ends that park, though perhaps for no reason
	blocking bool                   // it is inside Block

	// These concern the root that runs here, if one does.
	joiners atomic.Int32 // how many of its workers are hungry; raised before their last look
	exited  atomic.Bool  // a fork that nobody joined called runtime.Goexit; set before the root ends
	_       [64]byte     // keeps the next scope's bottom out of this cache line
}

// XFork is a forked task. Join it at most once, before the task that forked it returns.
//
//poolgen:if optForkJoin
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
	if s.pool.ctl.occupied() < s.pool.size || s.root.Load().joiners.Load() > 0 {
		s.offer()
	}
	return XFork{frame, s.serial}
}

// Join waits for the fork and returns what its handler did, or the error of the root's
// context if that ended before the fork began. Meanwhile it runs the fork itself, or
// others of the same root.
// [!optCrash] If the fork panicked, Join panics with a *pools.PanicError.
//
//poolgen:if optResult && optFails
func (f XFork) Join() (xPoolResult, error) {
	if optCrash {
		result, _, err := f.join()
		return result, err
	} else {
		result, panicked, err := f.join()
		if panicked != nil {
			panic(panicked)
		}
		return result, err
	}
}

// Join_value waits for the fork and returns its result. Meanwhile it runs the fork itself,
// or others of the same root.
// [!optCrash] If the fork panicked, Join panics with a *pools.PanicError.
//
//poolgen:if optResult && !optFails
func (f XFork) Join_value() xPoolResult {
	if optCrash {
		result, _, _ := f.join()
		return result
	} else {
		result, panicked, _ := f.join()
		if panicked != nil {
			panic(panicked)
		}
		return result
	}
}

// Join_error waits for the fork and returns its error, or that of the root's context if
// that ended before the fork began. Meanwhile it runs the fork itself, or others of
// the same root.
// [!optCrash] If the fork panicked, Join panics with a *pools.PanicError.
//
//poolgen:if !optResult && optFails
func (f XFork) Join_error() error {
	if optCrash {
		_, _, err := f.join()
		return err
	} else {
		_, panicked, err := f.join()
		if panicked != nil {
			panic(panicked)
		}
		return err
	}
}

// Join_void waits for the fork. Meanwhile it runs the fork itself, or others of the same root.
// [!optCrash] If the fork panicked, Join panics with a *pools.PanicError.
//
//poolgen:if !optResult && !optFails
func (f XFork) Join_void() {
	if optCrash {
		_, _, _ = f.join()
	} else if _, panicked, _ := f.join(); panicked != nil {
		panic(panicked)
	}
}

// Context returns the root task's context.
// [!optFails] Forks run even if it has ended, so a long computation should poll it.
func (s *XScope) Context() context.Context { return s.root.Load().worker.ctx }

// Block calls wait, and lets a spare worker stand in for this one until it returns.
// Join needs no Block, and inside one it would run tasks beyond the pool's size.
func (s *XScope) Block(wait func()) {
	if !s.blocking {
		s.stall(true)
		defer s.stall(false)
	}
	wait()
}
