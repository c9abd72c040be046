package flowpool

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// BatchSize implements poolimpl.Batcher.
func (f *Dispatcher[T, K, R]) BatchSize() int {
	f.base.Lock()
	defer f.base.Unlock()
	return f.limits.BatchSize
}

// RunBeforeHooks runs the before hook for each task of a batch, and reports whether any is left for the
// handler. A panic in the hook fails only its task.
func (r *Run[T, K, R]) RunBeforeHooks() (left bool) {
	for i, t := range r.queued.Tasks {
		err := r.flow.base.CatchPanic(func() { r.flow.config.Before(r.Context(), t.Value.task) })
		if err != nil {
			var none R
			r.outcomes[i].set(none, poolimpl.Failure{Err: err, Panicked: true})
			r.failed = true
		} else {
			left = true
		}
	}
	return left
}

// Batch returns the tasks for the handler. The slice is new each time, since the handler may keep it.
func (r *Run[T, K, R]) Batch() []T {
	batch := make([]T, 0, r.queued.Size)
	for i, t := range r.queued.Tasks {
		if r.outcomes[i].stage == running {
			batch = append(batch, t.Value.task)
		}
		if b := t.Value.bundle; b != nil {
			batch = append(batch, b.tasks[b.next:]...)
		}
	}
	r.called = true
	r.batchSize = len(batch)
	return batch
}

// batchValues returns what a batch's context has of its submitters': only the pools that they descend from.
func (r *Run[T, K, R]) batchValues() context.Context {
	var ancestors *poolimpl.Ancestors
	for _, t := range r.queued.Tasks {
		ancestors = ancestors.Union(t.Value.ancestors)
	}
	return ancestors.Context()
}

// jointFailure is what the tasks of a batch that has failed together share, so that they make one line in the log.
type jointFailure struct {
	size                       slog.Attr
	loggedFailure, loggedRetry bool
}

// jointFailureOf returns nil unless the error of a task of r is that of the whole batch.
func (r *Run[T, K, R]) jointFailureOf(outcome *outcome[R]) *jointFailure {
	if !outcome.wholeBatch {
		return nil
	}
	if r.joint == nil {
		tasks := 0
		for i := range r.outcomes {
			if r.outcomes[i].wholeBatch {
				tasks++
			}
		}
		r.joint = &jointFailure{size: slog.Int("tasks", tasks)}
	}
	return r.joint
}

// These say whether a batch handler has to return a result for each task.
const (
	withResults    = true
	withoutResults = false
)

// RecordBatchError takes the outcome of a batch handler that has no results.
func (r *Run[T, K, R]) RecordBatchError(err error) { r.recordBatch(nil, withoutResults, err) }

// RecordBatch takes the outcome of a batch handler.
func (r *Run[T, K, R]) RecordBatch(results []R, err error) { r.recordBatch(results, withResults, err) }

func (r *Run[T, K, R]) recordBatch(results []R, needsResults bool, err error) {
	each, err := r.splitError(len(results), needsResults, err)
	failed := each != nil || err != nil
	r.noteOutcome(failed) // first, since the next step waits for the lock
	if failed {
		r.unbundleRun()
	}
	n := 0
	for i := range r.outcomes {
		outcome := &r.outcomes[i]
		if outcome.stage != running {
			continue
		}
		var result R
		if r.called && len(results) == r.batchSize {
			result = results[n]
		}
		if each != nil {
			outcome.set(result, r.failure(each[n]))
		} else {
			outcome.set(result, r.failure(err))
			outcome.wholeBatch = err != nil && len(r.outcomes) > 1
		}
		n += r.queued.Tasks[i].Size()
	}
}

// splitError returns an error for each task of the batch, or else one for all of them, given what
// the handler returned.
func (r *Run[T, K, R]) splitError(results int, needsResults bool, err error) (each pools.BatchErrors, all error) {
	if !r.called {
		return nil, err
	}
	each, perTask := batchErrorsIn(err)
	anySucceeded := err == nil || (perTask && len(each.Unwrap()) < len(each))
	switch {
	case perTask && len(each) != r.batchSize:
		return nil, pools.Permanent(fmt.Errorf("the handler returned %d errors for a batch of %d tasks", len(each), r.batchSize))
	case needsResults && results != r.batchSize && anySucceeded:
		return nil, pools.Permanent(fmt.Errorf("the handler returned %d results for a batch of %d tasks", results, r.batchSize))
	case perTask:
		return each, nil
	default:
		return nil, err
	}
}

// runAfter runs the after hook for a task of a batch, whose failure it may add to.
func (f *Dispatcher[T, K, R]) runAfter(r *Run[T, K, R], task T, outcome *outcome[R]) {
	f.base.CallAfterHook(&outcome.Failure, func(err error) {
		f.config.After(poolimpl.HookContext(r.Context()), task, outcome.result, err)
	})
}
