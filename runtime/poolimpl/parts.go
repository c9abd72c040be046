package poolimpl

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
)

// This file has the small methods that exist only for the subpackages of this one.

// Spec returns the pool's defaults, which never change.
func (l *Lifecycle) Spec() *Spec { return l.spec }

// Reporter returns what writes the pool's log.
func (l *Lifecycle) Reporter() *Reporter { return l.report }

// Batcher returns the pool's Batcher, which is nil unless the handler takes batches.
func (l *Lifecycle) Batcher() Batcher { return l.batcher }

// HasDropHook reports whether the spec has hooks.drop.
func (b *Base[T]) HasDropHook() bool { return b.onDrop != nil }

// HasStart reports whether the spec has workers.start.
func (l *Lifecycle) HasStart() bool { return l.starts != nil }

// Balance restores the pool's invariants after a change. It runs under the lock.
func (l *Lifecycle) Balance() { l.balance() }

// WakeAndUnlock releases the lock, and sees to it that a worker is on its way for any task that is ready.
func (l *Lifecycle) WakeAndUnlock() { l.wakeThenUnlock() }

// AddHold keeps the pool from terminating until ReleaseHold is called. It runs under the lock.
func (l *Lifecycle) AddHold() { l.terminationHolds++ }

// Limit returns how many runs may be under way now. It runs under the lock.
func (l *Lifecycle) Limit() int { return cmp.Or(l.adaptiveLimit, l.Max) }

// SetLimit sets that in a pool that adapts its size. It runs under the lock.
func (l *Lifecycle) SetLimit(limit int) { l.adaptiveLimit = limit }

// CountMissed counts runs that a periodic task has skipped. It runs under the lock.
func (l *Lifecycle) CountMissed(runs uint64) { l.missed += runs }

// ReplaceWorkers is InitWorkers for a pool that manages its workers itself. It returns the atomic
// word with the run state, in which the WorkerSet must keep the number of workers up to date.
func (l *Lifecycle) ReplaceWorkers(workers WorkerSet) (ctl *atomic.Uint64) {
	l.workerSet = workers
	return l.ctl
}

// ShareRate returns a new share of the pool's rate, or nil if its spec has none.
func (l *Lifecycle) ShareRate() integration.RateShare {
	if l.shareRate == nil {
		return nil
	}
	return l.shareRate()
}

// wallNow is replaced by the tests that step the clock.
var wallNow = func() time.Time { return time.Now().Round(0) }

// WallNow reads the wall clock, without a monotonic reading.
func WallNow() time.Time { return wallNow() }
