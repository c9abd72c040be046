package stopwatch_test

import (
	"math"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl/stopwatch"
	"github.com/poolgen/poolgen/runtime/pools"
)

func waits(durations ...time.Duration) pools.Histogram {
	var s stopwatch.Stopwatch
	for _, d := range durations {
		s.Record(0, d, d)
	}
	return s.Timings().Wait
}

func TestEachBucketEndsExactlyAtItsBound(t *testing.T) {
	buckets := waits().Buckets
	if first, last := buckets[0].Max, buckets[len(buckets)-1].Max; first != time.Microsecond || last != time.Hour {
		t.Fatalf("the buckets go from %v to %v", first, last)
	}
	lower := time.Duration(0)
	for i, b := range buckets {
		if h := waits(lower, b.Max, b.Max+1); h.Buckets[i].Count != 2 || h.Count != 3 {
			t.Errorf("the bucket up to %v has %d of %d", b.Max, h.Buckets[i].Count, h.Count)
		}
		lower = b.Max + 1
	}
}

func TestQuantile(t *testing.T) {
	const µs = time.Microsecond
	h := waits(3*µs, 3*µs, 100*µs, 2*time.Hour)
	for q, want := range map[float64]time.Duration{-1: 2 * µs, 0.25: 3 * µs, 0.5: 4 * µs, 0.625: 96 * µs, 0.99: time.Hour, 2: time.Hour} {
		if got := h.Quantile(q); got != want {
			t.Errorf("Quantile(%v) is %v, want %v", q, got, want)
		}
	}
	if got := waits().Quantile(0.5); got != 0 {
		t.Errorf("the median of nothing is %v", got)
	}
}

func TestTheSumDoesNotOverflow(t *testing.T) {
	if got, want := waits(math.MaxInt64, math.MaxInt64).Sum, 2*time.Duration(math.MaxInt64).Seconds(); math.Abs(got-want) > 1 {
		t.Errorf("the sum is %v, want %v", got, want)
	}
}
