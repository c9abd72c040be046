package forkjoin

// This file has the part of a Workers that brings forks and thieves together. No step of it
// looks at every worker, so its cost does not grow with their number.

// dequesSearched bounds a joiner's search of the deques that have forks on offer.
const dequesSearched = 32

// Offer follows a fork at seat that saw a free place, or found its deque unlisted. It runs without the lock.
func (c *Workers[S]) Offer(seat *Slot[S]) {
	c.life.Lock()
	defer c.life.Unlock()
	// WakeThief goes by the first deque, and a joiner that waits for an ancestor of this fork is its best thief.
	if c.offers.Has(&seat.listing) {
		c.offers.Remove(&seat.listing)
	}
	c.offers.PushFirst(&seat.listing)
	seat.Unlisted.Store(false)
	c.WakeThief()
}

func (c *Workers[S]) unlist(seat *Slot[S]) {
	if c.offers.Has(&seat.listing) {
		c.offers.Remove(&seat.listing)
		seat.Unlisted.Store(true)
	}
}

// firstOffer returns the first listed seat that has a fork on offer, or nil. It unlists the empty ones before that.
func (c *Workers[S]) firstOffer() *Slot[S] {
	for c.offers.First != nil {
		seat := c.offers.First.Value
		if seat.hasOffer() {
			return seat
		}
		seat.Unlisted.Store(true)
		if seat.hasOffer() { // from a fork that was too early to see the flag
			seat.Unlisted.Store(false)
			return seat
		}
		c.offers.Remove(&seat.listing)
	}
	return nil
}

// WakeThief wakes a worker if a place is free and a fork is on offer. It prefers a joiner that may
// run the fork, so that a spare worker is needed only for the others.
func (c *Workers[S]) WakeThief() {
	if c.busyWorkers() >= c.Size {
		return
	}
	victim := c.firstOffer()
	if victim == nil {
		return
	}
	top, _ := victim.oldest() // if the owner has just taken the fork back, the wake-up is merely in vain
	awaited := victim.theftAround(uint32(top)).nearest((*Steal[S]).hasFreeJoiner)
	if awaited != nil {
		c.wakeJoiner(awaited)
		return
	}
	// A loop of joins would otherwise start and dismiss a spare for each.
	c.spares = min(max(c.spares, c.joining), c.Size)
	c.wakeWorker()
}

// FindVictim returns a scope whose oldest fork the worker at thief may steal, and the top of its
// deque, or else nil. If the worker is in a join, awaited is the stolen fork that it waits for, and only
// descendants of that will do: any other fork could need a lock that the joining task holds.
func (c *Workers[S]) FindVictim(thief *Slot[S], awaited *Steal[S]) (victim *S, top uint64) {
	if thief.blocked || c.busyWorkers() > c.Size {
		return nil, 0
	}
	if awaited != nil {
		return c.findDescendant(awaited)
	}
	for seat := c.firstOffer(); seat != nil; seat = c.firstOffer() {
		if top, ok := seat.oldest(); ok {
			// The deques take turns, so that a large root starves no other of thieves.
			c.offers.Remove(&seat.listing)
			c.offers.PushLast(&seat.listing)
			return seat.scope, top
		}
	}
	return nil, 0
}

// findDescendant always looks at the deque that WakeThief goes by. Otherwise that could wake
// the same joiner for ever.
func (c *Workers[S]) findDescendant(awaited *Steal[S]) (victim *S, top uint64) {
	if top, ok := awaited.thief.offersDescendant(awaited); ok {
		return awaited.thief.scope, top
	}
	if c.firstOffer() == nil {
		return nil, 0
	}
	listing := c.offers.First
	for i := 0; listing != nil && i < dequesSearched; i++ {
		if top, ok := listing.Value.offersDescendant(awaited); ok {
			return listing.Value.scope, top
		}
		listing = listing.Next
	}
	return nil, 0
}

// BeginSteal notes that thief runs the fork that victim has in slot.
func (c *Workers[S]) BeginSteal(slot *FrameState[S], thief, victim *Slot[S], inJoin bool) {
	t := &slot.Steal
	t.base = thief.bottom.Load()
	t.thief = thief
	t.parent = victim.theftAround(slot.Index)
	t.outer = thief.theft
	thief.theft = t
	c.steals++
	if !inJoin {
		c.stealing++
	}
}

// EndSteal hands a stolen fork back to its owner.
func (c *Workers[S]) EndSteal(t *Steal[S], inJoin bool) {
	if !inJoin {
		c.stealing--
	}
	t.thief.theft = t.outer
	t.thief, t.parent, t.outer = nil, nil, nil
	if t.joiner != nil {
		c.wakeJoiner(t)
	}
	t.Done.Store(true)
}

// joinPauses is how many short pauses a joiner makes before it looks for other work: some 4 µs,
// which is about what it costs to lend its place and get it back.
const joinPauses = 50

// SpinUntilDone waits briefly for a stolen fork, and reports whether that is done. It runs without the lock.
func (c *Workers[S]) SpinUntilDone(t *Steal[S]) bool {
	c.life.SpinUntil(&t.Done, joinPauses)
	return t.Done.Load()
}

// ParkJoiner releases the lock until awaited is done, or may have a descendant on offer. Meanwhile
// the place of the worker at seat is free for whichever worker can run a fork.
func (c *Workers[S]) ParkJoiner(seat *Slot[S], awaited *Steal[S]) {
	awaited.joiner = seat
	if !seat.blocked {
		c.joining++
		c.addBusy(-1)
		c.WakeThief()
	}
	c.life.Unlock()
	<-seat.wake
	c.life.Lock()
}

// wakeJoiner does not wait for a free place, for the reason that reclaimPlace gives.
func (c *Workers[S]) wakeJoiner(awaited *Steal[S]) {
	seat := awaited.joiner
	awaited.joiner = nil
	if !seat.blocked {
		c.joining--
		c.addBusy(1)
	}
	seat.wake <- struct{}{}
}

// EnoughOffers is how many forks Both keeps on offer. They are the oldest, and so in most trees the largest.
const EnoughOffers = 4

// OffersWanted returns how many forks a scope is to keep on offer from now on, given the number
// that it has wanted so far and the number that it has. It runs without the lock.
func (c *Workers[S]) OffersWanted(wanted, offers int32) int32 {
	switch {
	case c.busyWorkers() < c.Size:
		return offers + 1 + EnoughOffers // since these are for workers that are still waking
	case offers < EnoughOffers:
		return EnoughOffers
	}
	return wanted
}
