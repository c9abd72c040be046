//poolgen:if ForkJoin

package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl/forkjoin"
	"github.com/poolgen/poolgen/runtime/pools"
)

// xPoolFrame is an entry in a worker's Chase-Lev deque. The owner pushes and pops at bottom,
// and thieves take at top. Thieves hold the pool's lock, which the owner does not need to push or
// pop. A frame keeps its address until its owner has the outcome.
//
// Why each fork runs once:
//
//   - A thief has a frame only by moving top past it, having seen bottom beyond it, and
//     reads nothing of it before then.
//   - The owner lowers bottom and then reads top. Atomics are sequentially consistent,
//     so if top is still short of the frame, every later thief sees the lower bottom.
//     If top is at the frame, the owner too must win a CAS on top.
//   - Whenever the frame at top is popped, or top moves back over a frame that was
//     stolen, top gets a new version. A thief that saw the former frame loses its CAS.
//   - A fork that is joined before newer ones stays in the deque as a hole. Its owner
//     and any thief that passes it settle who runs it on state.Taken.
//   - A frame that top has passed is not reused until its thief is done with it.
//   - A frame changes its index only when its owner removes the holes, under the lock. That moves no
//     frame below the running task's base, so the indices that the tasks beneath it hold stay true.
type xPoolFrame struct {
	task   xPoolTask
	serial uint64 // that of its fork, and 0 from the join on
	scope  *XScope
	state  forkjoin.FrameState[XScope]

	exited   bool // the task called runtime.Goexit
	result   xPoolResult
	panicked *pools.PanicError
	err      xPoolFailure
}

// xPoolTopVersion is the unit of the version in a scope's top.
const xPoolTopVersion = 1 << 32

func (s *XScope) at(index uint32) *xPoolFrame { return s.frames.All[index] }

// pop removes the newest frame, unless a thief has it.
func (s *XScope) pop(frame *xPoolFrame) bool {
	s.bottom.Store(frame.state.Index)
	top := s.top.Load()
	if uint32(top) < frame.state.Index {
		return true
	}
	if uint32(top) == frame.state.Index && s.top.CompareAndSwap(top, top+xPoolTopVersion) {
		return true
	}
	s.bottom.Store(frame.state.Index + 1)
	return false
}

// retract removes the newest frame, which has been popped or else is done, and the
// holes before it.
func (s *XScope) retract(frame *xPoolFrame, popped bool) {
	for {
		if !popped {
			s.await(frame)
			frame.state.Steal.Done.Store(false)
			// Both ends move back over the frame. Bottom goes first, so that the frame is never on offer again.
			s.bottom.Store(frame.state.Index)
			s.top.Store(s.top.Load() + xPoolTopVersion - 1)
		}
		frame.state.Taken.Store(false)
		if !frame.state.AfterHole {
			s.frames.Shrink()
			return
		}
		frame.state.AfterHole = false
		frame = s.at(frame.state.Index - 1)
		popped = s.pop(frame)
	}
}

// stealLocked runs a fork of another worker, and reports whether it found one. During a join, it
// takes only a fork that descends from awaited. At other times awaited is nil.
func (s *XScope) stealLocked(awaited *forkjoin.Steal[XScope]) bool {
	var victim *XScope
	var top uint64
	for {
		victim, top = s.pool.workers.FindVictim(&s.slot, awaited)
		if victim == nil {
			return false
		}
		if !victim.top.CompareAndSwap(top, top+1) {
			continue
		}
		frame := victim.at(uint32(top))
		if !frame.state.Taken.Swap(true) {
			s.runStolenLocked(frame, awaited != nil)
			return true
		}
		frame.state.Steal.Done.Store(true) // The frame was a hole: its owner has run the fork.
	}
}

// runStolenLocked releases the lock while the fork runs, and for good if that calls runtime.Goexit.
func (s *XScope) runStolenLocked(frame *xPoolFrame, inJoin bool) {
	p, victim := s.pool, frame.scope
	p.workers.BeginSteal(&frame.state, &s.slot, &victim.slot, inJoin)
	s.root.Store(victim.root.Load())
	p.base.Unlock()
	exited := true // This is reset if the fork returns.
	defer func() {
		frame.exited = exited
		p.base.Lock()
		p.workers.EndSteal(&frame.state.Steal, inJoin)
		if exited {
			p.base.Unlock()
		}
	}()
	frame.result, frame.panicked, frame.err = s.invokeFork(frame.task)
	exited = false
}
