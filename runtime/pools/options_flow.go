package pools

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// A pool refuses each of these options unless its spec has the matching key. Given to Configure, an
// option applies at once to the waiting tasks. It drops no task and interrupts none.

// WithRetry sets how many runs a task gets in all, 1 or more or Unbounded, and its first
// and longest back-off: 0 ≤ backoff ≤ maxBackoff. A task that is already backing off
// runs again at the time that it was given, even if attempts is now lower.
// The spec must have retry.
func WithRetry(attempts int, backoff, maxBackoff time.Duration) Option {
	return func(r *hidden.Request) {
		r.Retry = &hidden.Retry{Attempts: attempts, Backoff: backoff, MaxBackoff: maxBackoff}
	}
}

// WithRate lets n runs start in each period of length per, and up to burst at once. All three
// must be positive, and only n may be Unbounded. The pool keeps the tokens that it has,
// up to the new burst. The spec must have rate.
func WithRate(n int, per time.Duration, burst int) Option {
	return func(r *hidden.Request) { r.Rate = &hidden.Rate{N: n, Per: per, Burst: burst} }
}

// WithKeyRate is WithRate for each key. The spec must have per_key.rate.
func WithKeyRate(n int, per time.Duration, burst int) Option {
	return func(r *hidden.Request) { r.KeyRate = &hidden.Rate{N: n, Per: per, Burst: burst} }
}

// WithKeyConcurrency sets how many runs one key may have at a time: any positive number.
// The spec must have per_key, and no coalesce without by.
func WithKeyConcurrency(n int) Option {
	return func(r *hidden.Request) { r.KeyConcurrency = &n }
}

// WithKeyCapacity sets how many tasks of one key may wait: any positive number. The spec
// must have per_key, and no coalesce without by.
func WithKeyCapacity(n int) Option {
	return func(r *hidden.Request) { r.KeyCapacity = &n }
}

// WithBatch sets the most tasks in a batch, 1 or more but not Unbounded, and how long the
// first may wait for it to fill. The spec must have batch.
func WithBatch(size int, wait time.Duration) Option {
	return func(r *hidden.Request) { r.Batch = &hidden.Batch{Size: size, Wait: wait} }
}

// WithWeightLimit sets what the queued and active tasks may weigh together: any positive
// number, or Unbounded. A blocked submitter whose task is heavier than that by itself gets
// ErrTooHeavy. The spec must have weight.
func WithWeightLimit(n int64) Option {
	return func(r *hidden.Request) { r.WeightLimit = &n }
}

// WithWeightRate lets runs that weigh n together start in each period of length per, and lets up to
// burst of that be saved up. All three must be positive, and only n may be Unbounded. The pool keeps
// its debt, and what it has saved up to the new burst. The spec must have weight.rate.
func WithWeightRate(n int64, per time.Duration, burst int64) Option {
	return func(r *hidden.Request) { r.WeightRate = &hidden.WeightRate{N: n, Per: per, Burst: burst} }
}

// WithMaxWait sets how long a task may wait for its first run: any positive time that is above the
// wait of a batch. Unlike the other options it may drop tasks, namely those that have waited so long
// already. The spec must have queue.max_wait.
func WithMaxWait(d time.Duration) Option {
	return func(r *hidden.Request) { r.MaxWait = &d }
}

// WithLatencyTarget makes an adaptive pool lower its limit while the mean run takes longer than d. If d
// is 0, there is no target. The spec must have workers.adaptive.
func WithLatencyTarget(d time.Duration) Option {
	return func(r *hidden.Request) { r.LatencyTarget = &d }
}

// WithBreaker sets after how many failures in a row a breaker opens, and for how long at first. Both must
// be positive. It applies to whichever of breaker and per_key.breaker the spec has.
func WithBreaker(failures int, cooldown time.Duration) Option {
	return func(r *hidden.Request) { r.Breaker = &hidden.Breaker{Failures: failures, Cooldown: cooldown} }
}
