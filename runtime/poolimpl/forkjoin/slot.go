package forkjoin

import (
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/internal/list"
)

// Slot is what Workers knows of one worker and its deque.
type Slot[S any] struct {
	// Unlisted says that thieves do not search this deque, so the next fork has to call Workers.Offer.
	Unlisted atomic.Bool
	// Panics may be used only by the worker's own goroutine.
	Panics Panics

	// These never change.
	scope  *S
	top    *atomic.Uint64 // the low half is the index of the deque's oldest frame, and the high half a version
	bottom *atomic.Uint32 // the index after its newest frame
	wake   chan struct{}  // wakes the worker while it is parked in a join

	// The pool's lock guards the rest.
	offerNode    list.Node[*Slot[S]] // in Workers.offers
	runningSteal *Steal[S]           // the innermost stolen fork that it runs, or nil
	blocked      bool                // it is inside Block
}

func (s *Slot[S]) init(scope *S, top *atomic.Uint64, bottom *atomic.Uint32) {
	s.scope = scope
	s.top = top
	s.bottom = bottom
	s.offerNode.Value = s
	s.wake = make(chan struct{}, 1)
	s.Unlisted.Store(true)
}

// oldest returns the top of the deque, and reports whether a frame is on offer there.
func (s *Slot[S]) oldest() (top uint64, ok bool) {
	top = s.top.Load()
	return top, uint32(top) < s.bottom.Load()
}

func (s *Slot[S]) hasOffer() bool {
	_, ok := s.oldest()
	return ok
}

// Steal is the record of a stolen fork, and part of its frame. The running ones form a tree, in which
// the parent of each is the nearest stolen fork that it descends from. A task outlasts its forks, so
// the ancestors of a fork that is on offer are all still running.
type Steal[S any] struct {
	// Done publishes the fork's outcome. Once a thief has set it, it must not use the frame again.
	Done atomic.Bool

	// The pool's lock guards the rest.
	base   uint32    // the index in the thief's deque of the first fork that this one makes
	thief  *Slot[S]  // the worker that runs it
	joiner *Slot[S]  // its owner, while that is parked until it is done
	parent *Steal[S] // nil if no fork between it and its root was stolen
	outer  *Steal[S] // the stolen fork beneath it on the thief's stack, or nil
}

// stolenAncestor returns the nearest stolen ancestor of the fork at index, or nil. For the oldest fork
// on offer it takes one step at most, since a join waits only for a frame that top has passed.
func (s *Slot[S]) stolenAncestor(index uint32) *Steal[S] {
	t := s.runningSteal
	for t != nil && t.base > index {
		t = t.outer
	}
	return t
}

// offersDescendant returns the top of the deque, and reports whether a fork that descends from
// awaited is on offer there.
func (s *Slot[S]) offersDescendant(awaited *Steal[S]) (top uint64, ok bool) {
	top, ok = s.oldest()
	if !ok {
		return 0, false
	}
	isAwaited := func(t *Steal[S]) bool { return t == awaited }
	ancestor := s.stolenAncestor(uint32(top))
	return top, ancestor.nearest(isAwaited) != nil
}

// ancestorsSearched bounds a climb in the tree of steals, so that a steal costs the same at any depth.
// A fork that is further from a joiner is left to another worker, to which the joiner lends its place.
const ancestorsSearched = 64

// nearest returns t or its nearest ancestor that matches, or nil if it finds none.
func (t *Steal[S]) nearest(matches func(*Steal[S]) bool) *Steal[S] {
	for i := 0; t != nil && i < ancestorsSearched; i++ {
		if matches(t) {
			return t
		}
		t = t.parent
	}
	return nil
}

// hasFreeJoiner reports whether the fork's owner is parked, and may run a descendant meanwhile.
// Inside Block it may not, since its place is lent already.
func (t *Steal[S]) hasFreeJoiner() bool { return t.joiner != nil && !t.joiner.blocked }
