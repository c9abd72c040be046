package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// Hurry says whether batches are to start without waiting to fill.
func (q *Queue[V, K]) Hurry(hurried bool) { q.hurried = hurried }

// HurryTask keeps the batch that holds t from waiting to fill, if t is ready.
func (q *Queue[V, K]) HurryTask(t *Task[V, K]) {
	if t.state == ready && !t.hurried {
		t.hurried = true
		t.lane.hurried++
		q.refile(t.lane)
	}
}

// batchDue returns when the batch at the head of a lane has waited enough, or 0 if it need not wait.
func (q *Queue[V, K]) batchDue(l *lane[V, K]) time.Duration {
	if q.rules.BatchWait == 0 || l.hurried > 0 || l.ready >= q.rules.BatchSize || l.lineWeight >= q.rules.BatchWeight || !q.hasKeySlot(l) {
		return 0
	}
	if first := l.line.first(); !first.retry {
		return instant.Later(first.Due, q.rules.BatchWait)
	}
	return 0
}

// nextLane returns the lane whose turn it is, or nil. Those that are filling a batch count
// only while waiting would hold somebody up.
func (q *Queue[V, K]) nextLane() *lane[V, K] {
	l := q.turns.first()
	if q.filling.len > 0 && (q.hurried || q.blocked > 0 || !q.hasSlot()) {
		if unfilled := q.filling.first(); l == nil || unfilled.turn.serial < l.turn.serial {
			return unfilled
		}
	}
	return l
}
