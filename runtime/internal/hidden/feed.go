package hidden

import "time"

// Feeder is a context with which a queue outside the process, such as poolnats, asks a pool's Group
// for a group of one task. Such a module cannot import this package, so it goes by the names of
// these methods.
type Feeder interface {
	// PoolgenDelivery returns which attempt at the task this is, from 1.
	PoolgenDelivery() int
	// PoolgenBatches is told the size of the pool's batches, if it takes any, and how to keep
	// them from waiting to fill.
	PoolgenBatches(size int, flush func() (stop func()))
	// PoolgenPermanent is called by the group's Wait if the task's error has that mark.
	PoolgenPermanent()
	// PoolgenRetryAfter is called by the group's Wait if the task's error asks for a delay.
	PoolgenRetryAfter(time.Duration)
}

// Prober is a Feeder that submits nothing, and asks which of the pool's promises end at the
// edge of the process.
type Prober interface {
	// PoolgenKeyed is called if the pool orders or limits its tasks by key.
	PoolgenKeyed()
	// PoolgenRate is called if the pool's spec has a rate.
	PoolgenRate(RateShare)
}

// RateShare lets a queue divide a pool's rate among its workers. It is an alias, so that
// another module can spell the same type.
type RateShare = interface {
	// PoolID is a random number that all shares of one pool have in common.
	PoolID() uint64
	// Divide leaves the pool one of so many parts of its rate and of its burst, whatever Configure
	// makes of those. Both numbers are positive. A pool with several shares gets the smallest part.
	Divide(rateParts, burstParts int)
	// InUse reports whether the pool has spent tokens since the last call, or has yet to regain some.
	InUse() bool
	// Release undoes Divide.
	Release()
}
