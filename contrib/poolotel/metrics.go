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
// poolgen.pool.name. Every instrument is observable.
//
// It is an error if provider already has a pool of the same name, or if the name is not UTF-8.
// Unregister frees the name.
func Register(provider metric.MeterProvider, pool Pool) (metric.Registration, error) {
	name := pool.Name()
	if isInvalidText(name) {
		// An exporter that met the name would fail for every metric of the process.
		return nil, fmt.Errorf("poolotel: the pool name %q is not valid UTF-8; rename it with pools.WithName", name)
	}
	reserved, ok := reserve(provider, name)
	if !ok {
		return nil, fmt.Errorf("poolotel: a pool named %q is already registered; rename one with pools.WithName", name)
	}
	callback, err := registerCallback(provider.Meter(scope), pool, reserved)
	if err != nil {
		reserved.release()
		return nil, fmt.Errorf("poolotel: pool %q: %w", name, err)
	}
	return &registration{Registration: callback, reserved: reserved}, nil
}

func registerCallback(meter metric.Meter, pool Pool, reserved *reservation) (metric.Registration, error) {
	o, err := newObserver(meter, pool, reserved)
	if err != nil {
		return nil, err
	}
	callback, err := meter.RegisterCallback(o.observe, o.instruments()...)
	if err != nil && callback != nil {
		// The SDK keeps the callback for those instruments that it could take.
		return nil, errors.Join(err, callback.Unregister())
	}
	return callback, err
}

// registration wraps the registration of a pool's callback, so that ending it also frees the pool's name.
type registration struct {
	metric.Registration
	reserved *reservation
}

func (r *registration) Unregister() error {
	err := r.Registration.Unregister()
	if err != nil {
		return err // the pool may still be reported, so its name stays in use
	}
	r.reserved.release()
	return nil
}

// observer holds the instruments of one pool, and gives them their values at each collection.
type observer struct {
	pool      Pool
	reserved  *reservation // holding it keeps the pool's name in use for as long as the provider has the callback
	numbers   [len(numbers)]metric.Int64Observable
	status    metric.Int64Observable
	wait, run metric.Float64Observable // sums, since no observable instrument is a histogram
}

func newObserver(meter metric.Meter, pool Pool, reserved *reservation) (o *observer, err error) {
	o = &observer{pool: pool, reserved: reserved}
	for i, n := range numbers {
		o.numbers[i], err = n.instrument(meter)
		if err != nil {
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
	stats := o.pool.Stats()
	name := poolNameKey.String(o.reserved.name)
	named := metric.WithAttributes(name)
	for i, n := range numbers {
		value := n.value(stats)
		if n.kind == limit && value == pools.Unbounded {
			continue
		}
		out.ObserveInt64(o.numbers[i], value, named)
	}
	for state := pools.Running; state <= pools.Terminated; state++ {
		stateName := stateKey.String(strings.ToLower(state.String()))
		out.ObserveInt64(o.status, oneIf(state == stats.State), metric.WithAttributes(name, stateName))
	}
	if stats.Timings != nil {
		out.ObserveFloat64(o.wait, stats.Timings.Wait.Sum, named)
		out.ObserveFloat64(o.run, stats.Timings.Run.Sum, named)
	}
	return nil
}
