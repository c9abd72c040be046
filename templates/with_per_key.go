//poolgen:if PerKey

package templates

import "github.com/poolgen/poolgen/runtime/pools"

// PerKey holds if the spec has per_key.
func (o Options) PerKey() bool { return o.Spec.Flow.PerKey.Concurrency > 0 }

// ConfigureKey gives one key its own pools.WithKeyConcurrency, pools.WithKeyCapacity or
// pools.WithKeyRate, in place of its earlier ones. It refuses any other option, and any that
// Configure would, and then applies none. The key keeps them until a call with no options.
func (p *XPool) ConfigureKey(key xPoolKey, opts ...pools.Option) error {
	return p.flow.ConfigureKey(key, opts)
}
