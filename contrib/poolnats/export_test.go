package poolnats

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
)

// ConsumeWithShare is Consume, but divides the given share of the pool's rate, which a test can watch.
func (q *Queue[T]) ConsumeWithShare(ctx context.Context, pool Pool[T], share integration.RateShare) error {
	c := q.newConsumer(ctx, pool)
	c.rate = share
	return q.wrap(c.run(ctx))
}
