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
	f.addAdjustable(flow.MaxWait > 0, "A task that has waited %s for its first run is dropped with pools.ErrExpired", durationText(flow.MaxWait))
	f.addCoalesce(s)
	f.addAdjustable(flow.Batch.Size > 0, "The handler takes up to %s at once", count(flow.Batch.Size, "task"))
	f.addFixed(flow.Batch.Size > 0 && keyed, "All tasks of a batch have the same key")
	f.addFixed(isLimit(flow.Batch.Weight), "A batch weighs at most %d, unless it is one task", flow.Batch.Weight)
	f.addAdjustable(flow.Batch.Wait > 0, "A task waits up to %s for its batch to fill", durationText(flow.Batch.Wait))
	f.addWeight(flow.Weight)
	f.addAdjustable(flow.PerKey.Rate.N > 0, "Each key starts %s", rateText(flow.PerKey.Rate, runNoun(flow)))
	f.addAdjustable(flow.Rate.N > 0, "It starts %s", rateText(flow.Rate, runNoun(flow)))

	retry := flow.Retry
	f.addAdjustable(retry.Attempts == 1, "A task that returns an error is not tried again")
	f.addAdjustable(retry.Attempts > 1 && retry.Attempts != spec.Unbounded,
		"A task that returns an error runs up to %d times, unless that is pools.Permanent", retry.Attempts)
	f.addAdjustable(retry.Attempts == spec.Unbounded && retry.Within == 0, "A task that returns an error runs again until Shutdown, unless that is pools.Permanent")
	f.addAdjustable(retry.Attempts == spec.Unbounded && retry.Within > 0, "A task that returns an error runs again while it has time, unless that is pools.Permanent")
	f.addFixed(retry.Within > 0, "A failure is final if its delay would end more than %s after the task's first run began", durationText(retry.Within))
	f.addAdjustable(retry.Attempts > 1, "Between runs it %s", backoffText(retry))
	f.addAdjustable(retry.Attempts > 1 && keyed && flow.PerKey.Concurrency <= 1, "Meanwhile the later tasks of its key wait for it")
	f.addFixed(retry.Attempts > 0 && retry.Attempts != spec.Unbounded, "A run that returns pools.Throttled with a delay spends no attempt, up to 100 times for a task")
	f.addBreakers(flow)
	f.addAlways("A task that may not start yet stays queued, and holds no worker or goroutine")
}

// addAdaptiveWorkers says how many workers a pool with workers.adaptive has.
func (f *facts) addAdaptiveWorkers(s *spec.Pool) {
	adaptive := s.Flow.Adaptive
	f.addAdjustable(true, "Its limit on %ss under way at once moves between %d and %d", runNoun(s.Flow), adaptive.Min, s.Workers.Max)
	f.addAdjustable(adaptive.Latency > 0, "The limit falls while the mean %s takes longer than %s", runNoun(s.Flow), durationText(adaptive.Latency))
	f.addAdjustable(true, "Workers start on demand, and leave after idling for %s", durationText(s.Workers.KeepAlive))

	overload := "pools.Throttled"
	if s.Timeout.Value > 0 {
		overload += " or a timeout"
	}
	f.addAlways("It looks for the least limit that gives the most successes a second,\nand takes %s for a sign of overload", overload)
}

func (f *facts) addCoalesce(s *spec.Pool) {
	if !s.Coalesces() {
		return
	}
	coalesce := s.Flow.Coalesce
	state := "waiting"
	if coalesce.Running {
		state = "waiting or running"
	}
	switch {
	case s.MergesByKeyAlone():
		f.addAlways("A task merges with one of its key that is %s, and the %s is kept", state, coalesce.Keep)
	case !coalesce.By.IsSet():
		f.addAlways("A task merges with an equal one that is %s, and the %s is kept", state, coalesce.Keep)
	case s.Queue.Kind == spec.Keyed:
		f.addAlways("A task merges with one of its key that is %s and has the same value\n(%s), and the %s is kept", state, oneLine(coalesce.By), coalesce.Keep)
	default:
		f.addAlways("A task merges with one that is %s and has the same value\n(%s), and the %s is kept", state, oneLine(coalesce.By), coalesce.Keep)
	}
}

func (f *facts) addWeight(weight spec.Weight) {
	by, rate := oneLine(weight.By), weight.Rate
	isUnbounded := weight.Limit == spec.Unbounded
	f.addAdjustable(isLimit(weight.Limit), "Its queued and running tasks weigh (%s) at most %d together", by, weight.Limit)
	f.addAdjustable(isUnbounded && rate.N == 0, "Stats has the weight (%s) of its tasks, which has no limit", by)
	f.addAdjustable(isUnbounded && rate.N > 0, "A task's weight is %s, and the total of the queued and running tasks has no limit", by)
	f.addAdjustable(rate.N > 0, "Its budget of weight gains %d %s, and holds up to %d", rate.N, periodText(rate.Per), rate.Burst)
	f.addFixed(rate.N > 0, "A task starts only while the budget is not in debt, and then pays its weight")
}

func (f *facts) addBreakers(flow spec.Flow) {
	ofPool, ofKey := flow.Breaker, flow.PerKey.Breaker
	failed := func(breaker spec.Breaker) string {
		if breaker.Failures == 1 {
			return "a failed " + runNoun(flow)
		}
		return count(spec.Size(breaker.Failures), "failed "+runNoun(flow)) + " in a row"
	}
	f.addAdjustable(ofPool.Failures > 0, "After %s its breaker opens, and nothing starts for %s", failed(ofPool), durationText(ofPool.Cooldown))
	f.addAdjustable(ofKey.Failures > 0, "After %s a key's breaker opens, and that key starts nothing for %s", failed(ofKey), durationText(ofKey.Cooldown))
	f.addFixed(ofPool.Failures > 0 || ofKey.Failures > 0,
		"After a breaker's cooldown one %s is a probe: its success closes the breaker,\nand its failure doubles the cooldown, up to eight times the first", runNoun(flow))
}

// hasKeyLimits reports whether the pool has a concurrency and a capacity for each key, which
// options can then change.
func hasKeyLimits(s *spec.Pool) bool { return s.Flow.PerKey.Concurrency > 0 && !s.MergesByKeyAlone() }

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

func periodText(per time.Duration) string {
	switch per {
	case time.Second:
		return "a second"
	case time.Minute:
		return "a minute"
	case time.Hour:
		return "an hour"
	default:
		return "every " + durationText(per)
	}
}

func rateText(rate spec.Rate, noun string) string {
	text := "at most " + count(spec.Size(rate.N), noun) + " " + periodText(rate.Per)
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
