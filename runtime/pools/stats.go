package pools

import "strconv"

// State is a stage in a pool's life. A pool only moves forward through them.
type State int

const (
	// Running accepts tasks.
	Running State = iota
	// Shutdown refuses new tasks and drains the queue.
	Shutdown
	// Stop has handed back the queue and cancelled the running tasks.
	Stop
	// Tidying has no task or worker left, and runs the terminated hook.
	Tidying
	// Terminated is the end.
	Terminated
)

var stateNames = [...]string{"Running", "Shutdown", "Stop", "Tidying", "Terminated"}

func (s State) String() string {
	if s < Running || s > Terminated {
		return "State(" + strconv.Itoa(int(s)) + ")"
	}
	return stateNames[s]
}

// Stats is a snapshot of a pool at one instant.
//
// A task that waits for its own pool counts as Active and keeps its worker, so Active and Workers may exceed Max.
// In a fork/join pool, Workers includes the spares, and only roots count as tasks. In a pool with batch,
// the counts are of tasks, so Active may exceed Workers.
type Stats struct {
	State                    State
	Core, Max, QueueCapacity int // the capacity of a synchronous queue is 0
	Limit                    int // how many runs may be under way now: Max, unless the pool adapts
	Workers, LargestWorkers  int // alive now, and at the peak
	Active, Queued, Blocked  int // tasks on workers; tasks waiting; submitters waiting
	Delayed                  int // the part of Queued that is not yet due

	Accepted          uint64 // always Active + Queued + Completed + Dropped
	Completed, Failed uint64 // Failed is the part of Completed that erred or panicked
	Dropped           uint64 // accepted but never completed: evicted, merged, cancelled or handed back
	Rejected          uint64 // not admitted: by the policy, a shutdown or an ended context
	CallerRuns        uint64 // run by their submitters, and in none of the counts above
	Steals            uint64 // forks taken from another worker, in a fork/join pool
	Missed            uint64 // slots that periodic tasks have skipped

	Timings *Timings // nil unless the spec asks for timings

	// The rest concerns pools with flow control.

	Paused     bool   // whether Pause is in force
	BackingOff int    // the part of Queued that waits out a back-off
	Broken     int    // how many breakers are open or probing: the pool's, and those of keys
	Weight     int64  // of the Queued and Active tasks
	Retried    uint64 // failed runs that were not final; Completed and Failed count a task once, at its end
	Coalesced  uint64 // the part of Dropped that merged into another task
	Expired    uint64 // the part of Dropped that waited too long
	Batches    uint64 // calls of a batch handler
}
