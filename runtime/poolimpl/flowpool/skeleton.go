package flowpool

import "github.com/poolgen/poolgen/runtime/pools"

// MergeBy makes tasks merge if by gives them the same value, and they have the same key. It comes
// before Init. Without it, tasks merge by their key alone.
func MergeBy[T, K, R any, M comparable](f *Dispatcher[T, K, R], by func(T) M) {}

// ConfigureKey gives one key limits of its own.
func (f *Dispatcher[T, K, R]) ConfigureKey(key K, opts []pools.Option) error { return nil }
