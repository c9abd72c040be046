package flowpool

import (
	"errors"
	"fmt"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

var errNotForOneKey = errors.New("ConfigureKey takes only WithKeyConcurrency, WithKeyCapacity and WithKeyRate")

// ConfigureKey gives one key the limits in opts, in place of its earlier ones: all of them or, if it
// returns an error, none.
func (f *Dispatcher[T, K, R]) ConfigureKey(key K, opts []pools.Option) error {
	limits, err := f.spec.keyLimits(poolimpl.Collect(opts))
	if err != nil {
		return fmt.Errorf("pool %s: %w", f.base.Name(), err)
	}
	f.change(func() { f.queue.SetKeyLimits(key, limits) })
	return nil
}

// keyLimits returns the limits that request asks for one key, with zero for those that it leaves out.
func (s *Spec) keyLimits(request hidden.Request) (limits flowqueue.KeyLimits, err error) {
	forKey := hidden.FlowRequest{KeyConcurrency: request.KeyConcurrency, KeyCapacity: request.KeyCapacity, KeyRate: request.KeyRate}
	if request != (hidden.Request{FlowRequest: forKey}) {
		return limits, errNotForOneKey
	}
	changed, err := s.with(forKey)
	if forKey.KeyConcurrency != nil {
		limits.Concurrency = changed.KeyConcurrency
	}
	if forKey.KeyCapacity != nil {
		limits.Capacity = changed.KeyCapacity
	}
	if forKey.KeyRate != nil {
		limits.Rate = changed.KeyRate.forQueue()
	}
	return limits, err
}
