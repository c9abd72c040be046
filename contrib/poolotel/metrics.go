package poolotel

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/metric"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Pool is any generated pool.
type Pool interface {
	Name() string
	Stats() pools.Stats
}

// Register reports the statistics of pool to provider, until the result's Unregister is called.
// A collection takes one snapshot of the pool, and reports all of it under the attribute
// poolgen.pool.name. Pools of the same name cannot be told apart: rename one with pools.WithName.
func Register(provider metric.MeterProvider, pool Pool) (metric.Registration, error) {
	meter := provider.Meter(scope)
	o, err := newObserver(meter, pool)
	if err != nil {
		return nil, fmt.Errorf("poolotel: pool %q: %w", pool.Name(), err)
	}
	registration, err := meter.RegisterCallback(o.observe, o.instruments()...)
	if err != nil {
		if registration != nil {
			// The SDK keeps the callback for those instruments that it could take.
			err = errors.Join(err, registration.Unregister())
		}
		return nil, fmt.Errorf("poolotel: pool %q: %w", pool.Name(), err)
	}
	return registration, nil
}

type observer struct {
	pool      Pool
	numbers   [len(numbers)]metric.Int64Observable
	status    metric.Int64Observable
	wait, run metric.Float64Observable // sums, since no observable instrument is a histogram
}

func newObserver(meter metric.Meter, pool Pool) (o *observer, err error) {
	o = &observer{pool: pool}
	for i, n := range numbers {
		if o.numbers[i], err = n.instrument(meter); err != nil {
			return nil, err
		}
	}
	var statusErr, waitErr, runErr error
	o.status, statusErr = meter.Int64ObservableUpDownCounter("poolgen.pool.status", metric.WithUnit("1"),
		metric.WithDescription("1 for the state that the pool is in, and 0 for the others."))
	o.wait, waitErr = meter.Float64ObservableCounter("poolgen.task.wait.time", metric.WithUnit("s"),
		metric.WithDescription("How long completed tasks waited in the queue, in all."))
	o.run, runErr = meter.Float64ObservableCounter("poolgen.task.run.time", metric.WithUnit("s"),
		metric.WithDescription("How long completed tasks ran, in all."))
	return o, errors.Join(statusErr, waitErr, runErr)
}

func (o *observer) instruments() []metric.Observable {
	all := []metric.Observable{o.status, o.wait, o.run}
	for _, instrument := range o.numbers {
		all = append(all, instrument)
	}
	return all
}

func (o *observer) observe(_ context.Context, out metric.Observer) error {
	stats, name := o.pool.Stats(), poolNameKey.String(o.pool.Name())
	named := metric.WithAttributes(name)
	for i, n := range numbers {
		if value := n.value(stats); n.kind != limit || value != pools.Unbounded {
			out.ObserveInt64(o.numbers[i], value, named)
		}
	}
	for state := pools.Running; state <= pools.Terminated; state++ {
		out.ObserveInt64(o.status, oneIf(state == stats.State), metric.WithAttributes(name, stateKey.String(strings.ToLower(state.String()))))
	}
	if stats.Timings != nil {
		out.ObserveFloat64(o.wait, stats.Timings.Wait.Sum, named)
		out.ObserveFloat64(o.run, stats.Timings.Run.Sum, named)
	}
	return nil
}
