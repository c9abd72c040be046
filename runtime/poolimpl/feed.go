package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// fedGroup is the group of a hidden.Feeder, which calls Go and then Wait, once. Its Wait does not
// keep batches from filling, since the feeder's other groups may still submit.
type fedGroup[T, R any] struct {
	bulk    Bulk[T, R]
	ctx     fedContext
	future  *Future[R]
	refusal error
}

// fedContext governs the task of a fedGroup.
type fedContext struct {
	context.Context
	delivery int // 0 if the pool counts attempts itself
}

func (b Bulk[T, R]) fedGroup(ctx context.Context, feeder hidden.Feeder) *fedGroup[T, R] {
	g := &fedGroup[T, R]{bulk: b, ctx: fedContext{Context: ctx}}
	if b.life == nil || b.life.spec.Flow == nil || b.life.spec.Flow.Attempts == 0 {
		g.ctx.delivery = feeder.PoolgenDelivery()
	}
	if b.takesBatches() {
		feeder.PoolgenBatches(b.life.batcher.batchSize(), b.life.batcher.flush)
	}
	return g
}

func (g *fedGroup[T, R]) Go(task T) { g.future, _, g.refusal = g.bulk.Submit(&g.ctx, task) }

func (g *fedGroup[T, R]) Wait() error {
	if g.refusal != nil || g.future == nil {
		return g.refusal
	}
	g.future.join()
	return g.future.err
}

func (g *fedGroup[T, R]) Context() context.Context { return g.ctx.Context }
func (*fedGroup[T, R]) SetLimit(int)               {}
func (*fedGroup[T, R]) KeepGoing()                 {}

// firstAttempt returns the attempt on which a task that ctx governs starts. Only the direct parent
// counts, so that a handler does not pass its own on to the tasks that it submits.
func firstAttempt(ctx context.Context) int {
	if fed, ok := ctx.(*fedContext); ok {
		return max(fed.delivery, 1)
	}
	return 1
}
