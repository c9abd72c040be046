package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// lane is all that the queue knows of one key.
type lane[V, K any] struct {
	line       sorted[Task[V, K]] // the tasks that are ready
	ready      int                // how many they stand for
	lineWeight int64
	hurried    int    // how many of them keep their batch from waiting to fill
	resumes    uint64 // calls of ResumeKey
	slots      int    // its waiting tasks, and its active ones that are periodic
	runs       int
	backoffs   *Task[V, K] // the first of those that back off, in no order
	mergeable  *Task[V, K] // under Coalesce, the waiting task that is not periodic

	firstBlocked, lastBlocked *Waiter[V, K]
	firstOneOff               *Waiter[V, K] // the first of those that is not periodic, and so may merge

	pausedUntil time.Duration
	turn        link[lane[V, K]] // in turns or filling
	wake        link[lane[V, K]] // in wakes, held or quiet
	bucket      bucket
	key         K
}

// opensAt returns when l may start a run, or Never if time is not all that it waits for.
func (q *Queue[V, K]) opensAt(l *lane[V, K]) time.Duration {
	// A key that runs one task at a time waits for its retries, so that order holds.
	if l.runs >= q.rules.KeyConcurrency || l.backoffs != nil && q.rules.KeyConcurrency == 1 {
		return instant.Never
	}
	return max(l.pausedUntil, l.bucket.nextToken(q.rules.KeyRate))
}

// refile puts l where its state calls for, and may forget it.
func (q *Queue[V, K]) refile(l *lane[V, K]) {
	var turns, wakes *sorted[lane[V, K]]
	var wake time.Duration
	opens := q.opensAt(l)
	switch {
	case l.line.len > 0 && opens <= q.now:
		turns = &q.turns
		if wake = q.batchDue(l); wake > q.now {
			turns, wakes = &q.filling, &q.wakes
		}
	case l.line.len > 0 || l.firstBlocked != nil:
		if opens > q.now && opens < instant.Never {
			wakes, wake = &q.wakes, opens
		} else if l.line.len > 0 {
			wakes = &q.held
		}
	case l.slots == 0 && l.runs == 0 && q.lanes != nil:
		if wakes, wake = &q.quiet, max(l.pausedUntil, l.bucket.fullAt(q.rules.KeyRate)); wake <= q.now {
			q.forget(l)
			return
		}
	}

	if l.turn.in != turns {
		serial := l.turn.serial // a batch that has filled keeps its turn
		if l.turn.in == nil {
			serial = q.nextSerial()
		}
		l.turn.move(turns, l, 0, serial)
	}
	if l.wake.in != wakes || wakes != nil && l.wake.rank != wake {
		l.wake.move(wakes, l, wake, q.nextSerial())
	}
	if l.firstBlocked != nil {
		q.refileBlocked(l, l.line.len == 0 && opens <= q.now)
	}
}

// PauseKey keeps a key from starting a run before until.
func (q *Queue[V, K]) PauseKey(key K, until time.Duration) {
	l := q.laneOf(key)
	l.pausedUntil, q.resumes = max(l.pausedUntil, until), max(q.resumes, until)
	q.refile(l)
}

// ResumeKey ends a key's pause and its back-offs.
func (q *Queue[V, K]) ResumeKey(key K) {
	l := q.laneOf(key)
	l.pausedUntil = 0
	l.resumes++
	for next := l.backoffs; next != nil; {
		t := next
		if next = t.next; t.Periodic && q.purgesPeriodic && t.place.in == q.aside() {
			continue
		}
		q.endBackoff(t)
	}
	q.refile(l)
}
