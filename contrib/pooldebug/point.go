package pooldebug

import (
	"math"
	"slices"

	"github.com/poolgen/poolgen/runtime/pools"
)

// metric identifies one line of a chart.
type metric int

const (
	completedRate metric = iota
	failedRate
	rejectedRate
	droppedRate
	queuedTasks
	blockedSubmitters
	liveWorkers
	busyWorkers
	workerLimit
	medianWait
	p99Wait
	medianRun
	p99Run
	metricCount
)

// point is what the charts show for one second. It is far smaller than a sample, since a pool has 900.
type point struct {
	unixMilli int64
	values    [metricCount]float32 // NaN where there is nothing to show
}

var noValue = float32(math.NaN())

// newPoint describes the latest sample of w. The rates cover its last second, and the quantiles all of it.
func newPoint(w window) point {
	now := w.latest()
	second := w.last(1)
	p := point{unixMilli: now.at.UnixMilli()}
	p.values = [metricCount]float32{
		completedRate:     float32(second.perSecond(completed)),
		failedRate:        float32(second.perSecond(failed)),
		rejectedRate:      float32(second.perSecond(rejected)),
		droppedRate:       float32(second.perSecond(dropped)),
		queuedTasks:       float32(now.Queued),
		blockedSubmitters: float32(now.Blocked),
		liveWorkers:       float32(now.Workers),
		busyWorkers:       float32(now.busy),
		workerLimit:       float32(now.Limit),
	}
	if now.Limit == pools.Unbounded {
		p.values[workerLimit] = noValue
	}
	timings := w.timings()
	p.values[medianWait] = quantileSeconds(timings.Wait, 0.5)
	p.values[p99Wait] = quantileSeconds(timings.Wait, 0.99)
	p.values[medianRun] = quantileSeconds(timings.Run, 0.5)
	p.values[p99Run] = quantileSeconds(timings.Run, 0.99)
	return p
}

func quantileSeconds(h pools.Histogram, q float64) float32 {
	if h.Count == 0 {
		return noValue
	}
	return float32(h.Quantile(q).Seconds())
}

// timings returns those of the tasks that completed during w. They are empty if the pool has none.
func (w window) timings() pools.Timings {
	before, after := w[0].Timings, w.latest().Timings
	if before == nil || after == nil {
		return pools.Timings{}
	}
	return pools.Timings{Wait: subtract(after.Wait, before.Wait), Run: subtract(after.Run, before.Run)}
}

func subtract(after, before pools.Histogram) pools.Histogram {
	buckets := slices.Clone(after.Buckets)
	for i := range min(len(buckets), len(before.Buckets)) {
		buckets[i].Count -= before.Buckets[i].Count
	}
	return pools.Histogram{Count: after.Count - before.Count, Sum: after.Sum - before.Sum, Buckets: buckets}
}
