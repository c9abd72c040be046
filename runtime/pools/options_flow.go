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
//
// With or without this option, retries follow these rules:
//
//   - A back-off counts from the failure, and retry.within from the start of the task's first run, whatever
//     has merged into it since.
//   - After its back-off a task goes before those that have never run: before all of them, or those of its
//     priority, or those of its key.
//   - The before and after hooks surround every run. The task stays Active during the retry hook, and a
//     ShutdownNow in that time makes the failure final.
//   - Between runs a task is queued. If it is cancelled then, or ShutdownNow returns it, it counts as Dropped,
//     and its future's error wraps the last failure as well as the reason.
//   - If a ctx ends the retries, the error wraps that ctx's error, and the latest failure that is not merely that.
//   - A periodic task gets all its attempts in each period, counted from 1, and on_failure applies after the
//     last. WaitIdle waits for a back-off. At a shutdown, periodic_after_shutdown applies to such a back-off,
//     and delayed_after_shutdown does not.
//   - Under unbounded attempts, Shutdown and Close end the back-offs, and each task has its last run as soon as
//     rates and pauses allow. A task whose delay [RetryAfter] set is not run early. It ends with that failure,
//     and counts as Failed, though not in the timings.
func WithRetry(attempts int, backoff, maxBackoff time.Duration) Option {
	return func(r *request) {
		r.Retry = &hidden.Retry{Attempts: attempts, Backoff: backoff, MaxBackoff: maxBackoff}
	}
}

// WithRate lets n runs start in each period of length per, and up to burst at once. All three
// must be positive, and only n may be Unbounded. The pool keeps the tokens that it has,
// up to the new burst. The spec must have rate.
//
// Nothing is reserved ahead, so a task that is cancelled or refused costs no token, and after a pause or a
// stall no more than burst runs start together. One exception lets a small burst reach a high rate: if the
// pool's timer fires up to 10 ms late, the tokens of that time may be used for 10 ms, on top of burst.
func WithRate(n int, per time.Duration, burst int) Option {
	return func(r *request) { r.Rate = &hidden.Rate{N: n, Per: per, Burst: burst} }
}

// WithKeyRate is WithRate for each key. A key that the pool has forgotten starts with a full bucket.
// The spec must have per_key.rate.
func WithKeyRate(n int, per time.Duration, burst int) Option {
	return func(r *request) { r.KeyRate = &hidden.Rate{N: n, Per: per, Burst: burst} }
}

// WithKeyConcurrency sets how many runs one key may have at a time: any positive number.
// The spec must have per_key, and no coalesce without by.
func WithKeyConcurrency(n int) Option {
	return func(r *request) { r.KeyConcurrency = &n }
}

// WithKeyCapacity sets how many tasks of one key may wait: any positive number. The spec
// must have per_key, and no coalesce without by.
func WithKeyCapacity(n int) Option {
	return func(r *request) { r.KeyCapacity = &n }
}

// WithBatch sets the most tasks in a batch, 1 or more but not Unbounded, and how long the
// first may wait for it to fill. The spec must have batch.
//
// With or without this option, a free worker starts a batch as soon as:
//
//   - it is full, or the next task would make it too heavy;
//   - its first task has waited for wait, or is a retry;
//   - no more tasks can be expected, because the queue or the key is at capacity, a submitter is blocked,
//     the pool is shutting down, or WaitIdle or Drain is waiting;
//   - it holds a task of a bulk call that has had to wait.
//
// A task that is heavier than batch.weight gets a batch to itself. Tasks that fail together make one log line,
// with their number under "tasks", though a hook hears of each. Those on the same attempt share one back-off.
// A panic in the handler fails all the tasks for good, and one in a hook fails just that hook's task.
//
// The ctx of the handler and the hooks ends at the timeout, at ShutdownNow, and when the last of the batch's
// submitters gives up, which a caller of Execute never does. A task that is given up during its run gets the
// batch's outcome, but no retry.
func WithBatch(size int, wait time.Duration) Option {
	return func(r *request) { r.Batch = &hidden.Batch{Size: size, Wait: wait} }
}

// WithWeightLimit sets what the queued and active tasks may weigh together: any positive
// number, or Unbounded. A blocked submitter whose task is heavier than that by itself gets
// ErrTooHeavy. The spec must have weight.
func WithWeightLimit(n int64) Option {
	return func(r *request) { r.WeightLimit = &n }
}

// WithWeightRate lets runs that weigh n together start in each period of length per, and lets up to
// burst of that be saved up. All three must be positive, and only n may be Unbounded. The pool keeps
// its debt, and what it has saved up to the new burst. The spec must have weight.rate.
func WithWeightRate(n int64, per time.Duration, burst int64) Option {
	return func(r *request) { r.WeightRate = &hidden.WeightRate{N: n, Per: per, Burst: burst} }
}

// WithMaxWait sets how long a task may wait for its first run: any positive time that is above the
// wait of a batch. Unlike the other options it may drop tasks, namely those that have waited so long
// already. The spec must have queue.max_wait.
//
// Where tasks merge, each caller expires after its own wait, and the task is dropped and counted with the
// last. A newcomer that merges into a task that is backing off expires alone.
func WithMaxWait(d time.Duration) Option {
	return func(r *request) { r.MaxWait = &d }
}

// WithLatencyTarget makes an adaptive pool lower its limit while the mean run takes longer than d. If d
// is 0, there is no target. The spec must have workers.adaptive.
func WithLatencyTarget(d time.Duration) Option {
	return func(r *request) { r.LatencyTarget = &d }
}

// WithBreaker sets after how many failures in a row a breaker opens, and for how long at first. Both must
// be positive. It applies to whichever of breaker and per_key.breaker the spec has.
//
// With or without this option, breakers follow these rules:
//
//   - The probe is a task that has not run yet, if there is one. But a key that runs one task at a time probes
//     with its next, to stay in order.
//   - A probe that takes longer than cooldown is joined by another, if the limits allow. After one that is
//     cancelled, panics or is [Throttled], the next starts without a cooldown.
//   - A run that began before the breaker opened does not count.
//   - A batch counts as one run, and as a failure only if every task in it failed.
//   - A key with no tasks loses its breaker once the current cooldown has passed since its last failure.
//   - The log has "breaker opened" for each opening, after a failed probe too, and "breaker closed". For the
//     breaker of a key, both lines have "key".
func WithBreaker(failures int, cooldown time.Duration) Option {
	return func(r *request) { r.Breaker = &hidden.Breaker{Failures: failures, Cooldown: cooldown} }
}
