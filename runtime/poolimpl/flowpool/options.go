package flowpool

import (
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// With implements poolimpl.FlowLimits.
func (s *Spec) With(request hidden.FlowRequest) (poolimpl.FlowLimits, error) { return s.with(request) }

func (s *Spec) with(request hidden.FlowRequest) (*Spec, error) {
	changed := *s
	var errs []error
	for _, option := range request.FlowOptions() {
		errs = append(errs, changed.apply(option, request))
	}
	if changed.MaxWait > 0 && changed.MaxWait <= changed.BatchWait {
		errs = append(errs, fmt.Errorf("the longest wait, %v, must be above the wait of a batch, %v, or tasks would expire while it fills", changed.MaxWait, changed.BatchWait))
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
	case hidden.WeightRateOption:
		return s.WeightRate.set(option, request.WeightRate)
	case hidden.MaxWaitOption:
		return setPositive(option, &s.MaxWait, *request.MaxWait)
	case hidden.LatencyTargetOption:
		return s.setLatencyTarget(option, *request.LatencyTarget)
	case hidden.BreakerOption:
		return s.setBreakers(option, request.Breaker)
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

func (r *WeightRate) set(option hidden.FlowOption, asked *hidden.WeightRate) error {
	if r.N <= 0 {
		return option.MissingKeyError()
	}
	if asked.N <= 0 || asked.Per <= 0 || asked.Burst <= 0 || asked.Burst == pools.Unbounded {
		return fmt.Errorf("%s: n, per and burst must be positive, and only n may be Unbounded", option.Call)
	}
	*r = WeightRate{N: asked.N, Burst: asked.Burst, Per: asked.Per}
	return nil
}

func (s *Spec) setLatencyTarget(option hidden.FlowOption, asked time.Duration) error {
	if !s.Adapts() {
		return option.MissingKeyError()
	}
	if asked < 0 {
		return fmt.Errorf("%s: must not be negative", option.Call)
	}
	s.LatencyTarget = asked
	return nil
}

func (s *Spec) setBreakers(option hidden.FlowOption, asked *hidden.Breaker) error {
	if !s.hasBreaker() {
		return option.MissingKeyError()
	}
	if !isPositiveAndBounded(asked.Failures) || asked.Cooldown <= 0 {
		return fmt.Errorf("%s: failures and cooldown must be positive, and failures cannot be Unbounded", option.Call)
	}
	for _, breaker := range []*Breaker{&s.Breaker, &s.KeyBreaker} {
		if breaker.Failures > 0 {
			*breaker = Breaker(*asked)
		}
	}
	return nil
}

func (s *Spec) setPerKey(option hidden.FlowOption, limit *int, asked int) error {
	if s.Coalesce != 0 && *limit == 0 {
		return fmt.Errorf("%s: needs per_key and coalesce.by; with coalesce alone, a key has one task running and one waiting", option.Call)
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
func setPositive[N ~int | ~int64](option hidden.FlowOption, limit *N, asked N) error {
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
