package bulkcall

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// submission is the future of one task of a bulk call, with the means to cancel that task.
type submission[R any] struct {
	*poolimpl.Future[R]
	canceler poolimpl.Canceler // the generated future that holds Future; nil if the pool refused the task
}

// submit submits a task, and waits for room if the pool is full. If the pool refuses the task, the
// returned submission has already settled with that error.
func (r Runner[T, R]) submit(ctx context.Context, task T, origin poolimpl.Origin) submission[R] {
	future, canceler, err := r.admit(ctx, task, origin, poolimpl.Block)
	if err != nil {
		refused := &poolimpl.Future[R]{}
		refused.Fail(err)
		return submission[R]{Future: refused}
	}
	return submission[R]{Future: future, canceler: canceler}
}

func (s submission[R]) isRefused() bool { return s.canceler == nil }

func (s submission[R]) awaited() poolimpl.AwaitedTask {
	return poolimpl.AwaitedTask{Promise: &s.Promise, Future: s.canceler}
}

// cancelAll takes the queued tasks out of the pool, and cancels the running ones. A refused task has
// settled, so its nil canceler is never called.
func cancelAll[R any](submissions []submission[R]) {
	for _, s := range submissions {
		if !s.IsSettled() {
			s.canceler.Cancel()
		}
	}
}

// joinAll waits until every task has settled. If ctx ends it cancels them, so that the queued ones
// need not wait for their turn to be dropped.
func joinAll[R any](ctx context.Context, caller *poolimpl.Caller, submissions []submission[R]) {
	for len(submissions) > 0 {
		ctxErr := caller.Wait(ctx, submissions[0].awaited())
		if ctxErr != nil {
			break
		}
		submissions = submissions[1:]
	}
	cancelAndJoinAll(ctx, caller, submissions) // None is left unless ctx has ended.
}

// cancelAndJoinAll cancels the tasks, and waits until they have settled. ctx is that of the user's call.
func cancelAndJoinAll[R any](ctx context.Context, caller *poolimpl.Caller, submissions []submission[R]) {
	cancelAll(submissions)
	for _, s := range submissions {
		caller.Join(ctx, s.awaited())
	}
}
