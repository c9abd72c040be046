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

// Spec is the part of a Spec that only a flow pool has. The fields of a key that its spec
// lacks are zero.
type Spec struct {
	Attempts            int
	Backoff, MaxBackoff time.Duration
	Jitter              float64

	Rate, KeyRate               Rate
	KeyConcurrency, KeyCapacity int
	Coalesce                    Coalesce

	BatchSize   int
	BatchWait   time.Duration
	BatchWeight int64
	WeightLimit int64

	Scheduled bool
}

// Rate is a token bucket that gains N tokens every Per, and holds Burst.
type Rate struct {
	N, Burst int
	Per      time.Duration
}

// Coalesce says which of two merged tasks is kept.
type Coalesce uint8

// The values of the key coalesce.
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

// weightBound widens pools.Unbounded, which is a small weight where an int has 32 bits.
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
	err := changed.apply(request)
	return &changed, err
}

func (s *Spec) apply(request hidden.FlowRequest) error {
	var errs []error
	check := func(option, key string, hasKey bool, valid bool, need string) {
		if !hasKey {
			errs = append(errs, fmt.Errorf("%s: this pool's spec has no %s", option, key))
		} else if !valid {
			errs = append(errs, fmt.Errorf("%s: %s", option, need))
		}
	}
	rate := func(option, key string, asked *hidden.Rate, rate *Rate) {
		if asked != nil {
			check(fmt.Sprintf("%s(%d, %v, %d)", option, asked.N, asked.Per, asked.Burst), key, rate.N > 0,
				asked.N > 0 && asked.Per > 0 && isCount(asked.Burst), "n, per and burst must be positive, and only n may be Unbounded")
			*rate = Rate{N: asked.N, Burst: asked.Burst, Per: asked.Per}
		}
	}
	perKey := func(option string, asked, limit *int) {
		switch {
		case asked == nil:
		case s.Coalesce != 0:
			errs = append(errs, fmt.Errorf("%s(%d): with coalesce, a key has one task running and one waiting", option, *asked))
		default:
			check(fmt.Sprintf("%s(%d)", option, *asked), "per_key", *limit > 0, *asked > 0, "must be positive")
			*limit = *asked
		}
	}

	if r := request.Retry; r != nil {
		check(fmt.Sprintf("WithRetry(%d, %v, %v)", r.Attempts, r.Backoff, r.MaxBackoff), "retry", s.Attempts > 0,
			r.Attempts > 0 && r.Backoff >= 0 && r.Backoff <= r.MaxBackoff, "needs attempts >= 1 and 0 <= backoff <= maxBackoff")
		s.Attempts, s.Backoff, s.MaxBackoff = r.Attempts, r.Backoff, r.MaxBackoff
	}
	rate("WithRate", "rate", request.Rate, &s.Rate)
	rate("WithKeyRate", "per_key.rate", request.KeyRate, &s.KeyRate)
	perKey("WithKeyConcurrency", request.KeyConcurrency, &s.KeyConcurrency)
	perKey("WithKeyCapacity", request.KeyCapacity, &s.KeyCapacity)
	if b := request.Batch; b != nil {
		check(fmt.Sprintf("WithBatch(%d, %v)", b.Size, b.Wait), "batch", s.BatchSize > 0,
			isCount(b.Size) && b.Wait >= 0, "needs size >= 1 and wait >= 0, and size cannot be Unbounded")
		s.BatchSize, s.BatchWait = b.Size, b.Wait
	}
	if n := request.WeightLimit; n != nil {
		check(fmt.Sprintf("WithWeightLimit(%d)", *n), "weight", s.WeightLimit > 0, *n > 0, "must be positive")
		s.WeightLimit = *n
	}
	return errors.Join(errs...)
}

func isCount(n int) bool { return n > 0 && n != pools.Unbounded }
