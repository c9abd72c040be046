package pools

import "time"

// Timings says how long a pool's completed tasks have waited and run. A task that is
// retried counts once, for its last run.
type Timings struct {
	// Wait runs from a task's admission, or from its due time if that is later, to its start.
	// It leaves out the time that the submitter was blocked.
	Wait Histogram
	// Run includes the before hook and, except in a flow pool, the after hook. Where a worker goes
	// straight from one task to the next, it may include the wait for the pool's lock.
	Run Histogram
}

// Histogram counts durations.
type Histogram struct {
	Count uint64
	// Sum is in seconds, since the waits in a long queue soon add up to more than a Duration holds.
	Sum float64
	// Buckets are the same for every histogram. Their bounds double from 1 µs, and the last
	// is an hour. A duration that is longer is in Count and Sum alone.
	Buckets []Bucket
}

// Bucket counts the durations up to and including Max that are in no earlier bucket.
type Bucket struct {
	Max   time.Duration
	Count uint64
}

// Quantile estimates the duration that the fraction q of all do not exceed, such as the
// median for 0.5. The estimate is within the right bucket, and so within a factor of two,
// but it is never more than an hour. For an empty histogram it is 0.
func (h Histogram) Quantile(q float64) time.Duration {
	if h.Count == 0 {
		return 0
	}
	rank := min(max(q, 0), 1) * float64(h.Count) // among the durations from the present bucket on
	var lower time.Duration                      // where that bucket begins
	for _, b := range h.Buckets {
		count := float64(b.Count)
		if count > 0 && rank <= count {
			return lower + time.Duration(rank/count*float64(b.Max-lower))
		}
		rank -= count
		lower = b.Max
	}
	return lower
}
