package poolimpl

import "context"

// BulkContext is the context that governs the tasks of one bulk call. A future finds its call
// there, which costs the other futures no field.
type BulkContext struct {
	context.Context
	Call BulkCall
	// Flusher is nil unless the handler takes batches.
	Flusher Flusher
	// Siblings is nil unless a pool with retries keeps its list of the call's tasks there, under its lock.
	Siblings any
}

// BulkCall hears what becomes of its tasks.
type BulkCall interface {
	// TaskFinished gets each outcome before that task's worker takes another. ran says
	// whether the task got as far as running.
	TaskFinished(future *Promise, ran bool)
	// TaskRetried gets each failure after which a task is to run again. It runs under the pool's lock.
	TaskRetried(failure error)
}

// Batcher is a pool whose tasks may wait for more to fill their batch.
type Batcher interface {
	BatchSize() int
	// FlushAll keeps every task from waiting for its batch to fill, until stop is called.
	FlushAll() (stop func())
	// NewFlusher returns the Flusher for a new bulk call.
	NewFlusher() Flusher
}

// Flusher sends off the batches of one bulk call.
type Flusher interface {
	// Flush keeps the tasks that the call has submitted, or submits before stop is called, from
	// waiting for their batches to fill.
	Flush() (stop func())
}
