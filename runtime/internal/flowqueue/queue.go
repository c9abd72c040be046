// Package flowqueue is the queue of a flow pool, which alone decides what starts next.
//
// It has no lock, goroutine or timer. Its owner tells it the time with Advance, calls Pop and
// Unblock after every change until both fail, and comes back at NextDue.
//
// Each key has a lane, and a pool without keys has one. After any change to a lane, refile puts
// it in the containers that its state calls for, so no step has to scan the tasks or the keys.
package flowqueue

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// Rules are the limits of a queue. One that does not apply is the largest value of its type.
type Rules struct {
	Workers, Capacity           int
	KeyConcurrency, KeyCapacity int
	Rate, KeyRate               Rate
	WeightLimit                 int64

	BatchSize   int // 0 without batches
	BatchWait   time.Duration
	BatchWeight int64

	// These never change.
	Coalesce, Scheduled bool
}

// Queue holds tasks with a value V and a key or priority K. A new one takes ByKey or ByPriority,
// if it needs either, and then SetRules.
type Queue[V, K any] struct {
	// Unbundle, which AddToBundle needs, gives the followers of a bundle their Value, Weight and Due.
	Unbundle func(bundle *Task[V, K], followers []*Task[V, K])

	rules   Rules
	now     time.Duration
	alarm   time.Duration // what NextDue returned, while a worker stays free for that
	late    lateness
	bucket  bucket
	resumes time.Duration // no key's pause lasts longer
	paused  bool
	hurried bool
	closed  bool   // by TakeBack
	serial  uint64 // orders arrivals, and turns

	purgesPeriodic bool // so those that are aside must stay there

	waiting       int // tasks, whether ready, delayed or backing off
	delayed       int
	backingOff    int
	readyPeriodic int
	active        int // tasks that Pop has yielded
	repeating     int // those of them that are periodic, and keep their slots
	runs          int
	weight        int64 // of the waiting and the active tasks

	only  lane[V, K]  // serves a queue without keys
	lanes table[V, K] // nil in such a queue

	timers  [2]sorted[Task[V, K]] // see timed and aside, which Purge swaps
	swapped int
	turns   sorted[lane[V, K]] // lanes that may start, by turn
	filling sorted[lane[V, K]] // lanes that may start but for their batch's wait, by turn
	wakes   sorted[lane[V, K]] // lanes that time will let start, by that time
	held    sorted[lane[V, K]] // the other lanes that have a line
	quiet   sorted[lane[V, K]] // lanes with nothing to do, by when they can be forgotten

	blockage[V, K]
	spareTasks spares[Task[V, K]]
	spareLanes spares[lane[V, K]]
}

// Now returns the time that Advance was last told.
func (q *Queue[V, K]) Now() time.Duration { return q.now }

// Len returns the number of waiting tasks.
func (q *Queue[V, K]) Len() int { return q.waiting }

// Delayed returns how many of those are not yet due for their first run.
func (q *Queue[V, K]) Delayed() int { return q.delayed }

// BackingOff returns how many of those wait out a back-off.
func (q *Queue[V, K]) BackingOff() int { return q.backingOff }

// Active returns the number of tasks that Pop has yielded, and that are not back or done.
func (q *Queue[V, K]) Active() int { return q.active }

// Weight returns that of the waiting and the active tasks.
func (q *Queue[V, K]) Weight() int64 { return q.weight }

// HasWorker reports whether there are fewer runs than workers.
func (q *Queue[V, K]) HasWorker() bool { return q.runs < q.rules.Workers }

// IsRefilling reports whether the bucket of the whole pool lacks tokens. The time must be fresh.
func (q *Queue[V, K]) IsRefilling() bool { return q.bucket.fullAt(q.rules.Rate) > q.now }

// Paused reports what Pause was last told.
func (q *Queue[V, K]) Paused() bool { return q.paused }

// Pause says whether Pop is to yield nothing.
func (q *Queue[V, K]) Pause(paused bool) {
	if q.paused = paused; paused {
		q.alarm = instant.Never
	}
}

// SetRules applies new rules to all that waits. The time must be fresh.
func (q *Queue[V, K]) SetRules(rules Rules) {
	if q.lanes == nil {
		rules.KeyConcurrency, rules.KeyCapacity = math.MaxInt, math.MaxInt
	}
	old := q.rules
	q.rules, q.alarm = rules, instant.Never
	q.bucket.change(old.Rate, rules.Rate, q.now)
	if old.Workers > 0 && old.ofLanes() == rules.ofLanes() {
		return
	}
	q.sweep(math.MaxInt) // so that a quiet key's tokens do not depend on when it is swept
	for _, l := range q.allLanes() {
		l.bucket.change(old.KeyRate, rules.KeyRate, q.now)
		q.refile(l)
	}
}

// ofLanes leaves out the rules that have no bearing on where a lane is filed.
func (r Rules) ofLanes() Rules {
	r.Workers, r.Capacity, r.Rate, r.WeightLimit = 0, 0, Rate{}, 0
	return r
}

// timed has the tasks that are delayed or back off, by due time.
func (q *Queue[V, K]) timed() *sorted[Task[V, K]] { return &q.timers[q.swapped&1] }

// aside has those that Purge or TakeBack has yet to get to.
func (q *Queue[V, K]) aside() *sorted[Task[V, K]] { return &q.timers[^q.swapped&1] }

func (q *Queue[V, K]) nextSerial() uint64 {
	q.serial++
	return q.serial
}
