package pools

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// Permanent marks err as a failure that another attempt cannot mend, so that a pool with
// retry gives up at once. The mark still works if the error is wrapped. Only the first pool with
// retry obeys it: if the handler of an outer pool returns the same error, that pool may retry.
// The result has the text of err and unwraps to it; for nil it is nil.
//
// A breaker heeds the mark without using it up, so from a pool without retry it still reaches an outer one.
// Behind a poolnats queue, both the pool and the queue obey it.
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

// Throttled marks err as a request to slow down, such as HTTP's 429. If d is positive, the key of the
// run, or a pool without keys, starts nothing for d. A pool with retry then runs the task again, and
// the first 100 such runs neither spend an attempt nor lengthen the back-off, though [Attempt] counts them.
// If d is not positive, nothing pauses, and retry sees an ordinary failure. Whatever d is, an adaptive pool
// takes the failure for a sign of overload, and a breaker does not count it.
//
// Only the first flow pool that the error meets obeys the mark. Otherwise it wraps err as [Permanent] does.
func Throttled(err error, d time.Duration) error {
	if err == nil {
		return nil
	}
	return &hidden.Throttled{Err: err, Pause: max(d, 0)}
}

// Attempt returns the number of the current attempt, from 1, given the ctx of a handler or hook.
// For a batch it is the highest among its tasks. Outside a pool it is 1. In a pool without retry it
// is also 1, unless the task comes from a poolnats queue, which then counts the attempts.
func Attempt(ctx context.Context) int {
	if n, ok := ctx.Value(hidden.AttemptKey{}).(int); ok {
		return n
	}
	return 1
}
