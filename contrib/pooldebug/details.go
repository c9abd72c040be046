package pooldebug

import (
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// details is the report on one pool.
type details struct {
	summary
	Time   time.Time  `json:"time"`
	Facts  []fact     `json:"facts"`
	Charts []chart    `json:"charts"`
	Times  []int64    `json:"times"` // in Unix milliseconds, one for each value of every series
	Tasks  *taskLists `json:"tasks,omitempty"`
}

type fact struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

func newDetails(m *monitor) details {
	w, points := m.history(chartSeconds)
	d := details{
		summary: newSummary(m, w, points),
		Time:    time.Now(),
		Facts:   append(countFacts(w.latest()), timingFacts(w.last(recentSeconds).timings())...),
		Charts:  newCharts(points, w.latest().Timings != nil),
		Times:   make([]int64, len(points)),
	}
	for i, p := range points {
		d.Times[i] = p.unixMilli
	}
	if m.inspector != nil {
		d.Tasks = listTasks(m.inspector)
	}
	return d
}

// countFacts leaves out the counts of optional features while they are zero, as they always are in a pool without them.
func countFacts(s sample) []fact {
	facts := []fact{
		{"Accepted", formatCount(s.Accepted)},
		{"Completed", formatCount(s.Completed)},
		{"Failed", formatCount(s.Failed)},
		{"Rejected", formatCount(s.Rejected)},
		{"Dropped", formatCount(s.Dropped)},
	}
	optional := []fact{
		{"Dropped by merging", formatCount(s.Coalesced)},
		{"Dropped by expiry", formatCount(s.Expired)},
		{"Retried", formatCount(s.Retried)},
		{"Run by callers", formatCount(s.CallerRuns)},
		{"Batches", formatCount(s.Batches)},
		{"Steals", formatCount(s.Steals)},
		{"Missed slots", formatCount(s.Missed)},
		{"Not yet due", formatCount(s.Delayed)},
		{"Backing off", formatCount(s.BackingOff)},
		{"Blocked submitters", formatCount(s.Blocked)},
		{"Open breakers", formatCount(s.Broken)},
		{"Weight", formatCount(s.Weight)},
	}
	for _, f := range optional {
		if f.Value != "0" {
			facts = append(facts, f)
		}
	}
	if s.Batches > 0 {
		facts = append(facts, fact{"Tasks in running batches", formatCount(s.Active)})
	}
	if s.Core != s.Max {
		facts = append(facts, fact{"Core workers", formatCount(s.Core)}, fact{"Max workers", formatLimit(s.Max)})
	}
	return append(facts, fact{"Peak workers", formatCount(s.LargestWorkers)})
}

func timingFacts(recent pools.Timings) []fact {
	if recent.Run.Count == 0 {
		return nil
	}
	return []fact{
		{"Recent wait, median", formatDuration(recent.Wait.Quantile(0.5))},
		{"Recent wait, p99", formatDuration(recent.Wait.Quantile(0.99))},
		{"Recent run, median", formatDuration(recent.Run.Quantile(0.5))},
		{"Recent run, p99", formatDuration(recent.Run.Quantile(0.99))},
	}
}
