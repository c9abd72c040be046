package flowpool

import (
	"cmp"
	"math"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Spec is the part of a poolimpl.Spec that only a flow pool has. A field is zero if the YAML
// spec does not have the setting.
type Spec struct {
	Attempts            int
	Backoff, MaxBackoff time.Duration
	Jitter              float64
	RetryWithin         time.Duration

	Rate, KeyRate               Rate
	KeyConcurrency, KeyCapacity int
	Breaker, KeyBreaker         Breaker

	Coalesce Coalesce
	// CoalesceRunning lets a new task join an active one.
	CoalesceRunning bool

	BatchSize   int
	BatchWait   time.Duration
	BatchWeight int64
	WeightLimit int64
	WeightRate  WeightRate

	MaxWait time.Duration

	// AdaptiveMin is the least limit of a pool that adapts, and 0 in any other.
	AdaptiveMin   int
	LatencyTarget time.Duration
	// Timeout is the key timeout, which only a pool that adapts has here.
	Timeout time.Duration

	Scheduled bool
}

// Rate is a token bucket that gains N tokens every Per, and holds at most Burst.
type Rate struct {
	N, Burst int
	Per      time.Duration
}

// WeightRate is a Rate in units of weight.
type WeightRate struct {
	N, Burst int64
	Per      time.Duration
}

// Breaker opens after so many failures in a row, at first for Cooldown.
type Breaker struct {
	Failures int
	Cooldown time.Duration
}

// Coalesce says which of two merged tasks is kept.
type Coalesce uint8

// These are the values of coalesce in the YAML spec.
const (
	KeepFirst Coalesce = iota + 1
	KeepLatest
)

// rules returns what the queue needs to know of a flow pool's limits, except for Coalesce.
func (s *Spec) rules(workers, capacity int) flowqueue.Rules {
	return flowqueue.Rules{
		Workers:        workers,
		Capacity:       capacity,
		KeyConcurrency: max(s.KeyConcurrency, 1),
		KeyCapacity:    cmp.Or(s.KeyCapacity, pools.Unbounded),
		Rate:           s.Rate.forQueue(),
		KeyRate:        s.KeyRate.forQueue(),
		WeightRate:     s.WeightRate.forQueue(),
		Breaker:        flowqueue.BreakerRule(s.Breaker),
		KeyBreaker:     flowqueue.BreakerRule(s.KeyBreaker),
		WeightLimit:    weightBound(s.WeightLimit),
		BatchSize:      s.BatchSize,
		BatchWait:      s.BatchWait,
		BatchWeight:    weightBound(s.BatchWeight),
		JoinsRunning:   s.CoalesceRunning,
		Scheduled:      s.Scheduled,
	}
}

func (r Rate) forQueue() flowqueue.Rate {
	return WeightRate{N: int64(r.N), Burst: int64(r.Burst), Per: r.Per}.forQueue()
}

func (r WeightRate) forQueue() flowqueue.Rate {
	if r.N == pools.Unbounded {
		r.N = math.MaxInt64
	}
	return flowqueue.Rate(r)
}

// weightBound returns limit, or math.MaxInt64 if there is none: 0 or pools.Unbounded. The latter
// cannot serve as it is, since a weight can exceed it where an int has 32 bits.
func weightBound(limit int64) int64 {
	if limit == 0 || limit == pools.Unbounded {
		return math.MaxInt64
	}
	return limit
}

// Retries implements poolimpl.FlowLimits.
func (s *Spec) Retries() bool { return s.Attempts > 0 }
