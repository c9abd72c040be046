package forkjoin

import (
	"slices"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// FrameState is the part of a fork's frame that does not depend on the pool's types.
type FrameState[S any] struct {
	Index uint32 // in its deque
	// A fork that is joined while newer ones are still in the deque leaves a hole: a dead frame among
	// live ones. AfterHole says that the frame at Index-1 is a hole.
	AfterHole bool
	// Taken settles a race between a thief and an owner that joins this fork before newer ones.
	// Whoever sets it runs the task.
	Taken atomic.Bool
	// holes is used only in a task's first frame. It counts the holes that the task has left since
	// its frames were last compacted.
	holes uint32
	Steal Steal[S]
}

// frameBlock is how many frames are allocated at once. A frame in use keeps its whole block in memory.
const frameBlock = 64

// MaxSpareFrames is how many frames a deque may keep though it does not use them.
const MaxSpareFrames = 4096

// Frames is the memory of a deque, whose frames are of type F. Its size follows the number of forks that have
// not been joined. The methods are for the deque's owner, and take the pool's lock to keep thieves out.
type Frames[F, S any] struct {
	// All has the frames by index, in use or not. Thieves read it under the pool's lock.
	All []*F

	lock      *poolimpl.Mutex
	slot      *Slot[S]
	stateOf   func(*F) *FrameState[S]
	initFrame func(*F)
	// usedAtShrink is how many frames were in use at the latest Shrink. compact reorders frames, so each
	// of them may keep a different block in memory.
	usedAtShrink int
}

// Init prepares the frames of the deque at slot. stateOf returns the FrameState in a frame, and initFrame
// prepares the rest of a new one. Unlike the other methods, Init runs under the lock.
func (f *Frames[F, S]) Init(lock *poolimpl.Mutex, slot *Slot[S], stateOf func(*F) *FrameState[S], initFrame func(*F)) {
	*f = Frames[F, S]{lock: lock, slot: slot, stateOf: stateOf, initFrame: initFrame}
	f.All = f.newBlock()
}

func (f *Frames[F, S]) newBlock() []*F {
	block := make([]F, frameBlock)
	frames := make([]*F, frameBlock)
	for i := range block {
		frames[i] = &block[i]
		f.stateOf(frames[i]).Index = uint32(len(f.All) + i)
		f.initFrame(frames[i])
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
	used := int(f.slot.bottom.Load())
	tooLong := len(f.All) > MaxSpareFrames && used < len(f.All)/4
	tooScattered := f.usedAtShrink*frameBlock > MaxSpareFrames && used < f.usedAtShrink/2
	if !tooLong && !tooScattered {
		return
	}
	inUse := slices.Concat(f.All[:used]) // If used is 0, slices.Clone would keep the old array alive.
	f.lock.Lock()
	defer f.lock.Unlock()
	f.All = inUse
	f.usedAtShrink = used
}

// LeaveHole marks the frame at index, which has been joined and is not the newest, as a hole. The joining
// task's frames begin at base. Once half of those may be holes it removes them, at a constant cost for each.
func (f *Frames[F, S]) LeaveHole(index, base uint32) {
	f.stateOf(f.All[index+1]).AfterHole = true
	bottom := f.slot.bottom.Load()
	if bottom < base+frameBlock {
		return // so few are not worth the lock
	}
	first := f.stateOf(f.All[base])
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
	top := f.slot.top.Load()
	oldest := uint32(top) // The high half is a version.
	bottom := f.slot.bottom.Load()
	next := base
	var holesBeforeOldest uint64
	for i := base; i < bottom; i++ {
		state := f.stateOf(f.All[i])
		state.AfterHole = false
		isHole := i+1 < bottom && f.stateOf(f.All[i+1]).AfterHole
		if !isHole {
			f.swap(i, next)
			next++
			continue
		}
		state.Taken.Store(false)
		state.Steal.Done.Store(false)
		if i < oldest {
			holesBeforeOldest++
		}
	}
	f.slot.bottom.Store(next)
	f.slot.top.Store(top - holesBeforeOldest)
}

func (f *Frames[F, S]) swap(i, j uint32) {
	f.All[i], f.All[j] = f.All[j], f.All[i]
	f.stateOf(f.All[i]).Index = i
	f.stateOf(f.All[j]).Index = j
}
