package poolimpl

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/pools"
)

// New applies a constructor's options to the defaults.
func (s *Spec) New(opts []pools.Option) (Limits, *Reporter, error) {
	limits := Limits{Core: s.Core, Max: s.Max, Capacity: s.Capacity, KeepAlive: s.KeepAlive, Flow: s.Flow}
	if limits.Max == Auto {
		limits.Max = max(runtime.GOMAXPROCS(0), limits.Core)
	}
	if limits.Core == Auto {
		limits.Core = min(runtime.GOMAXPROCS(0), limits.Max)
	}
	request := Collect(opts)
	name := s.Name
	if request.Name != nil {
		name = *request.Name
	}
	if err := s.apply(&limits, request); err != nil {
		return Limits{}, nil, fmt.Errorf("pool %s: %w", name, err)
	}
	return limits, newReporter(name, request.Logger), nil
}

// Configure applies options to the limits of the live pool called name: all of
// them or, if it returns an error, none.
func (s *Spec) Configure(limits *Limits, name string, opts []pools.Option) error {
	request := Collect(opts)
	changed := *limits
	errs := []error{s.apply(&changed, request)}
	if s.FixedSize && (changed.Core != limits.Core || changed.Max != limits.Max) {
		errs = append(errs, fmt.Errorf("WithWorkers(%d, %d): a fork/join pool's size is fixed when it is made", changed.Core, changed.Max))
	}
	if request.Name != nil {
		errs = append(errs, errors.New("WithName: only the constructor takes it"))
	}
	if request.HasLogger {
		errs = append(errs, errors.New("WithLogger: only the constructor takes it"))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("pool %s: %w", name, err)
	}
	*limits = changed
	return nil
}

// Collect returns what the options ask for. Of two that set the same thing, the later wins.
func Collect(opts []pools.Option) (request hidden.Request) {
	for _, opt := range opts {
		if opt != nil {
			opt(&request)
		}
	}
	return request
}

// apply copies request into limits, which are of no use after an error.
func (s *Spec) apply(limits *Limits, request hidden.Request) error {
	var errs []error
	if w := request.Workers; w != nil {
		limits.Core, limits.Max = w.Core, w.Max
		errs = append(errs, s.checkWorkers(w.Core, w.Max))
		if s.adapts() {
			limits.Core = 0 // The limit decides how many workers there are.
		}
	}
	if n := request.QueueCapacity; n != nil {
		limits.Capacity = *n
		errs = append(errs, s.checkCapacity(*n))
	}
	if d := request.KeepAlive; d != nil {
		limits.KeepAlive = *d
		if *d < 0 {
			errs = append(errs, fmt.Errorf("WithKeepAlive(%v): must not be negative", *d))
		}
	}
	errs = append(errs, applyFlow(limits, request.FlowRequest))
	return errors.Join(errs...)
}

// applyFlow is apply for the options of flow pools, which any other pool refuses.
func applyFlow(limits *Limits, request hidden.FlowRequest) (err error) {
	if limits.Flow != nil {
		limits.Flow, err = limits.Flow.With(request)
		return err
	}
	var errs []error
	for _, option := range request.FlowOptions() {
		errs = append(errs, option.MissingKeyError())
	}
	return errors.Join(errs...)
}

func (s *Spec) checkWorkers(core, most int) error {
	var reason string
	switch {
	case core < 0 || core > most || most < 1:
		reason = "needs 0 <= core <= max and max >= 1"
	case s.adapts() && (most == pools.Unbounded || (core != 0 && core != most)):
		reason = "this pool adapts its size, so max must be a number, and core 0 or max"
	case s.OneSize && core != most:
		reason = "this pool has one size, so core must equal max"
	default:
		return nil
	}
	return fmt.Errorf("WithWorkers(%d, %d): %s", core, most, reason)
}

func (s *Spec) checkCapacity(n int) error {
	var reason string
	switch {
	case s.Capacity == 0:
		reason = "a synchronous queue has no capacity"
	case n < 1:
		reason = "must be positive"
	case s.Array && n > maxArrayCapacity:
		reason = "an array queue is allocated up front and holds at most 2^24 tasks; use a linked queue for more"
	default:
		return nil
	}
	return fmt.Errorf("WithQueueCapacity(%d): %s", n, reason)
}
