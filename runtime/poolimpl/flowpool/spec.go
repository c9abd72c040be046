package flowpool

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/poolimpl"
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

// rules returns what the queue needs to know of a flow pool's limits.
func (s *Spec) rules(l poolimpl.Limits) flowqueue.Rules {
	rules := flowqueue.Rules{
		Workers: l.Max, Capacity: l.Capacity, KeyConcurrency: max(s.KeyConcurrency, 1), KeyCapacity: s.KeyCapacity,
		Rate: flowqueue.Rate(s.Rate), KeyRate: flowqueue.Rate(s.KeyRate), WeightLimit: weightBound(s.WeightLimit),
		BatchSize: s.BatchSize, BatchWait: s.BatchWait, BatchWeight: weightBound(s.BatchWeight),
		Coalesce: s.Coalesce != 0, Scheduled: s.Scheduled,
	}
	if s.KeyCapacity == 0 {
		rules.KeyCapacity = pools.Unbounded
	}
	return rules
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

// With implements poolimpl.FlowLimits.
func (s *Spec) With(request hidden.FlowRequest) (poolimpl.FlowLimits, error) {
	changed := *s
	var errs []error
	for _, option := range request.FlowOptions() {
		errs = append(errs, changed.apply(option, request))
	}
	return &changed, errors.Join(errs...)
}

// apply copies one option of request into s, or returns why the pool cannot take it.
func (s *Spec) apply(option hidden.FlowOption, request hidden.FlowRequest) error {
	switch option.Kind {
	case hidden.RetryOption:
		return s.setRetry(option, request.Retry)
	case hidden.RateOption:
		return s.Rate.set(option, request.Rate)
	case hidden.KeyRateOption:
		return s.KeyRate.set(option, request.KeyRate)
	case hidden.KeyConcurrencyOption:
		return s.setPerKey(option, &s.KeyConcurrency, *request.KeyConcurrency)
	case hidden.KeyCapacityOption:
		return s.setPerKey(option, &s.KeyCapacity, *request.KeyCapacity)
	case hidden.BatchOption:
		return s.setBatch(option, request.Batch)
	case hidden.WeightLimitOption:
		return setPositive(option, &s.WeightLimit, *request.WeightLimit)
	}
	return option.MissingKeyError()
}

func (s *Spec) setRetry(option hidden.FlowOption, asked *hidden.Retry) error {
	if s.Attempts <= 0 {
		return option.MissingKeyError()
	}
	if asked.Attempts < 1 || asked.Backoff < 0 || asked.Backoff > asked.MaxBackoff {
		return fmt.Errorf("%s: needs attempts >= 1 and 0 <= backoff <= maxBackoff", option.Call)
	}
	s.Attempts = asked.Attempts
	s.Backoff, s.MaxBackoff = asked.Backoff, asked.MaxBackoff
	return nil
}

func (r *Rate) set(option hidden.FlowOption, asked *hidden.Rate) error {
	if r.N <= 0 {
		return option.MissingKeyError()
	}
	if asked.N <= 0 || asked.Per <= 0 || !isPositiveAndBounded(asked.Burst) {
		return fmt.Errorf("%s: n, per and burst must be positive, and only n may be Unbounded", option.Call)
	}
	*r = Rate{N: asked.N, Burst: asked.Burst, Per: asked.Per}
	return nil
}

func (s *Spec) setPerKey(option hidden.FlowOption, limit *int, asked int) error {
	if s.Coalesce != 0 {
		return fmt.Errorf("%s: with coalesce, a key has one task running and one waiting", option.Call)
	}
	return setPositive(option, limit, asked)
}

func (s *Spec) setBatch(option hidden.FlowOption, asked *hidden.Batch) error {
	if s.BatchSize <= 0 {
		return option.MissingKeyError()
	}
	if !isPositiveAndBounded(asked.Size) || asked.Wait < 0 {
		return fmt.Errorf("%s: needs size >= 1 and wait >= 0, and size cannot be Unbounded", option.Call)
	}
	s.BatchSize = asked.Size
	s.BatchWait = asked.Wait
	return nil
}

// setPositive sets *limit to asked, which must be positive. If *limit is zero, the YAML spec does
// not have the setting, and an option cannot add it.
func setPositive[N int | int64](option hidden.FlowOption, limit *N, asked N) error {
	if *limit <= 0 {
		return option.MissingKeyError()
	}
	if asked <= 0 {
		return fmt.Errorf("%s: must be positive", option.Call)
	}
	*limit = asked
	return nil
}

func isPositiveAndBounded(n int) bool { return n > 0 && n != pools.Unbounded }
