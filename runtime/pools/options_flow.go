package pools

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// Each option here needs its key in the pool's spec. In Configure it applies at once to the tasks
// that wait, and drops and interrupts none.

// WithRetry sets how many runs a task gets in all, 1 or more or Unbounded, and its first
// and longest back-off: 0 ≤ backoff ≤ maxBackoff. A back-off under way keeps its end, and
// is followed by a run whatever attempts has become. The spec must have retry.
func WithRetry(attempts int, backoff, maxBackoff time.Duration) Option {
	return func(r *hidden.Request) {
		r.Retry = &hidden.Retry{Attempts: attempts, Backoff: backoff, MaxBackoff: maxBackoff}
	}
}

// WithRate lets n runs start every per, and burst of them at once. All three must be
// positive, and only n may be Unbounded. The pool keeps the tokens that it has, up to the
// new burst. The spec must have rate.
func WithRate(n int, per time.Duration, burst int) Option {
	return func(r *hidden.Request) { r.Rate = &hidden.Rate{N: n, Per: per, Burst: burst} }
}

// WithKeyRate is WithRate for each key. The spec must have per_key.rate.
func WithKeyRate(n int, per time.Duration, burst int) Option {
	return func(r *hidden.Request) { r.KeyRate = &hidden.Rate{N: n, Per: per, Burst: burst} }
}

// WithKeyConcurrency sets how many runs one key may have at a time: any positive number.
// The spec must have per_key, and no coalesce.
func WithKeyConcurrency(n int) Option {
	return func(r *hidden.Request) { r.KeyConcurrency = &n }
}

// WithKeyCapacity sets how many tasks of one key may wait: any positive number. The spec
// must have per_key, and no coalesce.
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
