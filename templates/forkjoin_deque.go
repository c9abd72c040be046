//poolgen:if ForkJoin

package templates

import (
	"math/bits"
	"math/rand/v2"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/pools"
)

// xPoolFrame is a slot of a worker's Chase-Lev deque. The owner pushes and pops at bottom,
// and thieves take at top. A frame stays where it is until its owner has the outcome.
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
//     and any thief that passes it settle who runs it on taken.
//   - A frame that top has passed is not reused until its thief has set done.
type xPoolFrame struct {
	task     xPoolTask
	serial   uint64 // that of its fork, and 0 from the join on
	scope    *XScope
	index    uint32
	overHole bool // the frame before it is a hole

	exited   bool        // the task called runtime.Goexit
	taken    atomic.Bool // whoever sets it runs the task, unless the owner has popped it
	done     atomic.Bool // publishes the outcome, and is a thief's last touch
	result   xPoolResult
	panicked *pools.PanicError
	err      xPoolFailure
}

const xPoolFirstChunk = 64

// xPoolChunksKept is how many chunks an idle worker holds on to.
const xPoolChunksKept = 4

// xPoolTopVersion is the unit of the version in a scope's top.
const xPoolTopVersion = 1 << 32

// at returns a frame. Only the owner can ask for one that does not exist yet.
func (s *XScope) at(index uint32) *xPoolFrame {
	chunk := bits.Len32(index/xPoolFirstChunk+1) - 1
	start := uint32(xPoolFirstChunk)<<chunk - xPoolFirstChunk
	if s.chunks[chunk] == nil {
		frames := make([]xPoolFrame, xPoolFirstChunk<<chunk)
		for i := range frames {
			frames[i].scope, frames[i].index = s, start+uint32(i)
		}
		s.chunks[chunk] = frames
	}
	return &s.chunks[chunk][index-start]
}

// shrink gives back all but the first keep chunks. The deque must be empty.
func (s *XScope) shrink(keep int) {
	for chunk := keep; chunk < len(s.chunks[:]) && s.chunks[chunk] != nil; chunk++ {
		s.chunks[chunk] = nil
	}
}

func (s *XScope) vacate() { s.shrink(0) }

// pop removes the newest frame, unless a thief has it.
func (s *XScope) pop(frame *xPoolFrame) bool {
	s.bottom.Store(frame.index)
	top := s.top.Load()
	if uint32(top) < frame.index || uint32(top) == frame.index && s.top.CompareAndSwap(top, top+xPoolTopVersion) {
		return true
	}
	s.bottom.Store(frame.index + 1)
	return false
}

// retract removes the newest frame, which has been popped or else is done, and the
// holes before it.
func (s *XScope) retract(frame *xPoolFrame, popped bool) {
	for {
		if !popped {
			s.await(frame, false)
			frame.done.Store(false)
			s.bottom.Store(frame.index) // first, so that the frame is never back in the deque
			s.top.Store(s.top.Load() + xPoolTopVersion - 1)
		}
		frame.taken.Store(false)
		if !frame.overHole {
			return
		}
		frame.overHole = false
		frame = s.at(frame.index - 1)
		popped = s.pop(frame)
	}
}

// offers reports whether the deque has a frame at top that joiner may run, or any if that is
// nil. The answer holds for as long as top does.
func (s *XScope) offers(top uint64, joiner *XScope) bool {
	return uint32(top) < s.bottom.Load() && (joiner == nil || s.seat.Descends(uint32(top), &joiner.seat, joiner.base))
}

// hasForks reports whether any deque offers a fork.
func (p *XPool) hasForks(joiner *XScope) bool {
	for _, member := range p.crew.Members() {
		if s := member.Scope; s.offers(s.top.Load(), joiner) {
			return true
		}
	}
	return false
}

// steal runs the oldest fork of a random worker, and reports whether one offered any. joiner is s or nil.
func (s *XScope) steal(joiner *XScope) bool {
	live := s.pool.crew.Members()
	start := rand.IntN(len(live))
	for i := range live {
		if s.stealFrom(live[(start+i)%len(live)].Scope, joiner) {
			return true
		}
	}
	return false
}

func (s *XScope) stealFrom(victim, joiner *XScope) bool {
	for top := victim.top.Load(); victim.offers(top, joiner); top = victim.top.Load() {
		if !victim.top.CompareAndSwap(top, top+1) {
			continue
		}
		frame := victim.at(uint32(top))
		if !frame.taken.Swap(true) {
			s.runStolen(frame, joiner == nil)
			return true
		}
		frame.finish()
	}
	return false
}

func (s *XScope) runStolen(frame *xPoolFrame, wasFree bool) {
	defer frame.finish()
	s.seat.Enter(&frame.scope.seat, frame.index, s.bottom.Load())
	defer s.seat.Leave()
	if wasFree {
		s.pool.crew.Helping.Add(1)
		defer s.pool.crew.Helping.Add(-1)
	}
	if frame.scope != s {
		s.pool.crew.Steals.Add(1)
		s.root.Store(frame.scope.root.Load())
	}
	if opt.Fails() {
		if frame.exited, frame.err = false, s.Context().Err(); frame.err != nil {
			return
		}
	}
	frame.exited = true // stands unless invoke returns
	frame.result, frame.panicked, frame.err = s.invoke(frame.task)
	frame.exited = false
}

// finish hands a frame back to its owner.
func (frame *xPoolFrame) finish() {
	owner := frame.scope
	frame.done.Store(true)
	owner.seat.Nudge()
}
