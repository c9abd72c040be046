package integration

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Of returns the pool that made group. Going through a group needs no further method on a generated
// pool, nor on a user's wrapper around one. The group itself is left unused, and needs no Wait.
func Of[T any](group *pools.Group[T]) Pool[T] {
	return hidden.Unwrap((*hidden.Group[T])(group)).(Provider[T]).Integration()
}

// Provider is what every group of the runtime implements for [Of].
type Provider[T any] interface {
	Integration() Pool[T]
}

// Pool is a pool as a queue outside the process sees it.
type Pool[T any] interface {
	// Submit waits for room whatever the pool's policy. The context of the group that was given to Of
	// governs the task. Unless the pool retries tasks itself, attempt is what pools.Attempt returns.
	Submit(task T, attempt int) Task
	// Keyed reports whether the pool orders or limits its tasks by key.
	Keyed() bool
	// Adapts reports whether the pool has workers.adaptive.
	Adapts() bool
	// BatchSize returns the present size of the pool's batches, or 1 if it takes none.
	BatchSize() int
	// FlushBatches keeps batches from waiting to fill, until stop is called.
	FlushBatches() (stop func())
	// ShareRate returns a new share of the pool's rate, or nil if its spec has neither rate nor weight.rate.
	ShareRate() RateShare
}

// Task is one that was given to Submit.
type Task interface {
	// Wait returns the task's error once it has ended, or was refused or dropped. Unlike the Wait of
	// a group, it lets the task's batch go on waiting to fill, since the queue may submit more.
	Wait() (Advice, error)
}

// Advice is what the pool, pools.Permanent, pools.RetryAfter or pools.Throttled says of a task's error.
type Advice struct {
	Permanent bool
	HasDelay  bool // never set together with Permanent
	Delay     time.Duration
	// Throttled says that the delay comes from pools.Throttled, so that the run is not the task's fault.
	Throttled bool
	// Expired says that this pool has dropped the task under queue.max_wait. It is false for a
	// pools.ErrExpired that the handler has returned. It is never set together with another field.
	Expired bool
}

// RateShare lets a queue divide a pool's rate and weight.rate among its workers.
type RateShare interface {
	// PoolID returns a random number that all shares of one pool have in common.
	PoolID() uint64
	// Divide leaves the pool one of so many parts of its rate and of its burst, whatever Configure
	// makes of those. Both numbers are positive. A pool with several shares gets the smallest part.
	Divide(rateParts, burstParts int)
	// InUse reports whether the pool has spent tokens since the last call, or has yet to regain some.
	InUse() bool
	// Release undoes Divide.
	Release()
}
