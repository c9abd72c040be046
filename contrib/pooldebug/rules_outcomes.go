package pooldebug

import (
	"fmt"
	"strings"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// The rules in this file are for tasks that end badly. Each asks for a share, so that a busy
// pool may have its everyday errors, and for a number, so that a quiet one may have bad luck.

const (
	minFailures     = 5
	minFailingShare = 0.1

	// A pool that runs a task now and then never has minFailures in one window.
	minFailuresInARow = 3
	failuresInARowAge = 5 * time.Minute

	minRetries       = 10
	minRetryingShare = 0.25

	minSheddingSeconds = 3
	minSheddingShare   = 0.01
)

func failing(w window) *diagnosis {
	w = w.last(troubleSeconds)
	now := w.latest()
	failures, all := w.increase(failed), w.increase(completed)
	sinceFailure := now.at.Sub(now.failedAt)
	var detail string
	switch {
	case failures >= minFailures && share(failures, all) >= minFailingShare:
		detail = fmt.Sprintf("Of the %s that finished in the last %s, %s failed (%s).",
			countOf(all, "task"), formatDuration(w.duration()), formatCount(failures), formatShare(share(failures, all)))
	case now.failedInARow >= minFailuresInARow && sinceFailure < failuresInARowAge:
		detail = fmt.Sprintf("The last %s all failed, the latest %s ago.", countOf(now.failedInARow, "task"), formatDuration(sinceFailure))
	default:
		return nil
	}
	return &diagnosis{
		Kind:   kindFailing,
		Title:  "Failing",
		Detail: detail,
		Remedy: "Read the errors, which go to the caller that waits for the task, or else to hooks.error or the log. " +
			"If they are of the kind that passes, set retry or allow it more attempts.",
	}
}

// retrying also looks at the tasks that are backing off, since long back-offs leave few retries in a window.
func retrying(w window) *diagnosis {
	w = w.last(troubleSeconds)
	now := w.latest()
	retries, runs := w.increase(retried), w.increase(sample.ended)
	var detail string
	switch {
	case retries >= minRetries && share(retries, runs) >= minRetryingShare:
		detail = fmt.Sprintf("Of the %s in the last %s, %s failed and had to be retried (%s), which leaves %s backing off.",
			countOf(runs, "run"), formatDuration(w.duration()), formatCount(retries), formatShare(share(retries, runs)),
			countOf(now.BackingOff, "task"))
	case w.covers(troubleSeconds) && now.BackingOff >= minRetries && uint64(now.BackingOff) > w.increase(completed):
		detail = fmt.Sprintf("%s wait to be retried, which is more than finished in the last %s.",
			countOf(now.BackingOff, "task"), formatDuration(w.duration()))
	default:
		return nil
	}
	return &diagnosis{
		Kind:   kindRetrying,
		Title:  "Storm of retries",
		Detail: detail,
		Remedy: "Read the errors in the log's warnings, or in hooks.retry. Return pools.Permanent for what cannot succeed, " +
			"bound retry.attempts, and set breaker so that an outage does not use them up.",
	}
}

func shedding(w window) *diagnosis {
	w = w.last(troubleSeconds)
	if w.latest().State != pools.Running {
		return nil // since a pool that is shutting down is meant to refuse tasks
	}
	var total losses
	seconds := 0
	for i := 1; i < len(w); i++ {
		before := total.sum()
		total.add(w[i-1 : i+1])
		if total.sum() > before {
			seconds++
		}
	}
	offered := w.increase(accepted) + w.increase(rejected)
	if seconds < minSheddingSeconds || share(total.sum(), offered) < minSheddingShare {
		return nil
	}
	remedy := "Send less, or raise the workers with Configure if the backend can take more. "
	if w.latest().hasChosenItsLimit() {
		remedy = "Send less, or remove what slows the pool. It has chosen a limit below its max, so a higher max will not help. "
	}
	return &diagnosis{
		Kind:  kindShedding,
		Title: "Shedding",
		Detail: fmt.Sprintf("In the last %s, %s came and %s did not get to run: %s.",
			formatDuration(w.duration()), countOf(offered, "task"), formatCount(total.sum()), total),
		Remedy: remedy + "A larger queue or a longer max_wait helps only with bursts.",
	}
}

// losses counts the tasks that a pool had no room or no time for.
type losses struct{ rejected, expired, evicted uint64 }

func (l *losses) add(second window) {
	l.rejected += second.increase(rejected)
	l.expired += second.increase(expired)
	// Stats does not tell an eviction from a cancellation, but only a full queue evicts.
	if second.latest().isQueueFull() && second.latest().ready() > 0 {
		l.evicted += second.increase(dropped) - second.increase(expired)
	}
}

func (l losses) sum() uint64 { return l.rejected + l.expired + l.evicted }

func (l losses) String() string {
	var parts []string
	if l.rejected > 0 {
		parts = append(parts, formatCount(l.rejected)+" rejected")
	}
	if l.expired > 0 {
		parts = append(parts, formatCount(l.expired)+" expired after max_wait")
	}
	if l.evicted > 0 {
		parts = append(parts, formatCount(l.evicted)+" dropped from a full queue")
	}
	return strings.Join(parts, ", ")
}

func share(part, whole uint64) float64 { return float64(part) / float64(max(whole, 1)) }
