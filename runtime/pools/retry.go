package pools

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// Permanent marks err as a failure that another attempt cannot mend, so that a pool with
// retry gives up at once. The mark holds inside other errors too, and applies only in the first
// such pool that it meets. The result has the text of err and unwraps to it; for nil it is nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return &hidden.Permanent{Err: err}
}

// RetryAfter makes a pool with retry wait exactly d before the next attempt, if there is
// one, even beyond its longest back-off. A negative d is zero, and [Permanent] wins over it.
// Otherwise it wraps err as Permanent does.
func RetryAfter(err error, d time.Duration) error {
	if err == nil {
		return nil
	}
	return &hidden.Delayed{Err: err, Delay: max(d, 0)}
}

// Attempt returns which run of its task, from 1, a handler or hook with this ctx belongs to.
// For a batch that is the highest among its tasks. It is 1 outside a pool, and in one
// without retry, except that behind a queue of poolnats such a pool counts deliveries.
func Attempt(ctx context.Context) int {
	if n, ok := ctx.Value(hidden.AttemptKey{}).(int); ok {
		return n
	}
	return 1
}
