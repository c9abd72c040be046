package flowpool

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// incomingTask is a task that has yet to be admitted, with all that the user's functions say of it.
type incomingTask[T, K, R any] struct {
	task        T
	key         K
	values      context.Context      // has the values that its runs are to see, unless they are batches
	submission  *Submission[T, K, R] // nil if nobody waits for the outcome
	needsNewRun bool                 // it must not join a run that is under way

	// These are its details, which most pools do not need.
	weight Weight
	keyErr error               // why its priority is refused, if it is
	group  mergeGroup[T, K, R] // nil unless the pool merges by a value of its own

	// Only a pool with batches has these.
	ancestors *poolimpl.Ancestors // those of values
	arrived   time.Duration       // set if it may join a bundle
}

// prepare fills in n, but for arrived. It calls the user's functions, so the lock must be free. Execute has a copy.
func (f *Dispatcher[T, K, R]) prepare(values context.Context, n *incomingTask[T, K, R], task T) {
	n.task = task
	n.values = values
	if f.keyOf != nil {
		n.key = f.keyOf(task)
	}
	if f.needsDetails {
		f.addDetails(n)
	}
	if f.spec.BatchSize > 0 {
		n.ancestors = poolimpl.AncestorsOf(values)
	}
}

// addDetails is the part of prepare that most pools skip.
func (f *Dispatcher[T, K, R]) addDetails(n *incomingTask[T, K, R]) {
	if f.newGroup != nil {
		n.group = f.newGroup(n.task, n.key)
	}
	if f.checkKey != nil {
		n.keyErr = f.checkKey(n.key)
	}
	if f.config.Weigh != nil {
		n.weight = f.config.Weigh(n.task)
	}
}

// admissionError returns the error for a task that no policy can admit.
func (f *Dispatcher[T, K, R]) admissionError(n *incomingTask[T, K, R]) error {
	if n.keyErr != nil {
		return n.keyErr
	}
	if f.config.Weigh != nil {
		return n.weight.check(weightBound(f.limits.WeightLimit))
	}
	return nil
}

func (f *Dispatcher[T, K, R]) newTask(n *incomingTask[T, K, R]) *flowqueue.Task[item[T, K, R], K] {
	t := f.queue.NewTask()
	t.Key = n.key
	t.Weight = int64(n.weight.size)
	t.Periodic = n.submission != nil && n.submission.series != nil
	t.MayBundle = f.usesBundles && n.submission == nil
	t.Value.task = n.task
	t.Value.submissions = n.submission
	t.Value.fromExecute = n.submission == nil
	t.Value.merged = f.spec.CoalesceRunning && !t.Periodic
	if f.spec.BatchSize > 0 {
		t.Value.ancestors = n.ancestors
	} else {
		t.Value.values = f.base.Root.ValuesOf(n.values)
	}
	if n.group != nil && !t.Periodic {
		f.joinGroup(t, n.group)
	}
	return t
}
