package poolimpl

import (
	"fmt"

	"github.com/poolgen/poolgen/runtime/pools"
)

func (f *Flow[T, K, R]) batchSize() int {
	f.base.Lock()
	defer f.base.Unlock()
	return f.base.flow.BatchSize
}

// Notify runs the before hook for each task of a batch, and reports whether any is left for the
// handler. A panic in the hook fails only its task.
func (r *Run[T, K, R]) Notify() (left bool) {
	for i, t := range r.queued.Tasks {
		if err := r.flow.catch(func() { r.flow.Before(r.Context(), t.Value.task) }); err != nil {
			var none R
			r.fates[i].set(none, err, true)
		} else {
			left = true
		}
	}
	return left
}

// catch returns a panic in call as an error, unless the pool is to crash.
func (f *Flow[T, K, R]) catch(call func()) (err error) {
	if !f.base.spec.Crash {
		defer func() {
			if value := recover(); value != nil {
				err = Panicked(value)
			}
		}()
	}
	call()
	return nil
}

// Batch returns the tasks for the handler, which may change the slice until it returns.
func (r *Run[T, K, R]) Batch() []T {
	r.called = true
	for i, t := range r.queued.Tasks {
		if r.fates[i].stage == running {
			r.batch = append(r.batch, t.Value.task)
		}
		if b := t.Value.bundle; b != nil {
			for i := range b.followers {
				r.batch = append(r.batch, b.followers[i].task)
			}
		}
	}
	return r.batch[:len(r.batch):len(r.batch)]
}

// RecordBatchError takes the outcome of a batch handler that has no results.
func (r *Run[T, K, R]) RecordBatchError(err error) { r.recordBatch(nil, false, err) }

// RecordBatch takes the outcome of a batch handler.
func (r *Run[T, K, R]) RecordBatch(results []R, err error) { r.recordBatch(results, true, err) }

func (r *Run[T, K, R]) recordBatch(results []R, needsResults bool, err error) {
	size := len(r.batch)
	each, apart := err.(pools.BatchErrors) //nolint:errorlint // a wrapped one fails the whole batch
	switch {
	case !r.called:
		apart = false
	case apart && len(each) != size:
		apart, err = false, pools.Permanent(fmt.Errorf("the handler returned %d errors for a batch of %d tasks", len(each), size))
	case needsResults && len(results) != size && (err == nil || apart && len(each.Unwrap()) < size):
		apart, err = false, pools.Permanent(fmt.Errorf("the handler returned %d results for a batch of %d tasks", len(results), size))
	}
	if err != nil {
		r.Stamp() // first, since the next step waits for the lock
		r.takeApart()
	}
	n := 0
	for i := range r.fates {
		if r.fates[i].stage != running {
			continue
		}
		var result R
		if r.called && len(results) == size {
			result = results[n]
		}
		if apart {
			err = each[n]
		}
		r.fates[i].set(result, err, r.panicked)
		n += r.queued.Tasks[i].Size()
	}
	r.recorded(apart || err != nil)
}

// runAfter runs the after hook for a task of a batch, whose failure it may add to.
func (f *Flow[T, K, R]) runAfter(r *Run[T, K, R], task T, fate *fate[R]) {
	earlier, final := fate.err, fate.final
	fate.cutShort = r.interrupted && earlier != nil && !fate.panicked && !exited(earlier)
	// These stand unless the hook returns or panics.
	fate.err, fate.final, fate.hookFailed = Besides(earlier, pools.ErrGoexit), true, true
	if err := f.catch(func() { f.After(Afterwards(r.Context()), task, fate.result, earlier) }); err != nil {
		fate.err, fate.panicked = Besides(earlier, err), true
	} else {
		fate.err, fate.final, fate.hookFailed = earlier, final, false
	}
}
