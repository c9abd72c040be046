package pooldebug

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// sample is a snapshot of a pool, with what follows from the snapshots before it.
type sample struct {
	pools.Stats
	at time.Time

	busy      int     // workers that have a task or a batch
	batchSize float64 // the mean of the latest batches to end, or 0 before the first
	full      bool    // whether the pool has too little room for the tasks that come

	stalledSince time.Time // the last time that a run ended, or that none was under way
	pausedSince  time.Time // when the present pause was first seen, if there is one
	failedInARow uint64    // tasks that have failed since the last second with a success
	failedAt     time.Time // when the last of those was seen
}

func firstSample(stats pools.Stats, now time.Time) sample {
	before := sample{Stats: stats, stalledSince: now, pausedSince: now}
	if stats.Batches > 0 {
		before.batchSize = float64(before.ended()) / float64(stats.Batches)
	}
	return before.next(stats, now)
}

// next returns the sample that follows s.
func (s sample) next(stats pools.Stats, now time.Time) sample {
	n := s
	n.Stats = stats
	n.at = now
	if n.Batches > s.Batches {
		n.batchSize = float64(n.ended()-s.ended()) / float64(n.Batches-s.Batches)
	}
	n.busy = n.countBusy()
	n.full = n.isFullAfter(s)

	// In a fork/join pool, steals show that a long task is getting on.
	if s.Active == 0 || n.Active == 0 || n.ended() != s.ended() || n.Steals != s.Steals {
		n.stalledSince = now
	}
	if !s.Paused {
		n.pausedSince = now
	}
	if failures := n.Failed - s.Failed; n.Completed-s.Completed > failures {
		n.failedInARow = 0
	} else if failures > 0 {
		n.failedInARow += failures
		n.failedAt = now
	}
	return n
}

// countBusy counts the busy workers. Stats counts tasks, which is the same but for batches and forks.
// For batches the result is an estimate, which is exact while they keep their size.
func (s sample) countBusy() int {
	switch {
	case s.Active == 0:
		return 0
	case s.Steals > 0 && s.Queued > 0:
		return s.Workers // since a fork/join worker with no fork to run would have taken a queued task
	case s.Batches > 0:
		running := int(math.Round(float64(s.Active) / max(s.batchSize, 1)))
		return min(max(running, 1), s.Workers)
	default:
		return min(s.Active, s.Workers)
	}
}

func (s sample) isFullAfter(before sample) bool {
	if s.Delayed+s.BackingOff > s.ready() {
		return false // since what takes the room is not waiting for a worker
	}
	return s.Blocked > 0 ||
		s.isQueueFull() ||
		s.CallerRuns > before.CallerRuns ||
		s.Expired > before.Expired ||
		s.Rejected > before.Rejected && s.allBusy()
}

// isQueueFull allows for the tenth of a queue that workers may have just emptied.
func (s sample) isQueueFull() bool {
	return s.QueueCapacity > 0 && s.Queued >= s.QueueCapacity-s.QueueCapacity/10
}

func (s sample) allBusy() bool { return s.busy >= s.Limit }

// hasChosenItsLimit reports whether an adaptive pool keeps below its max.
func (s sample) hasChosenItsLimit() bool { return s.Limit < s.Max }

// ready counts the queued tasks that are due, and not backing off.
func (s sample) ready() int { return s.Queued - s.Delayed - s.BackingOff }

// waiting counts the tasks that could run now, with those of blocked submitters.
func (s sample) waiting() int { return s.ready() + s.Blocked }

// ended counts the runs of tasks that are over, whether or not they were their task's last.
func (s sample) ended() uint64 { return s.Completed + s.Retried }

// These select a counter for the methods of a window.

func accepted(s sample) uint64  { return s.Accepted }
func completed(s sample) uint64 { return s.Completed }
func failed(s sample) uint64    { return s.Failed }
func rejected(s sample) uint64  { return s.Rejected }
func expired(s sample) uint64   { return s.Expired }
func retried(s sample) uint64   { return s.Retried }
func batches(s sample) uint64   { return s.Batches }

// dropped leaves out the tasks that merged into another, which are no loss.
func dropped(s sample) uint64 { return s.Dropped - s.Coalesced }
