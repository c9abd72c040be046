package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// fedGroup is the group of a hidden.Feeder, which calls Go and then Wait, once. Its Wait does not
// keep batches from filling, since the feeder's other groups may still submit.
type fedGroup[T, R any] struct {
	bulk   Bulk[T, R]
	feeder hidden.Feeder
	ctx    fedContext
	task   ticket[R]
}

// fedContext governs the task of a fedGroup.
type fedContext struct {
	context.Context
	attempt int // 0 if the pool counts attempts itself
}

func (b Bulk[T, R]) fedGroup(ctx context.Context, feeder hidden.Feeder) *fedGroup[T, R] {
	g := &fedGroup[T, R]{bulk: b, feeder: feeder, ctx: fedContext{Context: ctx}}
	if !b.base.spec.retries() {
		g.ctx.attempt = feeder.PoolgenDelivery()
	}
	if batcher := b.base.batcher; batcher != nil {
		feeder.PoolgenBatches(batcher.batchSize(), batcher.flushAll)
	}
	if prober, ok := feeder.(hidden.Prober); ok {
		b.base.answer(prober)
	}
	return g
}

func (l *Life) answer(prober hidden.Prober) {
	if l.spec.Keyed {
		prober.PoolgenKeyed()
	}
	if l.spec.Flow != nil && l.spec.Flow.Rate.N > 0 {
		prober.PoolgenRate(l.staff.(rateSharer).shareRate())
	}
}

func (g *fedGroup[T, R]) Go(task T) { g.task = g.bulk.submit(&g.ctx, task, Awaited) }

func (g *fedGroup[T, R]) Wait() error {
	if g.task.Future == nil {
		return nil
	}
	g.task.join()
	err := g.task.readErr()
	if err != nil {
		g.advise(err)
	}
	return err
}

// advise tells the feeder what the marks on err say. It hears those that this pool has obeyed
// too, but not those that another pool has.
func (g *fedGroup[T, R]) advise(err error) {
	own, wasObeyed := err.(*obeyed) //nolint:errorlint // this pool's wrapper is the outermost
	if wasObeyed && g.bulk.base.spec.retries() {
		err = own.err
	}
	advice, _ := adviceIn(err)
	if advice.permanent {
		g.feeder.PoolgenPermanent()
	} else if advice.hasDelay {
		g.feeder.PoolgenRetryAfter(advice.delay)
	}
}

func (g *fedGroup[T, R]) Context() context.Context { return g.ctx.Context }
func (*fedGroup[T, R]) TryGo(T) bool               { return false }
func (*fedGroup[T, R]) SetLimit(int)               {}
func (*fedGroup[T, R]) KeepGoing()                 {}

// firstAttempt returns the attempt on which a task that ctx governs starts. Only the direct parent
// counts, so that a handler does not pass its own on to the tasks that it submits.
func firstAttempt(ctx context.Context) int {
	if fed, ok := ctx.(*fedContext); ok {
		return max(fed.attempt, 1)
	}
	return 1
}
