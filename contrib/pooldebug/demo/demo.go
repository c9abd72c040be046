package main

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/poolgen/poolgen/contrib/pooldebug"
	"github.com/poolgen/poolgen/runtime/pools"
)

// A pool is what the demo needs of both generated types.
type pool interface {
	pooldebug.Pool
	Call(context.Context, task) error
	TryExecute(context.Context, task) error
	ShutdownNow() []task
	AwaitTermination(context.Context) error
}

// A demo is a page, the pools that it shows, and the goroutines that load them.
type demo struct {
	page  *pooldebug.Page
	pools []pool

	ctx      context.Context // ends the load
	stopLoad context.CancelFunc
	load     sync.WaitGroup
}

// startDemo starts every scenario, and extra pools that stay idle.
func startDemo(extra uint) (*demo, error) {
	d := &demo{page: pooldebug.New()}
	d.ctx, d.stopLoad = context.WithCancel(context.Background())
	if err := d.startPools(extra); err != nil {
		d.stop()
		return nil, err
	}
	return d, nil
}

func (d *demo) startPools(extra uint) error {
	for _, s := range scenarios {
		if err := s.start(d, s.name); err != nil {
			return fmt.Errorf("starting %s: %w", s.name, err)
		}
	}
	for i := range extra {
		if err := idle(d, fmt.Sprintf("idle-%03d", i+1)); err != nil {
			return err
		}
	}
	return nil
}

// stop returns once the load, the page and the pools have no goroutine left.
func (d *demo) stop() {
	d.stopLoad()
	d.load.Wait()
	d.page.Close()
	for _, p := range d.pools {
		p.ShutdownNow()
		_ = p.AwaitTermination(context.Background()) // fails only if its ctx ends
	}
}

// addPool makes a pool with one of the generated constructors, and shows it on the page.
func addPool[P pool](d *demo, newPool func(handler, ...pools.Option) (P, error), name string, h handler, options ...pools.Option) (P, error) {
	// Some pools fail many times a second, which would flood the terminal.
	silent := pools.WithLogger(slog.New(slog.DiscardHandler))
	p, err := newPool(h, append(options, pools.WithName(name), silent)...)
	if err != nil {
		return p, err
	}
	d.pools = append(d.pools, p)
	d.page.Add(p)
	return p, nil
}
