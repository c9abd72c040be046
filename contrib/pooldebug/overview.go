package pooldebug

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// overview is the report on all pools. In this and the other reports no slice is nil, so that no JSON array is null.
type overview struct {
	Time  time.Time `json:"time"`
	Pools []summary `json:"pools"`
}

type summary struct {
	ID                 string      `json:"id"`
	Name               string      `json:"name"`
	State              string      `json:"state"`
	Paused             bool        `json:"paused"`
	Busy               int         `json:"busy"`
	Limit              limit       `json:"limit"`
	Queued             int         `json:"queued"`
	Capacity           limit       `json:"capacity"`
	CompletedPerSecond float64     `json:"completedPerSecond"`
	FailedPerSecond    float64     `json:"failedPerSecond"`
	Recent             values      `json:"recent"` // completed a second, for the small chart
	Diagnoses          []diagnosis `json:"diagnoses"`
}

// limit is a count that may be pools.Unbounded, which is null in JSON.
type limit int

func (l limit) MarshalJSON() ([]byte, error) {
	if l == pools.Unbounded {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, int64(l), 10), nil
}

func (l limit) String() string { return formatLimit(int(l)) }

func newOverview(monitors []*monitor, filter string) overview {
	filter = strings.ToLower(filter)
	summaries := make([]summary, 0, len(monitors))
	for _, m := range monitors {
		if strings.Contains(strings.ToLower(m.name), filter) {
			w, points := m.history(smallChartSeconds)
			summaries = append(summaries, newSummary(m, w, points))
		}
	}
	slices.SortFunc(summaries, troubleFirst)
	return overview{Time: time.Now(), Pools: summaries}
}

func troubleFirst(a, b summary) int {
	return cmp.Or(
		cmp.Compare(min(len(b.Diagnoses), 1), min(len(a.Diagnoses), 1)),
		cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)),
		cmp.Compare(a.ID, b.ID),
	)
}

func newSummary(m *monitor, w window, points []point) summary {
	now := w.latest()
	recent := w.last(recentSeconds)
	return summary{
		ID:                 m.id,
		Name:               m.name,
		State:              now.State.String(),
		Paused:             now.Paused,
		Busy:               now.busy,
		Limit:              limit(now.Limit),
		Queued:             now.Queued,
		Capacity:           limit(now.QueueCapacity),
		CompletedPerSecond: recent.perSecond(completed),
		FailedPerSecond:    recent.perSecond(failed),
		Recent:             valuesOf(points[max(len(points)-smallChartSeconds, 0):], completedRate),
		Diagnoses:          diagnose(w),
	}
}
