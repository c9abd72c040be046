package flowpool

import (
	"sync"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
)

// bundle has the tasks that share the queue's entry of an earlier task in their batch, which saves
// an entry for each. None of them has a future.
type bundle[T any] struct{ followers []follower[T] }

type follower[T any] struct {
	task     T
	weight   int64
	admitted time.Duration
}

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

func (c *bundleCache[T]) put(b *bundle[T]) {
	clear(b.followers)
	b.followers = b.followers[:0]
	if len(c.kept) < maxKeptBundles {
		c.kept = append(c.kept, b)
	} else {
		c.overflow.Put(b)
	}
}

// mayBundle reports whether nothing needs to see the tasks of a batch one by one, as long as it succeeds.
func (f *Dispatcher[T, K, R]) mayBundle() bool {
	hasTaskHooks := f.config.Before != nil || f.config.After != nil
	isObserved := f.config.Inspect || f.config.Stopwatch != nil
	singlesOutTasks := f.spec.Coalesce != 0 || f.spec.MaxWait > 0 || f.spec.hasBreaker()
	return f.limits.BatchSize > 0 && !hasTaskHooks && !isObserved && !singlesOutTasks
}

// addToBundle adds a task without a future to the entry of a waiting one, and reports whether it could.
func (f *Dispatcher[T, K, R]) addToBundle(n *incomingTask[T, K, R], now time.Duration) bool {
	t := f.queue.AddToBundle(n.key, int64(n.weight.size))
	if t == nil {
		return false
	}
	if t.Value.bundle == nil {
		t.Value.bundle = f.spareBundles.get()
	}
	if n.ancestors != nil {
		t.Value.ancestors = t.Value.ancestors.Union(n.ancestors)
	}
	b := t.Value.bundle
	b.followers = append(b.followers, follower[T]{task: n.task, weight: int64(n.weight.size), admitted: now})
	f.base.Queued++
	return true
}

// unbundle moves the tasks in the bundle of t into entries of their own, which the queue has made.
func (f *Dispatcher[T, K, R]) unbundle(t *flowqueue.Task[item[T, K, R], K], followers []*flowqueue.Task[item[T, K, R], K]) {
	for i, from := range t.Value.bundle.followers {
		to := followers[i]
		to.Value.task = from.task
		to.Value.ancestors = t.Value.ancestors
		to.Value.fromExecute = true
		to.Weight = from.weight
		to.Due = from.admitted
	}
	f.spareBundles.put(t.Value.bundle)
	t.Value.bundle = nil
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
