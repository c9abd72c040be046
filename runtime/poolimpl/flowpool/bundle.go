package flowpool

import (
	"sync"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
)

// bundle has the tasks that follow another in the queue's Task. Nobody waits for any of them.
type bundle[T any] struct{ followers []follower[T] }

type follower[T any] struct {
	task     T
	weight   int64
	admitted time.Duration
}

// bundles saves a steady load from allocating.
type bundles[T any] struct {
	kept     []*bundle[T]
	overflow sync.Pool // which the collector empties
}

const mostKeptBundles = 16

func (s *bundles[T]) get() *bundle[T] {
	if last := len(s.kept) - 1; last >= 0 {
		b := s.kept[last]
		s.kept[last], s.kept = nil, s.kept[:last]
		return b
	}
	if b, ok := s.overflow.Get().(*bundle[T]); ok {
		return b
	}
	return &bundle[T]{}
}

func (s *bundles[T]) put(b *bundle[T]) {
	clear(b.followers)
	if b.followers = b.followers[:0]; len(s.kept) < mostKeptBundles {
		s.kept = append(s.kept, b)
	} else {
		s.overflow.Put(b)
	}
}

// mayBundle reports whether nothing needs to see the tasks of a batch one by one, as long as it succeeds.
func (f *Dispatcher[T, K, R]) mayBundle() bool {
	return f.limits.BatchSize > 0 && f.config.Before == nil && f.config.After == nil && !f.config.Inspect && f.config.Stopwatch == nil
}

// follow is the short way into a batch, for a newcomer without a future. It reports whether it could be taken.
func (f *Dispatcher[T, K, R]) follow(n *newcomer[T, K, R], now time.Duration) bool {
	t := f.queue.AddToBundle(n.key, int64(n.weight.size))
	if t == nil {
		return false
	}
	if t.Value.bundle == nil {
		t.Value.bundle = f.spareBundles.get()
	}
	b := t.Value.bundle
	b.followers = append(b.followers, follower[T]{n.task, int64(n.weight.size), now})
	f.base.Queued++
	return true
}

func (f *Dispatcher[T, K, R]) unbundle(t *flowqueue.Task[item[T, K, R], K], followers []*flowqueue.Task[item[T, K, R], K]) {
	for i, from := range t.Value.bundle.followers {
		to := followers[i]
		to.Value.task, to.Value.pinned, to.Weight, to.Due = from.task, true, from.weight, from.admitted
	}
	f.spareBundles.put(t.Value.bundle)
	t.Value.bundle = nil
}

// takeApart gives each task of a batch that has failed a fate of its own. None has one yet.
func (r *Run[T, K, R]) takeApart() {
	if f := r.flow; f.bundles && r.queued.Size > len(r.queued.Tasks) {
		f.base.Lock()
		defer f.base.Unlock()
		f.queue.TakeApart(&r.queued)
		r.fates = append(r.fates, make([]fate[R], len(r.queued.Tasks)-len(r.fates))...)
	}
}
