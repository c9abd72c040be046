// Package workerstate decides when a worker calls workers.start, tries again after a failure, and
// calls workers.stop. It owns
// the counts of states and each worker's StartState, under the pool's lock.
//
// Only generated code should use it, as with package poolimpl.
package workerstate
