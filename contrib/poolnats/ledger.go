package poolnats

import (
	"sync"
	"time"
)

// ledger tracks a consumer's deliveries from their arrival to their outcome, and decides how
// many more to ask for. One goroutine at a time takes them.
type ledger struct {
	mu       sync.Mutex
	room     sync.Cond // wantedLocked may be positive
	runnable sync.Cond // a waiting delivery may have a slot

	held    map[*delivery]struct{} // waiting or taken
	waiting []*delivery            // not yet given to the pool, oldest first
	slots   int                    // how many may be taken at once
	alone   bool                   // the one that is taken is a suspect
	pace    pace
	asking  bool // awaitRoom is waiting
	closed  bool
}

func newLedger(slots int) *ledger {
	l := &ledger{held: make(map[*delivery]struct{}), slots: slots}
	l.room.L, l.runnable.L = &l.mu, &l.mu
	return l
}

// wantedLocked returns how many messages to ask for, and whether some of those would have to wait.
//
// Short tasks need messages fetched ahead, to hide the trip to the server. Long ones must
// not be kept from idle processes. So the lead is what the pool has lately got through, beyond
// one task for each slot.
func (l *ledger) wantedLocked() (n int, ahead bool) {
	lead := l.leadLocked()
	if n = l.slots + lead - len(l.held); n <= lead/2 {
		return 0, false // it pays to wait for a larger batch
	}
	return n, lead > 0
}

func (l *ledger) leadLocked() int {
	return min(max(l.pace.recent(time.Now())-l.slots, 0), longestLead)
}

const longestLead = 1000

// appetite returns how many deliveries keep the pool busy, and whether it has a slot with none.
func (l *ledger) appetite() (n int, starved bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.slots + l.leadLocked(), len(l.held) < l.slots
}

// isStocked reports whether a delivery that is added now waits for about a quarter of a pace window or more.
func (l *ledger) isStocked() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.waiting) > l.leadLocked()/4
}

// awaitRoom is wantedLocked once that is positive. It returns 0 if the ledger is closed.
func (l *ledger) awaitRoom() (n int, ahead bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for !l.closed {
		if n, ahead = l.wantedLocked(); n > 0 {
			return n, ahead
		}
		l.asking = true
		l.room.Wait()
		l.asking = false
	}
	return 0, false
}

func (l *ledger) add(d *delivery) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held[d], l.waiting = struct{}{}, append(l.waiting, d)
	if l.isRunnableLocked() {
		l.runnable.Signal()
	}
}

// isRunnableLocked reports whether the oldest waiting delivery has a slot. A suspect needs them all.
func (l *ledger) isRunnableLocked() bool {
	taken := len(l.held) - len(l.waiting)
	return len(l.waiting) > 0 && (taken == 0 || taken < l.slots && !l.alone && !l.waiting[0].suspect)
}

// take returns the oldest waiting delivery once it has a slot, or nil if the ledger is closed.
func (l *ledger) take() *delivery {
	l.mu.Lock()
	defer l.mu.Unlock()
	for !l.closed {
		if l.isRunnableLocked() {
			d := l.waiting[0]
			l.waiting[0], l.waiting, l.alone = nil, l.waiting[1:], d.suspect
			return d
		}
		l.runnable.Wait()
	}
	return nil
}

// takeAll returns the waiting deliveries, with or without slots.
func (l *ledger) takeAll() (waiting []*delivery) {
	l.mu.Lock()
	defer l.mu.Unlock()
	waiting, l.waiting = l.waiting, nil
	return waiting
}

// release frees the slot of d. It comes before the server hears the outcome, since word of
// progress after that would replace a back-off with the ack wait.
func (l *ledger) release(d *delivery) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.held, d)
	l.pace.count(time.Now())
	l.runnable.Signal()
	if l.asking {
		if n, _ := l.wantedLocked(); n > 0 {
			l.room.Signal()
		}
	}
}

// extend tells the server that every held delivery is still in progress.
func (l *ledger) extend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for d := range l.held {
		_ = d.tell(inProgress) // at worst, the task is delivered again
	}
}

func (l *ledger) resize(slots int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.slots = slots
	l.room.Signal()
	l.runnable.Signal()
}

// close makes awaitRoom and take return at once, from now on.
func (l *ledger) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.room.Signal()
	l.runnable.Signal()
}
