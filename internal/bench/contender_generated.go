package main

import (
	"context"

	"github.com/poolgen/poolgen/runtime/pools"
)

type tinyGenerated struct{ pool *tinyPool }

func startTinyGenerated(workers int) (pool, error) {
	p, err := newTinyPool(pools.WithWorkers(workers, workers))
	if err != nil {
		return nil, err
	}
	p.Prestart()
	return tinyGenerated{p}, nil
}

func (g tinyGenerated) produce(s span) error {
	ctx := context.Background()
	for id := s.first; id < s.end; id++ {
		if err := g.pool.Execute(ctx, task{id, s.tally}); err != nil {
			return err
		}
	}
	return nil
}

func (g tinyGenerated) finish() error { return g.pool.Close() }
