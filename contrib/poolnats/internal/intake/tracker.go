package intake

import (
	"sync"
	"time"
)

// MaxPrefetch is the most deliveries that a worker fetches beyond one for each slot.
const MaxPrefetch = 1000

// Tracker follows deliveries from the time that they may start to their outcome. It limits how many
// are taken at once, and decides how many more to ask for.
type Tracker struct {
	mu      sync.Mutex
	hasRoom sync.Cond // signalled when more messages may be wanted; it has at most one waiter
	canTake sync.Cond // signalled when a waiting delivery may have a slot; it has at most one waiter

	held          map[*Delivery]struct{} // those that are waiting or taken
	waiting       []*Delivery            // those that are not yet taken, oldest first
	slots         int                    // how many may be taken at once
	isolated      *Delivery              // the last one to be taken, if that must run alone
	outcomes      throughput
	hasRoomWaiter bool
	closed        bool
}

func newTracker(slots int) *Tracker {
	t := &Tracker{held: make(map[*Delivery]struct{}), slots: slots}
	t.hasRoom.L = &t.mu
	t.canTake.L = &t.mu
	return t
}

// prefetchLocked returns how many deliveries to hold beyond one for each slot.
//
// Short tasks need messages fetched ahead, to hide the round trip to the server. Long ones must not
// be kept from idle processes. So the number follows how many tasks the pool has lately finished.
func (t *Tracker) prefetchLocked() int {
	beyondSlots := t.outcomes.perWindow(time.Now()) - t.slots
	return min(max(beyondSlots, 0), MaxPrefetch)
}

// roomLocked returns how many messages to ask for, and whether some of those would have to wait for a slot.
func (t *Tracker) roomLocked() (n int, prefetches bool) {
	prefetch := t.prefetchLocked()
	n = t.slots + prefetch - len(t.held)
	if n <= prefetch/2 {
		return 0, false // it pays to wait until a larger batch fits
	}
	return n, prefetch > 0
}

// awaitRoom waits until messages are wanted, and returns how many and whether some of those would
// have to wait for a slot. It returns 0 if the tracker is closed.
func (t *Tracker) awaitRoom() (n int, prefetches bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for !t.closed {
		n, prefetches = t.roomLocked()
		if n > 0 {
			return n, prefetches
		}
		t.hasRoomWaiter = true
		t.hasRoom.Wait()
		t.hasRoomWaiter = false
	}
	return 0, false
}

// Demand returns how many deliveries it takes to keep the pool busy, and whether a slot has none.
func (t *Tracker) Demand() (n int, hasIdleSlot bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.slots + t.prefetchLocked(), len(t.held) < t.slots
}

// HasBacklog reports whether a delivery that is added now waits for about a quarter of
// ThroughputWindow, or longer.
func (t *Tracker) HasBacklog() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.waiting) > t.prefetchLocked()/4
}

// Add has d wait for a slot.
func (t *Tracker) Add(d *Delivery) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held[d] = struct{}{}
	t.waiting = append(t.waiting, d)
	if t.canTakeLocked() {
		t.canTake.Signal()
	}
}

// canTakeLocked reports whether the oldest waiting delivery has a slot. An isolated one needs them all.
func (t *Tracker) canTakeLocked() bool {
	if len(t.waiting) == 0 {
		return false
	}
	taken := len(t.held) - len(t.waiting)
	if taken == 0 {
		return true
	}
	return taken < t.slots && t.isolated == nil && !t.waiting[0].Isolated
}

// Take returns the oldest waiting delivery once it has a slot, or nil if the session has stopped.
// Only one goroutine at a time may call it.
func (t *Tracker) Take() *Delivery {
	t.mu.Lock()
	defer t.mu.Unlock()
	for !t.closed {
		if t.canTakeLocked() {
			d := t.waiting[0]
			t.waiting[0] = nil
			t.waiting = t.waiting[1:]
			t.isolated = nil
			if d.Isolated {
				t.isolated = d
			}
			return d
		}
		t.canTake.Wait()
	}
	return nil
}

// EndIsolation lets d run beside others after all. It may be waiting, taken or not yet added.
func (t *Tracker) EndIsolation(d *Delivery) {
	t.mu.Lock()
	defer t.mu.Unlock()
	d.Isolated = false
	if t.isolated == d {
		t.isolated = nil
	}
	t.canTake.Signal()
}

// takeAll returns the waiting deliveries, whether or not they have slots.
func (t *Tracker) takeAll() []*Delivery {
	t.mu.Lock()
	defer t.mu.Unlock()
	waiting := t.waiting
	t.waiting = nil
	return waiting
}

// Release frees the slot of d. Call it before the server is told the outcome, since a report of
// progress after that would replace a back-off with the ack wait.
func (t *Tracker) Release(d *Delivery) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.held, d)
	t.outcomes.count(time.Now())
	t.canTake.Signal()
	if !t.hasRoomWaiter {
		return
	}
	if n, _ := t.roomLocked(); n > 0 {
		t.hasRoom.Signal()
	}
}

// sendProgress tells the server that every held delivery is still in progress.
func (t *Tracker) sendProgress() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for d := range t.held {
		_ = d.SendProgress() // at worst, the task is delivered again
	}
}

// Resize changes how many deliveries may be taken at once.
func (t *Tracker) Resize(slots int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.slots = slots
	t.hasRoom.Signal()
	t.canTake.Signal()
}

// close ends every wait, now and in future.
func (t *Tracker) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	t.hasRoom.Signal()
	t.canTake.Signal()
}
