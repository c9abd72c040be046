package poolprom

import (
	"errors"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Pool is any generated pool.
type Pool interface {
	Name() string
	Stats() pools.Stats
}

// Register adds a collector for pool to r, and returns it for r.Unregister. A scrape
// takes one snapshot of the pool, and reports all of it under the label pool.
//
// It is an error if r already has a pool of the same name, or if the name is not UTF-8.
func Register(r prometheus.Registerer, pool Pool) (prometheus.Collector, error) {
	c := newCollector(pool)
	err := r.Register(c)
	if _, taken := errors.AsType[prometheus.AlreadyRegisteredError](err); taken {
		// The error is not wrapped, since callers take it to mean that the metrics are being reported.
		return nil, fmt.Errorf("poolprom: a pool named %q is already registered; rename one with pools.WithName", pool.Name())
	}
	if err != nil {
		return nil, fmt.Errorf("poolprom: pool %q: %w", pool.Name(), err)
	}
	return c, nil
}
