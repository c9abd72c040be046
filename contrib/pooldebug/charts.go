package pooldebug

import (
	"math"
	"strconv"
)

type chart struct {
	ID     string   `json:"id"`
	Title  string   `json:"title"`
	Unit   string   `json:"unit"`
	Series []series `json:"series"`
}

type series struct {
	Name   string `json:"name"`
	Values values `json:"values"`
}

func newCharts(points []point, hasTimings bool) []chart {
	line := func(name string, m metric) series { return series{name, valuesOf(points, m)} }
	charts := []chart{
		{"throughput", "Tasks a second", "per second", []series{
			line("completed", completedRate), line("failed", failedRate), line("rejected", rejectedRate), line("dropped", droppedRate),
		}},
		{"queue", "Queue", "tasks", []series{line("queued", queuedTasks), line("blocked", blockedSubmitters)}},
		{"workers", "Workers", "workers", []series{line("workers", liveWorkers), line("busy", busyWorkers), line("limit", workerLimit)}},
	}
	if !hasTimings {
		return charts
	}
	return append(charts,
		chart{"waiting", "Time waiting", "seconds", []series{line("median", medianWait), line("p99", p99Wait)}},
		chart{"running", "Time running", "seconds", []series{line("median", medianRun), line("p99", p99Run)}},
	)
}

// values are those of one metric, the oldest first. A NaN is null in JSON.
type values []float32

func valuesOf(points []point, m metric) values {
	v := make(values, len(points))
	for i, p := range points {
		v[i] = p.values[m]
	}
	return v
}

func (v values) MarshalJSON() ([]byte, error) {
	out := []byte{'['}
	for i, value := range v {
		if i > 0 {
			out = append(out, ',')
		}
		if math.IsNaN(float64(value)) {
			out = append(out, "null"...)
		} else {
			out = strconv.AppendFloat(out, float64(value), 'f', -1, 32)
		}
	}
	return append(out, ']'), nil
}
