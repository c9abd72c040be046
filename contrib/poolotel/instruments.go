package poolotel

import (
	"go.opentelemetry.io/otel/metric"

	"github.com/poolgen/poolgen/runtime/pools"
)

// number is an instrument with one value for each pool.
type number struct {
	name, unit, description string
	kind                    kind
	value                   func(pools.Stats) int64
}

// kind decides which type of instrument reports a number.
type kind int

const (
	level   kind = iota // goes up and down, and adds up across pools
	limit               // a level that has no value while it is unbounded
	peak                // does not add up
	counter             // only grows
)

var numbers = [...]number{
	{"poolgen.pool.paused", "1", "1 while the pool is paused, and otherwise 0.", level, func(s pools.Stats) int64 { return oneIf(s.Paused) }},
	{"poolgen.worker.count", "{worker}", "Workers that are alive.", level, func(s pools.Stats) int64 { return int64(s.Workers) }},
	{"poolgen.worker.core", "{worker}", "Workers that the pool keeps.", level, func(s pools.Stats) int64 { return int64(s.Core) }},
	{"poolgen.worker.limit", "{worker}", "Workers that the pool may have.", limit, func(s pools.Stats) int64 { return int64(s.Max) }},
	{"poolgen.worker.current_limit", "{worker}", "Runs that may be under way now. It is poolgen.worker.limit unless the pool adapts.", limit, func(s pools.Stats) int64 { return int64(s.Limit) }},
	{"poolgen.worker.peak", "{worker}", "The most workers that were ever alive.", peak, func(s pools.Stats) int64 { return int64(s.LargestWorkers) }},
	{"poolgen.queue.limit", "{task}", "Tasks that may wait.", limit, func(s pools.Stats) int64 { return int64(s.QueueCapacity) }},
	{"poolgen.submitter.blocked", "{submitter}", "Submitters that wait for room.", level, func(s pools.Stats) int64 { return int64(s.Blocked) }},
	{"poolgen.breaker.open", "{breaker}", "Breakers that are open or probing: the pool's, and those of keys.", level, func(s pools.Stats) int64 { return int64(s.Broken) }},
	{"poolgen.task.active", "{task}", "Tasks that have a worker.", level, func(s pools.Stats) int64 { return int64(s.Active) }},
	{"poolgen.task.queued", "{task}", "Tasks that wait in the queue.", level, func(s pools.Stats) int64 { return int64(s.Queued) }},
	{"poolgen.task.delayed", "{task}", "Queued tasks that are not yet due.", level, func(s pools.Stats) int64 { return int64(s.Delayed) }},
	{"poolgen.task.backing_off", "{task}", "Queued tasks that wait to be retried.", level, func(s pools.Stats) int64 { return int64(s.BackingOff) }},
	{"poolgen.task.weight", "{weight}", "The weight of the queued and active tasks.", level, func(s pools.Stats) int64 { return s.Weight }},
	{"poolgen.task.accepted", "{task}", "Tasks that were admitted.", counter, func(s pools.Stats) int64 { return int64(s.Accepted) }},
	{"poolgen.task.completed", "{task}", "Tasks that have run, with or without success.", counter, func(s pools.Stats) int64 { return int64(s.Completed) }},
	{"poolgen.task.failed", "{task}", "Completed tasks that erred or panicked.", counter, func(s pools.Stats) int64 { return int64(s.Failed) }},
	{"poolgen.task.dropped", "{task}", "Tasks that were admitted but never completed.", counter, func(s pools.Stats) int64 { return int64(s.Dropped) }},
	{"poolgen.task.coalesced", "{task}", "Dropped tasks that merged into another.", counter, func(s pools.Stats) int64 { return int64(s.Coalesced) }},
	{"poolgen.task.expired", "{task}", "Dropped tasks that waited too long.", counter, func(s pools.Stats) int64 { return int64(s.Expired) }},
	{"poolgen.task.rejected", "{task}", "Tasks that were not admitted.", counter, func(s pools.Stats) int64 { return int64(s.Rejected) }},
	{"poolgen.task.retries", "{retry}", "Failed runs that were not their task's last.", counter, func(s pools.Stats) int64 { return int64(s.Retried) }},
	{"poolgen.task.missed", "{slot}", "Slots that periodic tasks have skipped.", counter, func(s pools.Stats) int64 { return int64(s.Missed) }},
	{"poolgen.task.caller_runs", "{task}", "Tasks that their submitters ran.", counter, func(s pools.Stats) int64 { return int64(s.CallerRuns) }},
	{"poolgen.worker.steals", "{fork}", "Forks taken from another worker.", counter, func(s pools.Stats) int64 { return int64(s.Steals) }},
	{"poolgen.worker.batches", "{batch}", "Calls of the batch handler.", counter, func(s pools.Stats) int64 { return int64(s.Batches) }},
}

func (n number) instrument(meter metric.Meter) (metric.Int64Observable, error) {
	unit, description := metric.WithUnit(n.unit), metric.WithDescription(n.description)
	switch n.kind {
	case counter:
		return meter.Int64ObservableCounter(n.name, unit, description)
	case peak:
		return meter.Int64ObservableGauge(n.name, unit, description)
	default:
		return meter.Int64ObservableUpDownCounter(n.name, unit, description)
	}
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
