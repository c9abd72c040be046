package bulkcall

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// yieldOrder is the outstanding tasks of a Map or a MapUnordered, to which the consumer adds.
type yieldOrder[T, R any] interface {
	outstandingTasks[T, R]
	Add(inputTask[T, R])
	Submissions() []submission[R]
}

// inputOrder is the yieldOrder of Map.
type inputOrder[T, R any] struct{ tasks []inputTask[T, R] }

func (o *inputOrder[T, R]) Add(t inputTask[T, R])        { o.tasks = append(o.tasks, t) }
func (o *inputOrder[T, R]) Len() int                     { return len(o.tasks) }
func (o *inputOrder[T, R]) Submissions() []submission[R] { return submissionsOf(o.tasks) }
func (o *inputOrder[T, R]) Cancel()                      { cancelAll(o.Submissions()) }

func (o *inputOrder[T, R]) Wait(ctx context.Context, caller *poolimpl.Caller) error {
	return caller.Wait(ctx, o.tasks[0].awaited())
}

func (o *inputOrder[T, R]) Next() (t inputTask[T, R], ready bool) {
	if len(o.tasks) == 0 || !o.tasks[0].IsSettled() {
		return t, false
	}
	return popFirst(&o.tasks), true
}

// finishOrder is the yieldOrder of MapUnordered.
type finishOrder[T, R any] struct {
	tasks map[*poolimpl.Promise]inputTask[T, R]
	added arrivals[R]   // the same tasks, by arrival
	grew  chan struct{} // has a token once finished has grown

	mu       sync.Mutex
	finished []*poolimpl.Promise // oldest first
}

func newFinishOrder[T, R any](call *bulkCall) *finishOrder[T, R] {
	o := &finishOrder[T, R]{tasks: map[*poolimpl.Promise]inputTask[T, R]{}, grew: make(chan struct{}, 1)}
	call.listener = o.taskFinished
	return o
}

// taskFinished puts a task in line to be yielded. It never blocks, since a worker calls it.
func (o *finishOrder[T, R]) taskFinished(p *poolimpl.Promise) {
	o.mu.Lock()
	o.finished = append(o.finished, p)
	o.mu.Unlock()
	select {
	case o.grew <- struct{}{}:
	default:
	}
}

func (o *finishOrder[T, R]) Add(t inputTask[T, R]) {
	o.tasks[&t.Promise] = t
	o.added.add(t.submission, o.isOutstanding)
	if t.isRefused() {
		o.taskFinished(&t.Promise) // The pool knows nothing of this future, and so will not report it.
	}
}

func (o *finishOrder[T, R]) Len() int { return len(o.tasks) }
func (o *finishOrder[T, R]) Cancel()  { cancelAll(o.Submissions()) }

func (o *finishOrder[T, R]) isOutstanding(s submission[R]) bool {
	_, found := o.tasks[&s.Promise]
	return found
}

// Wait lends the caller's place, if it has one, to the oldest task.
func (o *finishOrder[T, R]) Wait(ctx context.Context, caller *poolimpl.Caller) error {
	return caller.Await(ctx, o.added[0].awaited(), o.grew)
}

func (o *finishOrder[T, R]) Submissions() []submission[R] {
	return submissionsOf(slices.Collect(maps.Values(o.tasks)))
}

func (o *finishOrder[T, R]) Next() (t inputTask[T, R], ready bool) {
	o.mu.Lock()
	if len(o.finished) == 0 {
		o.mu.Unlock()
		return t, false
	}
	p := popFirst(&o.finished)
	o.mu.Unlock()

	p.Join() // A task settles shortly after it has finished.
	t = o.tasks[p]
	delete(o.tasks, p)
	o.added.trim(o.isOutstanding)
	return t, true
}

// popFirst removes and returns the first of a slice that is not empty, and lets the collector have its slot.
func popFirst[E any](s *[]E) E {
	first := (*s)[0]
	clear((*s)[:1])
	*s = (*s)[1:]
	return first
}
