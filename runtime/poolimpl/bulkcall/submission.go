package bulkcall

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// submission is the future of one task of a bulk call, with the means to cancel that task.
type submission[R any] struct {
	*poolimpl.Future[R]
	owner poolimpl.Canceler // nil if the pool refused the task
}

// submit submits a task, and waits for room if the pool is full. If the pool refuses the task, the
// result has already settled with that error.
func (b Runner[T, R]) submit(ctx context.Context, task T, origin poolimpl.Origin) submission[R] {
	future, owner, err := b.admit(ctx, task, origin, poolimpl.Block)
	if err != nil {
		refused := &poolimpl.Future[R]{}
		refused.Fail(err)
		return submission[R]{Future: refused}
	}
	return submission[R]{Future: future, owner: owner}
}

func (t submission[R]) isRefused() bool { return t.owner == nil }

// cancelAll takes the queued tasks out of the pool, and cancels the running ones.
func cancelAll[R any](submissions []submission[R]) {
	for _, t := range submissions {
		if !t.IsSettled() {
			t.owner.Cancel()
		}
	}
}

// joinAll waits until every task has settled. If ctx ends it cancels them, so that the queued ones
// need not wait for their turn to be dropped.
func joinAll[R any](ctx context.Context, submissions []submission[R]) {
	for len(submissions) > 0 && submissions[0].Wait(ctx) == nil {
		submissions = submissions[1:]
	}
	cancelAll(submissions)
	for _, t := range submissions {
		t.Join()
	}
}
