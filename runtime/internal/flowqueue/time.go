package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

const (
	// Quiet lanes are forgotten at multiples of sweepPeriod, so that they share their wake-ups.
	// One sweep takes at most sweepSize, and the next follows after sweepRest.
	sweepPeriod = 100 * time.Millisecond
	sweepRest   = time.Millisecond
	sweepSize   = 4096
)

// NeedsTime reports whether the time has any bearing now. If not, Advance may be left out.
func (q *Queue[V, K]) NeedsTime() bool {
	// A batch that need not wait may be told to, and counts from the admission of its first task.
	return q.timed().len+q.wakes.len+q.quiet.len > 0 || q.resumes > q.now ||
		q.rules.Scheduled || q.rules.BatchSize > 0 || q.rules.Rate.binds() || q.rules.KeyRate.binds()
}

// lateness is the last time that the timer was late.
type lateness struct {
	since, until time.Duration
	serial       uint64 // the lanes whose turns are up to this one were kept waiting
}

// forgiveKey makes up for that to a lane that was kept waiting. Doing so at its start saves a scan.
func (q *Queue[V, K]) forgiveKey(l *lane[V, K]) {
	if l.turn.serial <= q.late.serial {
		l.bucket.forgive(q.rules.KeyRate, max(q.late.since, l.pausedUntil), q.late.until)
	}
}

// Advance tells the queue the time, which never goes back.
func (q *Queue[V, K]) Advance(now time.Duration) {
	if q.now = now; q.closed {
		return
	}
	lateSince := instant.Never
	if q.alarm <= now {
		lateSince, q.alarm = max(q.alarm, now-grace), instant.Never
		q.bucket.forgive(q.rules.Rate, lateSince, now)
	}
	// In order of time, so that the keys get their turns in the order in which they became ready.
	for {
		due, wake := q.timed().firstRank(), q.wakes.firstRank()
		switch {
		case min(due, wake) > now:
			if lateSince < now {
				q.late = lateness{lateSince, now, q.serial}
			}
			return
		case due < wake:
			t := q.timed().first()
			q.unfile(t)
			q.file(t)
			q.refile(t.lane)
		default:
			l := q.wakes.first()
			l.bucket.forgive(q.rules.KeyRate, max(lateSince, wake), now)
			q.refile(l)
		}
	}
}

// NextDue returns when time alone may let Pop or Unblock succeed, after both have failed.
func (q *Queue[V, K]) NextDue() time.Duration {
	q.alarm = instant.Never
	if !q.HasWorker() || q.paused || q.closed {
		return instant.Never
	}
	token := q.bucket.nextToken(q.rules.Rate)
	if token > q.now && (q.nextLane() != nil || q.startable.len > 0) {
		q.alarm = token
	} else {
		q.alarm = max(token, min(q.timed().firstRank(), q.wakes.firstRank()))
	}
	return q.alarm
}

// NextSweep returns when Sweep has keys to forget.
func (q *Queue[V, K]) NextSweep() time.Duration {
	if q.quiet.len == 0 {
		return instant.Never
	}
	first := q.quiet.firstRank()
	return max(instant.Later(first-first%sweepPeriod, sweepPeriod), instant.Later(q.now, sweepRest))
}

// Sweep forgets some of the keys that have no task, no pause and a full bucket.
func (q *Queue[V, K]) Sweep() { q.sweep(sweepSize) }

func (q *Queue[V, K]) sweep(most int) {
	for ; most > 0 && q.quiet.firstRank() <= q.now; most-- {
		q.forget(q.quiet.first())
	}
}
