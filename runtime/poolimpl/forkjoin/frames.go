package forkjoin

import (
	"slices"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// FrameState is the part of a fork's frame that does not depend on the pool's types.
type FrameState[S any] struct {
	Index    uint32      // in its deque
	OverHole bool        // the frame before it is a hole: a fork that was joined before newer ones
	Taken    atomic.Bool // settles whether a thief runs the task, or an owner that joins it before newer ones
	holes    uint32      // in a task's first frame: how many that task has made since it last removed them
	Steal    Steal[S]
}

// frameBlock is how many frames are allocated at once. A frame in use keeps its whole block in memory.
const frameBlock = 64

// FramesKept is how many frames a deque may keep though it does not use them.
const FramesKept = 4096

// Frames is the memory of a deque, whose frames are of type F. That follows the number of forks which have
// not been joined. The methods are for the deque's owner, and take the pool's lock to keep thieves out.
type Frames[F, S any] struct {
	// All has the frames by index, in use or not. Thieves read it under the pool's lock.
	All []*F

	lock  *poolimpl.Mutex
	seat  *Slot[S]
	slot  func(*F) *FrameState[S]
	adopt func(*F)
	kept  int // how many frames were in use at the latest Shrink; each may hold a block of its own
}

// Init prepares the frames of the deque at seat. slot returns the FrameState in a frame, and adopt
// prepares the rest of a new one. Unlike the other methods, Init runs under the lock.
func (f *Frames[F, S]) Init(lock *poolimpl.Mutex, seat *Slot[S], slot func(*F) *FrameState[S], adopt func(*F)) {
	*f = Frames[F, S]{lock: lock, seat: seat, slot: slot, adopt: adopt}
	f.All = f.newBlock()
}

func (f *Frames[F, S]) newBlock() []*F {
	block := make([]F, frameBlock)
	frames := make([]*F, frameBlock)
	for i := range block {
		frames[i] = &block[i]
		f.slot(frames[i]).Index = uint32(len(f.All) + i)
		f.adopt(frames[i])
	}
	return frames
}

// Grow makes room in a full deque, and returns the first new frame.
func (f *Frames[F, S]) Grow() *F {
	block := f.newBlock()
	f.lock.Lock()
	defer f.lock.Unlock()
	f.All = append(f.All, block...)
	return block[0]
}

// Shrink gives back the unused frames of a deque that has been much longer.
func (f *Frames[F, S]) Shrink() {
	used := int(f.seat.bottom.Load())
	tooLong := len(f.All) > FramesKept && used < len(f.All)/4
	tooScattered := f.kept*frameBlock > FramesKept && used < f.kept/2
	if !tooLong && !tooScattered {
		return
	}
	inUse := slices.Concat(f.All[:used]) // unlike a clone, an empty one does not keep the old array
	f.lock.Lock()
	defer f.lock.Unlock()
	f.All = inUse
	f.kept = used
}

// LeaveHole follows the join of the frame at index, which is not the newest, by a task whose frames begin at
// base. Once holes may be half of that task's frames it removes them, which costs a constant for each.
func (f *Frames[F, S]) LeaveHole(index, base uint32) {
	f.slot(f.All[index+1]).OverHole = true
	bottom := f.seat.bottom.Load()
	if bottom < base+frameBlock {
		return // so few are not worth the lock
	}
	first := f.slot(f.All[base])
	first.holes++
	if first.holes > (bottom-base)/2 {
		first.holes = 0
		f.compact(base)
		f.Shrink()
	}
}

// compact moves the frames from base on down over the holes among them, and keeps their order.
func (f *Frames[F, S]) compact(base uint32) {
	f.lock.Lock()
	defer f.lock.Unlock()
	top, bottom := f.seat.top.Load(), f.seat.bottom.Load()
	next := base
	var holesBelowTop uint64
	for i := base; i < bottom; i++ {
		slot := f.slot(f.All[i])
		slot.OverHole = false
		isHole := i+1 < bottom && f.slot(f.All[i+1]).OverHole
		if !isHole {
			f.swap(i, next)
			next++
			continue
		}
		slot.Taken.Store(false)
		slot.Steal.Done.Store(false)
		if i < uint32(top) {
			holesBelowTop++
		}
	}
	f.seat.bottom.Store(next)
	f.seat.top.Store(top - holesBelowTop)
}

func (f *Frames[F, S]) swap(i, j uint32) {
	f.All[i], f.All[j] = f.All[j], f.All[i]
	f.slot(f.All[i]).Index = i
	f.slot(f.All[j]).Index = j
}
