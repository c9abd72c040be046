package poolprom

import (
	"math"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/poolgen/poolgen/runtime/pools"
)

// number is a gauge or a counter that has one value for each pool.
type number struct {
	name, help string
	kind       prometheus.ValueType
	value      func(pools.Stats) float64
}

// gauge describes a metric that goes up and down. An unbounded limit is reported as +Inf.
func gauge(name, help string, field func(pools.Stats) int) number {
	return number{name, help, prometheus.GaugeValue, func(s pools.Stats) float64 {
		if field(s) == pools.Unbounded {
			return math.Inf(1)
		}
		return float64(field(s))
	}}
}

func counter(name, help string, field func(pools.Stats) uint64) number {
	return number{name, help, prometheus.CounterValue, func(s pools.Stats) float64 { return float64(field(s)) }}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

var numbers = [...]number{
	gauge("workers_core", "Workers that the pool keeps.", func(s pools.Stats) int { return s.Core }),
	gauge("workers_max", "Workers that the pool may have.", func(s pools.Stats) int { return s.Max }),
	gauge("workers_limit", "Runs that may be under way now. It is workers_max unless the pool adapts.", func(s pools.Stats) int { return s.Limit }),
	gauge("queue_capacity", "Tasks that may wait.", func(s pools.Stats) int { return s.QueueCapacity }),
	gauge("workers", "Workers that are alive.", func(s pools.Stats) int { return s.Workers }),
	gauge("workers_largest", "The most workers that were ever alive.", func(s pools.Stats) int { return s.LargestWorkers }),
	gauge("tasks_active", "Tasks that have a worker.", func(s pools.Stats) int { return s.Active }),
	gauge("tasks_queued", "Tasks that wait in the queue.", func(s pools.Stats) int { return s.Queued }),
	gauge("tasks_delayed", "Queued tasks that are not yet due.", func(s pools.Stats) int { return s.Delayed }),
	gauge("submitters_blocked", "Submitters that wait for room.", func(s pools.Stats) int { return s.Blocked }),
	counter("tasks_accepted_total", "Tasks that were admitted.", func(s pools.Stats) uint64 { return s.Accepted }),
	counter("tasks_completed_total", "Tasks that have run, with or without success.", func(s pools.Stats) uint64 { return s.Completed }),
	counter("tasks_failed_total", "Completed tasks that erred or panicked.", func(s pools.Stats) uint64 { return s.Failed }),
	counter("tasks_dropped_total", "Tasks that were admitted but never completed.", func(s pools.Stats) uint64 { return s.Dropped }),
	counter("tasks_rejected_total", "Tasks that were not admitted.", func(s pools.Stats) uint64 { return s.Rejected }),
	counter("caller_runs_total", "Tasks that their submitters ran.", func(s pools.Stats) uint64 { return s.CallerRuns }),
	counter("steals_total", "Forks taken from another worker.", func(s pools.Stats) uint64 { return s.Steals }),
	counter("slots_missed_total", "Slots that periodic tasks have skipped.", func(s pools.Stats) uint64 { return s.Missed }),

	gauge("paused", "1 while the pool is paused, and otherwise 0.", func(s pools.Stats) int { return oneIf(s.Paused) }),
	gauge("tasks_backing_off", "Queued tasks that wait to be retried.", func(s pools.Stats) int { return s.BackingOff }),
	gauge("breakers_open", "Breakers that are open or probing: the pool's, and those of keys.", func(s pools.Stats) int { return s.Broken }),
	{"tasks_weight", "The weight of the queued and active tasks.", prometheus.GaugeValue, func(s pools.Stats) float64 { return float64(s.Weight) }},
	counter("tasks_retried_total", "Failed runs that were not their task's last.", func(s pools.Stats) uint64 { return s.Retried }),
	counter("tasks_coalesced_total", "Dropped tasks that merged into another.", func(s pools.Stats) uint64 { return s.Coalesced }),
	counter("tasks_expired_total", "Dropped tasks that waited too long.", func(s pools.Stats) uint64 { return s.Expired }),
	counter("batches_total", "Calls of the batch handler.", func(s pools.Stats) uint64 { return s.Batches }),
}

// collector reports one pool. It never changes, so scrapes may overlap.
type collector struct {
	pool      Pool
	numbers   [len(numbers)]*prometheus.Desc // in the order of the table above
	state     *prometheus.Desc
	wait, run *prometheus.Desc // histograms, which only a pool with timings has
}

func newCollector(pool Pool) *collector {
	// As a constant label, the name is part of what a registry holds unique.
	labels := prometheus.Labels{"pool": pool.Name()}
	describe := func(name, help string, variable ...string) *prometheus.Desc {
		return prometheus.NewDesc("poolgen_"+name, help, variable, labels)
	}
	c := &collector{
		pool:  pool,
		state: describe("state", "1 for the state that the pool is in, and 0 for the others.", "state"),
		wait:  describe("task_wait_seconds", "How long completed tasks waited in the queue."),
		run:   describe("task_run_seconds", "How long completed tasks ran."),
	}
	for i, n := range numbers {
		c.numbers[i] = describe(n.name, n.help)
	}
	return c
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range append(c.numbers[:], c.state, c.wait, c.run) {
		out <- desc
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	stats := c.pool.Stats()
	for i, n := range numbers {
		out <- prometheus.MustNewConstMetric(c.numbers[i], n.kind, n.value(stats))
	}
	for state := pools.Running; state <= pools.Terminated; state++ {
		isCurrent := float64(oneIf(state == stats.State))
		out <- prometheus.MustNewConstMetric(c.state, prometheus.GaugeValue, isCurrent, strings.ToLower(state.String()))
	}
	if stats.Timings != nil {
		out <- histogram(c.wait, stats.Timings.Wait)
		out <- histogram(c.run, stats.Timings.Run)
	}
}

// histogram converts h, whose buckets count separately, into Prometheus's cumulative form.
func histogram(desc *prometheus.Desc, h pools.Histogram) prometheus.Metric {
	cumulative := make(map[float64]uint64, len(h.Buckets))
	var count uint64
	for _, b := range h.Buckets {
		count += b.Count
		// Unlike Seconds, one division gives the float that prints as the exact bound.
		cumulative[float64(b.Max)/1e9] = count
	}
	return prometheus.MustNewConstHistogram(desc, h.Count, h.Sum, cumulative)
}
