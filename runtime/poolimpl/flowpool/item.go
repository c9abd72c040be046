package flowpool

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// item is a task as the flow queue holds it.
type item[T, K, R any] struct {
	task T
	// values has the values that its runs see. A batch keeps only the pools that they descend from.
	values    context.Context
	ancestors *poolimpl.Ancestors
	// submissions is the first in the list of those that wait for its outcome.
	submissions *Submission[T, K, R]
	// run is set while it is active, if it has a submission or may get one.
	run *Run[T, K, R]
	// blockedSubmitter is set while its submitter waits for room.
	blockedSubmitter *list.Node[poolimpl.Submitter[blockedTask[T, K, R]]]

	// Most tasks need none of these, which are then nil.
	failures   *failures            // set once a run has failed and is to be repeated, in this period if it is periodic
	mergeState *mergeState[T, K, R] // set once a future has merged into it
	bundle     *bundle[T]           // the tasks that share its entry in the queue
	extra      *itemExtra[T, K, R]

	fromExecute bool // it has a submitter without a future, so no cancellation can remove it
	merged      bool // another task has merged into it, or may do so while it is active
	givenUp     bool // its submitters cancelled it while it was active
}

// itemExtra is what a task needs only under coalesce.by or queue.max_wait.
type itemExtra[T, K, R any] struct {
	group mergeGroup[T, K, R]
	// arrival orders the values of the tasks in that group. A later one has a higher number.
	arrival uint64
	// executeWait is the wait of the latest caller of Execute, until the task starts.
	executeWait *list.Node[callerWait[T, K, R]]
}

func (it *item[T, K, R]) ensureExtra() *itemExtra[T, K, R] {
	if it.extra == nil {
		it.extra = &itemExtra[T, K, R]{}
	}
	return it.extra
}

// failures is what a task remembers of its runs that have failed.
type failures struct {
	count     int
	uncounted int // those that spend no attempt: they were throttled, or came before its latest merge
	throttled int // those that spent none because they were throttled
	firstRun  time.Duration

	last          error
	joint         *jointFailure // set if the last was that of the whole batch
	hasRetryAfter bool          // pools.RetryAfter has set the back-off after it
}

// history returns the task's failures, which are zero if it has had none.
func (it *item[T, K, R]) history() failures {
	if it.failures == nil {
		return failures{}
	}
	return *it.failures
}

// failedRuns returns how many runs have failed.
func (it *item[T, K, R]) failedRuns() int {
	if it.failures == nil {
		return 0
	}
	return it.failures.count
}

// lastFailure returns the error of the latest run, or nil.
func (it *item[T, K, R]) lastFailure() error {
	if it.failures == nil {
		return nil
	}
	return it.failures.last
}

// renewAttempts leaves the task as many attempts as one that merges into it has left, if that is more.
func (it *item[T, K, R]) renewAttempts(merged failures) {
	if own := it.failures; own != nil {
		spent := min(own.count-own.uncounted, merged.count-merged.uncounted)
		own.uncounted = own.count - spent
	}
}

// takeValueOf gives a task the value of one that merges into it.
func (it *item[T, K, R]) takeValueOf(other *item[T, K, R]) {
	it.task = other.task
	it.values = other.values
	if it.extra != nil {
		it.extra.arrival = other.arrival()
	}
}
