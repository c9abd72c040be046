package emit

import (
	"fmt"
	"time"

	"github.com/poolgen/poolgen/spec"
)

// addFlow says what the flow keys do.
func (f *facts) addFlow(s *spec.Pool) {
	if !s.IsFlow() {
		return
	}
	flow := s.Flow
	keyed := s.Queue.Kind == spec.Keyed
	f.addFixed(keyed, "The keys take turns, and one that may not start holds up no other")
	f.addAdjustable(isLimit(flow.PerKey.Capacity), "It queues up to %s of one key", count(flow.PerKey.Capacity, "task"))
	f.addFixed(flow.Coalesce != "", "A task merges with one of its key that is waiting, and the %s is kept", flow.Coalesce)
	f.addAdjustable(flow.Batch.Size > 0, "The handler takes up to %s at once", count(flow.Batch.Size, "task"))
	f.addFixed(flow.Batch.Size > 0 && keyed, "All tasks of a batch have the same key")
	f.addFixed(isLimit(flow.Batch.Weight), "A batch weighs at most %d, unless it is one task", flow.Batch.Weight)
	f.addAdjustable(flow.Batch.Wait > 0, "A task waits up to %s for its batch to fill", durationText(flow.Batch.Wait))
	f.addAdjustable(isLimit(flow.Weight.Limit), "Its queued and running tasks weigh (%s) at most %d together", oneLine(flow.Weight.By), flow.Weight.Limit)
	f.addAdjustable(flow.Weight.Limit == spec.Unbounded, "Stats has the weight (%s) of its tasks, which has no limit", oneLine(flow.Weight.By))
	f.addAdjustable(flow.PerKey.Rate.N > 0, "Each key starts %s", rateText(flow.PerKey.Rate, runNoun(flow)))
	f.addAdjustable(flow.Rate.N > 0, "It starts %s", rateText(flow.Rate, runNoun(flow)))

	retry := flow.Retry
	f.addAdjustable(retry.Attempts == 1, "A task that returns an error is not tried again")
	f.addAdjustable(retry.Attempts > 1 && retry.Attempts != spec.Unbounded,
		"A task that returns an error runs up to %d times, unless that is pools.Permanent", retry.Attempts)
	f.addAdjustable(retry.Attempts == spec.Unbounded, "A task that returns an error runs again until Shutdown, unless that is pools.Permanent")
	f.addAdjustable(retry.Attempts > 1, "Between runs it %s", backoffText(retry))
	f.addAdjustable(retry.Attempts > 1 && keyed && flow.PerKey.Concurrency <= 1, "Meanwhile the later tasks of its key wait for it")
	f.addAlways("A task that may not start yet stays queued, and holds no worker or goroutine")
}

// hasKeyLimits reports whether the pool has a concurrency and a capacity for each key, which
// options can then change.
func hasKeyLimits(flow spec.Flow) bool { return flow.PerKey.Concurrency > 0 && flow.Coalesce == "" }

// flowCanFill reports whether the flow keys can leave no room for a task.
func flowCanFill(flow spec.Flow) bool {
	return isLimit(flow.PerKey.Capacity) || isLimit(flow.Weight.Limit)
}

func isLimit(size spec.Size) bool { return size > 0 && size != spec.Unbounded }

func runNoun(flow spec.Flow) string {
	if flow.Batch.Size > 0 {
		return "call"
	}
	return "run"
}

func rateText(rate spec.Rate, noun string) string {
	var per string
	switch rate.Per {
	case time.Second:
		per = "a second"
	case time.Minute:
		per = "a minute"
	case time.Hour:
		per = "an hour"
	default:
		per = "every " + durationText(rate.Per)
	}
	text := "at most " + count(spec.Size(rate.N), noun) + " " + per
	if rate.Burst > 1 {
		return fmt.Sprintf("%s, in bursts of up to %d", text, rate.Burst)
	}
	return text + ", evenly spaced"
}

func backoffText(retry spec.Retry) string {
	if retry.Backoff == 0 {
		return "backs off only as pools.RetryAfter says"
	}
	text := "backs off for " + durationText(retry.Backoff)
	if retry.MaxBackoff > retry.Backoff {
		text += ", doubling up to " + durationText(retry.MaxBackoff)
	}
	if retry.Jitter > 0 {
		text += fmt.Sprintf(", randomly shortened by up to %.4g%%", 100*retry.Jitter)
	}
	return text + ",\nor as pools.RetryAfter says"
}
