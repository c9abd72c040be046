// Package workerstate decides when a worker calls workers.start, tries again after a failure, and
// calls workers.stop. A state is what workers.start sets up for one worker. The package owns the
// counts of states and each worker's StartState, under the pool's lock, and may wake the pool's workers.
//
// Only generated code should use it, as with package poolimpl.
package workerstate
