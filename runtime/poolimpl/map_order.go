package poolimpl

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// yieldOrder holds the outstanding tasks of a mapping, and decides which is yielded next.
type yieldOrder[T, R any] interface {
	Add(taken[T, R])
	Len() int
	// Next removes and returns the task to yield, if that has settled.
	Next() (t taken[T, R], ready bool)
	// Wait returns once Next may have a task, or else the error of ctx. There must be an outstanding task.
	Wait(ctx context.Context) error
	Tickets() []ticket[R]
}

// inputOrder is the yieldOrder of Map.
type inputOrder[T, R any] struct{ tasks []taken[T, R] }

func (o *inputOrder[T, R]) Add(t taken[T, R])              { o.tasks = append(o.tasks, t) }
func (o *inputOrder[T, R]) Len() int                       { return len(o.tasks) }
func (o *inputOrder[T, R]) Wait(ctx context.Context) error { return o.tasks[0].wait(ctx) }
func (o *inputOrder[T, R]) Tickets() []ticket[R]           { return ticketsOf(o.tasks) }

func (o *inputOrder[T, R]) Next() (t taken[T, R], ready bool) {
	if len(o.tasks) == 0 || !o.tasks[0].isSettled() {
		return t, false
	}
	return popFirst(&o.tasks), true
}

// finishOrder is the yieldOrder of MapUnordered.
type finishOrder[T, R any] struct {
	tasks map[*promise]taken[T, R]
	news  chan struct{} // has a token once finished has grown

	mu       sync.Mutex
	finished []*promise // oldest first
}

func newFinishOrder[T, R any](call *bulkCall) *finishOrder[T, R] {
	o := &finishOrder[T, R]{tasks: map[*promise]taken[T, R]{}, news: make(chan struct{}, 1)}
	call.listener = o.hear
	return o
}

func (o *finishOrder[T, R]) hear(p *promise) {
	o.mu.Lock()
	o.finished = append(o.finished, p)
	o.mu.Unlock()
	select {
	case o.news <- struct{}{}:
	default:
	}
}

func (o *finishOrder[T, R]) Add(t taken[T, R]) {
	o.tasks[&t.promise] = t
	if t.isRefused() {
		o.hear(&t.promise) // the pool knows nothing of this future
	}
}

func (o *finishOrder[T, R]) Len() int                       { return len(o.tasks) }
func (o *finishOrder[T, R]) Wait(ctx context.Context) error { return await(ctx, o.news) }

func (o *finishOrder[T, R]) Tickets() []ticket[R] {
	return ticketsOf(slices.Collect(maps.Values(o.tasks)))
}

func (o *finishOrder[T, R]) Next() (t taken[T, R], ready bool) {
	o.mu.Lock()
	if len(o.finished) == 0 {
		o.mu.Unlock()
		return t, false
	}
	p := popFirst(&o.finished)
	o.mu.Unlock()

	p.join()
	t = o.tasks[p]
	delete(o.tasks, p)
	return t, true
}
