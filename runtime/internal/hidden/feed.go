package hidden

import "time"

// Feeder is a context with which a queue outside the process, such as poolnats, asks a pool's Group
// for a group of one task. Such a module cannot import this package, so it goes by the names of
// these methods.
type Feeder interface {
	// PoolgenDelivery returns how often the queue has handed out the task, from 1.
	PoolgenDelivery() int
	// PoolgenBatches is told the size of the pool's batches, if it takes any, and how to keep
	// them from waiting to fill.
	PoolgenBatches(size int, flush func() (stop func()))
	// PoolgenPermanent is called by the group's Wait if the task's error has that mark.
	PoolgenPermanent()
	// PoolgenRetryAfter is called by the group's Wait if the task's error asks for a delay.
	PoolgenRetryAfter(time.Duration)
}
