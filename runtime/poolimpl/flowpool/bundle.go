package flowpool

import (
	"context"
	"sync"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
)

// bundle has the tasks that share the queue's entry of an earlier one, which saves an entry for each. None
// of them has a future. Its slices are indexed alike, and a pool leaves empty those that it has no use for.
type bundle[T any] struct {
	tasks    []T
	values   []context.Context // in a pool without batches
	admitted []time.Duration   // in a pool with batches
	weights  []int64           // in a pool that weighs its tasks

	next        int   // the index of the first that has not been split off
	firstWeight int64 // that of the task in the entry itself
}

// fullBundle is the length from which a bundle only fills the room that it has. A bundle keeps the room of the
// tasks that have left it, so under a backlog that never empties it would otherwise grow for ever.
const fullBundle = 128

func (b *bundle[T]) isFull() bool { return len(b.tasks) >= fullBundle && len(b.tasks) == cap(b.tasks) }

// bundleCache keeps used bundles, so that a steady load allocates none.
type bundleCache[T any] struct {
	kept     []*bundle[T]
	overflow sync.Pool // which the collector empties
}

const maxKeptBundles = 16

func (c *bundleCache[T]) get() *bundle[T] {
	if last := len(c.kept) - 1; last >= 0 {
		b := c.kept[last]
		c.kept[last] = nil
		c.kept = c.kept[:last]
		return b
	}
	if b, ok := c.overflow.Get().(*bundle[T]); ok {
		return b
	}
	return &bundle[T]{}
}

// put keeps b for reuse. Only a batch leaves tasks in a bundle, so splitBundle has cleared all its values.
func (c *bundleCache[T]) put(b *bundle[T]) {
	clear(b.tasks[b.next:])
	*b = bundle[T]{tasks: b.tasks[:0], values: b.values[:0], admitted: b.admitted[:0], weights: b.weights[:0]}
	if len(c.kept) < maxKeptBundles {
		c.kept = append(c.kept, b)
	} else {
		c.overflow.Put(b)
	}
}

// addToBundle adds a task without a future to the entry t of a waiting one, and reports whether it could.
func (f *Dispatcher[T, K, R]) addToBundle(t *flowqueue.Task[item[T, K, R], K], n *incomingTask[T, K, R]) bool {
	weight := int64(n.weight.size)
	if !f.queue.AddToBundle(t, weight) {
		return false
	}
	b := t.Value.bundle
	if b == nil {
		b = f.spareBundles.get()
		b.firstWeight = t.Weight - weight // since AddToBundle has added that of n
		t.Value.bundle = b
	}
	b.tasks = append(b.tasks, n.task)
	if f.spec.BatchSize > 0 {
		b.admitted = append(b.admitted, n.arrived)
	} else {
		b.values = append(b.values, f.base.Root.ValuesOf(n.values))
	}
	if f.config.Weigh != nil {
		b.weights = append(b.weights, weight)
	}
	if n.ancestors != nil {
		t.Value.ancestors = t.Value.ancestors.Union(n.ancestors)
	}
	t.MayBundle = !b.isFull()
	f.base.Queued++
	return true
}

// splitBundle moves the task in the entry t to the new entry first, and the next of its bundle into t.
func (f *Dispatcher[T, K, R]) splitBundle(t, first *flowqueue.Task[item[T, K, R], K]) {
	it, b := &t.Value, t.Value.bundle
	first.Value.task = it.task
	first.Value.values = it.values
	first.Value.ancestors = it.ancestors
	first.Value.fromExecute = true
	first.Weight = b.firstWeight
	first.Due = t.Due

	var none T
	it.task = b.tasks[b.next]
	b.tasks[b.next] = none
	if f.spec.BatchSize > 0 {
		t.Due = b.admitted[b.next]
	} else {
		it.values = b.values[b.next]
		b.values[b.next] = nil
	}
	if f.config.Weigh != nil {
		b.firstWeight = b.weights[b.next]
	}
	b.next++
	if b.next == len(b.tasks) {
		f.spareBundles.put(b)
		it.bundle = nil
	}
}

// unbundleRun gives each task of a batch that has failed an entry and an outcome of its own.
// It comes before any outcome is set.
func (r *Run[T, K, R]) unbundleRun() {
	f := r.flow
	if f.usesBundles && r.queued.Size > len(r.queued.Tasks) {
		f.base.Lock()
		defer f.base.Unlock()
		f.queue.TakeApart(&r.queued)
		r.outcomes = append(r.outcomes, make([]outcome[R], len(r.queued.Tasks)-len(r.outcomes))...)
	}
}
