package hidden

import "time"

// FlowRequest is the part of a Request that only a flow pool takes.
type FlowRequest struct {
	Retry                       *Retry
	Rate, KeyRate               *Rate
	KeyConcurrency, KeyCapacity *int
	Batch                       *Batch
	WeightLimit                 *int64
	WeightRate                  *WeightRate
	MaxWait, LatencyTarget      *time.Duration
	Breaker                     *Breaker
}

// Retry has the arguments of pools.WithRetry.
type Retry struct {
	Attempts            int
	Backoff, MaxBackoff time.Duration
}

// Rate has the arguments of pools.WithRate.
type Rate struct {
	N     int
	Per   time.Duration
	Burst int
}

// Batch has the arguments of pools.WithBatch.
type Batch struct {
	Size int
	Wait time.Duration
}

// WeightRate has the arguments of pools.WithWeightRate.
type WeightRate struct {
	N     int64
	Per   time.Duration
	Burst int64
}

// Breaker has the arguments of pools.WithBreaker.
type Breaker struct {
	Failures int
	Cooldown time.Duration
}

// SpenderKey is the key of the context value, a Spender, that pools.Spend calls.
type SpenderKey struct{}

// Spender is a run in a pool with a budget of weight.
type Spender interface{ Spend(weight int64) }

// AttemptKey is the key of the context value that pools.Attempt returns.
type AttemptKey struct{}

// Permanent is the error of pools.Permanent.
type Permanent struct{ Err error }

func (e *Permanent) Error() string { return e.Err.Error() }
func (e *Permanent) Unwrap() error { return e.Err }

// Delayed is the error of pools.RetryAfter.
type Delayed struct {
	Err   error
	Delay time.Duration
}

func (e *Delayed) Error() string { return e.Err.Error() }
func (e *Delayed) Unwrap() error { return e.Err }

// Throttled is the error of pools.Throttled.
type Throttled struct {
	Err   error
	Pause time.Duration
}

func (e *Throttled) Error() string { return e.Err.Error() }
func (e *Throttled) Unwrap() error { return e.Err }
