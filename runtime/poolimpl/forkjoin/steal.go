package forkjoin

// This file has the methods of Workers that find a thief for a fork, and a fork for a thief. None
// looks at every worker, so its cost does not grow with their number.

// maxDequesSearched is how many deques a joiner, a worker that waits in a join, searches for a fork.
const maxDequesSearched = 32

// Offer lists the deque at slot for thieves, and wakes one. A fork calls it after seeing a free place,
// or finding its deque unlisted. It runs without the lock.
func (ws *Workers[S]) Offer(slot *Slot[S]) {
	ws.life.Lock()
	defer ws.life.Unlock()
	// The deque goes first in the list, since WakeThief looks only there for a joiner that may run the fork.
	if ws.offers.Has(&slot.offerNode) {
		ws.offers.Remove(&slot.offerNode)
	}
	ws.offers.PushFirst(&slot.offerNode)
	slot.Unlisted.Store(false)
	ws.WakeThief()
}

// unlist takes the deque at slot off the list that thieves search. Its next fork will call Offer.
func (ws *Workers[S]) unlist(slot *Slot[S]) {
	if ws.offers.Has(&slot.offerNode) {
		ws.offers.Remove(&slot.offerNode)
		slot.Unlisted.Store(true)
	}
}

// firstOffer returns the first listed slot that has a fork on offer, or nil. It unlists the empty ones ahead of it.
func (ws *Workers[S]) firstOffer() *Slot[S] {
	for ws.offers.First != nil {
		slot := ws.offers.First.Value
		if slot.hasOffer() {
			return slot
		}
		slot.Unlisted.Store(true)
		if slot.hasOffer() { // The owner has forked since the first check, and may have missed the flag.
			slot.Unlisted.Store(false)
			return slot
		}
		ws.offers.Remove(&slot.offerNode)
	}
	return nil
}

// WakeThief wakes a worker if a place is free and a fork is on offer. It prefers a joiner that may
// run the fork, so that a spare worker is needed only for the others.
func (ws *Workers[S]) WakeThief() {
	if ws.busyWorkers() >= ws.Size {
		return
	}
	victim := ws.firstOffer()
	if victim == nil {
		return
	}
	// The owner may just have taken the fork back, which only wastes a wake-up.
	top, _ := victim.oldest()
	forkIndex := uint32(top) // The high half is a version.
	// A joiner may run only the descendants of the fork that it waits for.
	ancestor := victim.stolenAncestor(forkIndex)
	awaited := ancestor.nearest((*Steal[S]).hasFreeJoiner)
	if awaited != nil {
		ws.wakeJoiner(awaited)
		return
	}
	// Keep a spare worker for each parked joiner, or a loop of joins would start and dismiss one each time.
	ws.spares = min(max(ws.spares, ws.joining), ws.Size)
	ws.wakeWorker()
}

// FindVictim returns a scope whose oldest fork the worker at thief may steal, and the top of its
// deque, or else nil. If the worker is in a join, awaited is the stolen fork that it waits for, and only
// descendants of that will do: any other fork could need a lock that the joining task holds.
func (ws *Workers[S]) FindVictim(thief *Slot[S], awaited *Steal[S]) (victim *S, top uint64) {
	if thief.blocked || ws.busyWorkers() > ws.Size {
		return nil, 0
	}
	if awaited != nil {
		return ws.findDescendant(awaited)
	}
	for slot := ws.firstOffer(); slot != nil; slot = ws.firstOffer() {
		if top, ok := slot.oldest(); ok {
			// The deques take turns, so that one large root does not get all the thieves.
			ws.offers.Remove(&slot.offerNode)
			ws.offers.PushLast(&slot.offerNode)
			return slot.scope, top
		}
	}
	return nil, 0
}

// findDescendant is FindVictim for a worker that waits for awaited. It always looks at the first deque
// with an offer, because WakeThief chooses a joiner by that deque: a joiner that missed the fork there
// would park and be woken again, for ever.
func (ws *Workers[S]) findDescendant(awaited *Steal[S]) (victim *S, top uint64) {
	if top, ok := awaited.thief.offersDescendant(awaited); ok {
		return awaited.thief.scope, top
	}
	if ws.firstOffer() == nil {
		return nil, 0
	}
	node := ws.offers.First
	for i := 0; node != nil && i < maxDequesSearched; i++ {
		if top, ok := node.Value.offersDescendant(awaited); ok {
			return node.Value.scope, top
		}
		node = node.Next
	}
	return nil, 0
}

// BeginSteal notes that thief runs the fork that victim has in frame. inJoin says that
// thief is waiting in a join.
func (ws *Workers[S]) BeginSteal(frame *FrameState[S], thief, victim *Slot[S], inJoin bool) {
	steal := &frame.Steal
	steal.base = thief.bottom.Load()
	steal.thief = thief
	steal.parent = victim.stolenAncestor(frame.Index)
	steal.outer = thief.runningSteal
	thief.runningSteal = steal
	ws.steals++
	if !inJoin {
		ws.stealing++
	}
}

// EndSteal hands a stolen fork back to its owner.
func (ws *Workers[S]) EndSteal(steal *Steal[S], inJoin bool) {
	if !inJoin {
		ws.stealing--
	}
	steal.thief.runningSteal = steal.outer
	steal.thief, steal.parent, steal.outer = nil, nil, nil
	if steal.joiner != nil {
		ws.wakeJoiner(steal)
	}
	steal.Done.Store(true)
}

// joinPauses is how many short pauses a joiner makes before it looks for other work: some 4 µs,
// which is about what it costs to lend its place and get it back.
const joinPauses = 50

// SpinUntilDone waits briefly for a stolen fork, and reports whether that is done. It runs without the lock.
func (ws *Workers[S]) SpinUntilDone(steal *Steal[S]) bool {
	ws.life.SpinUntil(&steal.Done, joinPauses)
	return steal.Done.Load()
}

// ParkJoiner releases the lock until awaited is done, or may have a descendant on offer. Meanwhile
// the place of the worker at slot is free for whichever worker can run a fork.
func (ws *Workers[S]) ParkJoiner(slot *Slot[S], awaited *Steal[S]) {
	awaited.joiner = slot
	if !slot.blocked {
		ws.joining++
		ws.addToBusyCount(-1)
		ws.WakeThief()
		if ws.blocked > 0 || ws.life.HasPendingLoans() {
			ws.life.Balance() // A task that waits for a root may need this place.
		}
	}
	ws.life.Unlock()
	<-slot.wake
	ws.life.Lock()
}

// wakeJoiner wakes the worker that is parked until awaited is done. It does not wait for a free place,
// since the task that has borrowed the place may need a lock which the joining task holds.
func (ws *Workers[S]) wakeJoiner(awaited *Steal[S]) {
	slot := awaited.joiner
	awaited.joiner = nil
	if !slot.blocked {
		ws.joining--
		ws.addToBusyCount(1)
	}
	slot.wake <- struct{}{}
}

// EnoughOffers is how many forks a scope's Both method keeps on offer. They are the oldest, and so in
// most trees the largest.
const EnoughOffers = 4

// OffersWanted returns how many forks a scope is to keep on offer from now on, given the number
// that it has wanted so far and the number that it has. It runs without the lock.
func (ws *Workers[S]) OffersWanted(wanted, offers int32) int32 {
	switch {
	case ws.busyWorkers() < ws.Size:
		// Workers that are still waking will take the forks on offer and the one about to be made.
		return offers + 1 + EnoughOffers
	case offers < EnoughOffers:
		return EnoughOffers
	}
	return wanted
}
