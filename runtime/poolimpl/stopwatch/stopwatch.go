package stopwatch

import (
	"math/bits"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// doublings is the number of buckets whose bound is a power of two microseconds. One more
// ends at an hour.
const doublings = 32

// Stopwatch records a pool's timings. The pool's lock guards all but Now.
type Stopwatch struct {
	epoch     time.Time
	wait, run histogram
}

type histogram struct {
	count   uint64
	nanos   float64
	buckets [doublings + 1]uint64
}

// Init starts s.
func (s *Stopwatch) Init() { s.epoch = time.Now() }

// InitAt starts s on the times of a clock that began at epoch.
func (s *Stopwatch) InitAt(epoch time.Time) { s.epoch = epoch }

// Now returns the time since s was started.
func (s *Stopwatch) Now() time.Duration { return time.Since(s.epoch) }

// Record counts a task that could have started at ready, and ran from began to ended. It clamps the
// three times into that order, so that no duration is negative.
func (s *Stopwatch) Record(ready, began, ended time.Duration) {
	began = min(max(began, ready), ended)
	ready = min(ready, began)
	s.wait.add(began - ready)
	s.run.add(ended - began)
}

func (h *histogram) add(d time.Duration) {
	h.count++
	h.nanos += float64(d)
	if d <= time.Hour {
		// Bucket i ends at 2^i µs and includes that bound, hence the nanosecond less.
		micros := (max(d, 1) - 1) / time.Microsecond
		h.buckets[bits.Len64(uint64(micros))]++
	}
}

// Timings returns a copy of what has been recorded.
func (s *Stopwatch) Timings() *pools.Timings {
	return &pools.Timings{Wait: s.wait.export(), Run: s.run.export()}
}

// Describe puts the Timings in a snapshot.
func (s *Stopwatch) Describe(stats *pools.Stats) { stats.Timings = s.Timings() }

func (h *histogram) export() pools.Histogram {
	buckets := make([]pools.Bucket, len(h.buckets))
	for i, count := range h.buckets {
		buckets[i] = pools.Bucket{Max: min(time.Microsecond<<i, time.Hour), Count: count}
	}
	return pools.Histogram{Count: h.count, Sum: h.nanos / float64(time.Second), Buckets: buckets}
}
