package bulkcall

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/internal/marks"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// fedGroup is the group of a hidden.Feeder, which calls Go and then Wait, once. Its Wait does not
// keep batches from filling, since the feeder's other groups may still submit.
type fedGroup[T, R any] struct {
	bulk   Runner[T, R]
	feeder hidden.Feeder
	ctx    poolimpl.DeliveryContext
	task   ticket[R]
}

func (b Runner[T, R]) fedGroup(ctx context.Context, feeder hidden.Feeder) *fedGroup[T, R] {
	g := &fedGroup[T, R]{bulk: b, feeder: feeder, ctx: poolimpl.DeliveryContext{Context: ctx}}
	if !b.base.Spec().Retries() {
		g.ctx.Attempt = feeder.PoolgenDelivery()
	}
	if batcher := b.base.Batcher(); batcher != nil {
		feeder.PoolgenBatches(batcher.BatchSize(), batcher.FlushAll)
	}
	if prober, ok := feeder.(hidden.Prober); ok {
		answer(prober, &b.base.Lifecycle)
	}
	return g
}

func answer(prober hidden.Prober, l *poolimpl.Lifecycle) {
	if l.Spec().Keyed {
		prober.PoolgenKeyed()
	}
	if share := l.ShareRate(); share != nil {
		prober.PoolgenRate(share)
	}
}

func (g *fedGroup[T, R]) Go(task T) { g.task = g.bulk.submit(&g.ctx, task, poolimpl.Awaited) }

func (g *fedGroup[T, R]) Wait() error {
	if g.task.Future == nil {
		return nil
	}
	g.task.Join()
	err := g.task.ReadErr()
	if err != nil {
		g.advise(err)
	}
	return err
}

// advise tells the feeder what the marks on err say. It hears those that this pool has obeyed
// too, but not those that another pool has.
func (g *fedGroup[T, R]) advise(err error) {
	own, wasObeyed := err.(*marks.Handled) //nolint:errorlint // this pool's wrapper is the outermost
	if wasObeyed && g.bulk.base.Spec().Retries() {
		err = own.Err
	}
	advice, _ := marks.In(err)
	if advice.Permanent {
		g.feeder.PoolgenPermanent()
	} else if advice.HasDelay {
		g.feeder.PoolgenRetryAfter(advice.Delay)
	}
}

func (g *fedGroup[T, R]) Context() context.Context { return g.ctx.Context }
func (*fedGroup[T, R]) TryGo(T) bool               { return false }
func (*fedGroup[T, R]) SetLimit(int)               {}
func (*fedGroup[T, R]) KeepGoing()                 {}
