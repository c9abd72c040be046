//go:build withpools

package main

import (
	"context"

	"github.com/poolgen/poolgen/runtime/pools"
)

var background = context.Background()

func sized(workers, slots int) []pools.Option {
	return []pools.Option{pools.WithWorkers(workers, workers), pools.WithQueueCapacity(slots)}
}

func startArray(workers, slots int) (pool, error) {
	p, err := newArrayPool(sized(workers, slots)...)
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			if err := p.Execute(background, task{id, s.load}); err != nil {
				return err
			}
		}
		return nil
	}, p.Close}, err
}

type executor interface {
	Execute(context.Context, task) error
	Close() error
}

// starting serves the pools that are compared only with each other, and so can all
// afford a call through an interface.
func starting[P executor](ctx context.Context, newPool func(...pools.Option) (P, error)) starter {
	return func(workers, slots int) (pool, error) {
		p, err := newPool(sized(workers, slots)...)
		return pool{func(s span) error {
			for id := s.first; id < s.end; id++ {
				if err := p.Execute(ctx, task{id, s.load}); err != nil {
					return err
				}
			}
			return nil
		}, p.Close}, err
	}
}

// newQueuelessPool leaves out the capacity that sized sets.
func newQueuelessPool(opts ...pools.Option) (*synchronousPool, error) {
	return newSynchronousPool(opts[0])
}
