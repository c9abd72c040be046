// Package timedlock measures how long pools hold their locks, with no change to their source.
//
// The launcher of the benchmarks has an overlay that gives the runtime this [Mutex] in place of that of sync.
package timedlock

import (
	"sync"
	"sync/atomic"
	"time"
)

var epoch = time.Now()

// These are the totals of all mutexes since the last call of Take.
var holds, nanosHeld atomic.Int64

// Mutex is a sync.Mutex that adds each hold to the totals.
type Mutex struct {
	mu        sync.Mutex
	began     time.Duration
	clockCost time.Duration
}

// Lock locks m.
func (m *Mutex) Lock() {
	m.mu.Lock()
	m.begin()
}

// TryLock locks m if it is free, and reports whether it was.
func (m *Mutex) TryLock() bool {
	if !m.mu.TryLock() {
		return false
	}
	m.begin()
	return true
}

// begin reads the clock twice. The difference is what the clock adds to an interval at this moment,
// which can be more than a whole hold.
func (m *Mutex) begin() {
	before := time.Since(epoch)
	m.began = time.Since(epoch)
	m.clockCost = m.began - before
}

// Unlock unlocks m.
func (m *Mutex) Unlock() {
	held := time.Since(epoch) - m.began - m.clockCost
	nanosHeld.Add(int64(held))
	holds.Add(1)
	m.mu.Unlock()
}

// Take returns how often and how long mutexes have been held since the last call.
// The time is from after locking until before unlocking, less the cost of the clock.
func Take() (count int64, held time.Duration) {
	return holds.Swap(0), time.Duration(nanosHeld.Swap(0))
}
