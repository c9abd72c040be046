package flowqueue

import (
	"math"
	"time"
)

// Task is what the queue knows of a task. Its owner sets the exported fields before Offer, and
// may change Value at any time.
type Task[V, K any] struct {
	Value  V
	Key    K
	Weight int64
	// Due is the time before which the task must not start. The queue raises it to the time of
	// admission, and Again and Rearm set it anew.
	Due time.Duration
	// Group is nil unless the task may merge. Under Rules.Coalesce the queue sets it.
	Group *MergeGroup[V, K]
	// Periodic tasks keep their slots while they are active, and never merge.
	Periodic bool
	// MayBundle lets AddToBundle add later tasks to this one, until the owner clears it. Such a task must never
	// be given to Remove, and its queue must have no priorities, breakers, merging or scheduled tasks.
	MayBundle bool

	retry     bool // its next run repeats one that failed
	hurried   bool // it is ready, and its batch must not wait to fill
	state     state
	followers int // how many later tasks are bundled with it
	keyQueue  *KeyQueue[V, K]
	link      link[Task[V, K]] // among its key's ready tasks, the timed tasks or the stop's backlog
	serial    uint64           // its order of arrival, which a retry keeps
	// prev and next link the tasks of one key that are backing off.
	prev, next *Task[V, K]
}

type state uint8

const (
	outside state = iota // neither waiting nor active
	ready
	delayed
	backingOff
	active
)

// Waiting reports whether t is in the queue.
func (t *Task[V, K]) Waiting() bool { return t.state != outside && t.state != active }

// BackingOff reports whether t is waiting, and not yet due for a retry.
func (t *Task[V, K]) BackingOff() bool { return t.state == backingOff }

// NewTask returns a zero task.
func (q *Queue[V, K]) NewTask() *Task[V, K] { return q.spareTasks.get() }

// Recycle keeps a task that is neither waiting nor active for NewTask to reuse.
func (q *Queue[V, K]) Recycle(t *Task[V, K]) {
	*t = Task[V, K]{}
	if !q.spareTasks.keep(t) && q.rules.Capacity < math.MaxInt {
		q.spareTasks.overflow.Put(t)
	}
}

// enqueue makes t wait. The caller must reindex its key.
func (q *Queue[V, K]) enqueue(t *Task[V, K]) {
	q.takeSlot(t)
	q.insertByDue(t)
}

// dequeue undoes enqueue. The caller must reindex the task's key.
func (q *Queue[V, K]) dequeue(t *Task[V, K]) {
	q.detach(t)
	q.releaseSlot(t)
}

func (q *Queue[V, K]) takeSlot(t *Task[V, K]) {
	q.waiting++
	t.keyQueue.slots++
	if g := t.Group; g != nil {
		g.waiting = t
		q.reindexGroup(g)
	}
}

func (q *Queue[V, K]) releaseSlot(t *Task[V, K]) {
	q.waiting -= t.Size()
	t.keyQueue.slots -= t.Size()
	if g := t.Group; g != nil {
		g.waiting = nil
		q.reindexGroup(g)
	}
}

// insertByDue makes t ready if it is due, and otherwise puts it among the timed tasks.
func (q *Queue[V, K]) insertByDue(t *Task[V, K]) {
	switch {
	case t.Due <= q.now:
		q.insertReady(t)
	case t.retry:
		q.insertBackingOff(t)
	default:
		q.insertDelayed(t)
	}
}

func (q *Queue[V, K]) insertBackingOff(t *Task[V, K]) {
	t.state = backingOff
	q.backingOff++
	t.next = t.keyQueue.backoffs
	if t.next != nil {
		t.next.prev = t
	}
	t.keyQueue.backoffs = t
	q.timedTasks().insert(&t.link, t, t.Due, t.serial)
}

func (q *Queue[V, K]) insertDelayed(t *Task[V, K]) {
	t.state = delayed
	t.serial = q.nextSerial()
	q.delayed++
	q.timedTasks().insert(&t.link, t, t.Due, t.serial)
}

// insertReady puts t among the ready tasks of its key. Retries go first, in the order of their
// first arrival.
func (q *Queue[V, K]) insertReady(t *Task[V, K]) {
	k := t.keyQueue
	t.state = ready
	k.readyCount++
	k.readyWeight += t.Weight
	if t.Periodic {
		q.readyPeriodic++
	}
	switch {
	case t.retry:
		k.ready.insert(&t.link, t, retryRank, t.serial)
	case k.ready.compare != nil:
		t.serial = q.nextSerial()
		k.ready.insert(&t.link, t, firstRunRank, t.serial)
	default: // Without priorities, the newest task is the last.
		t.serial = q.nextSerial()
		k.ready.insertLast(&t.link, t, firstRunRank, t.serial)
	}
}

// These are the ranks of ready tasks.
const (
	retryRank = iota
	firstRunRank
)

// endBackoff makes a task that is backing off ready now. The caller must reindex its key.
func (q *Queue[V, K]) endBackoff(t *Task[V, K]) {
	q.detach(t)
	t.Due = q.now
	q.insertReady(t)
}

// detach takes a waiting task out of its set, and out of the counts for its state. It keeps its slot.
func (q *Queue[V, K]) detach(t *Task[V, K]) {
	t.link.remove()
	switch t.state {
	case ready:
		q.uncountReady(t)
	case delayed:
		q.delayed--
	default:
		q.backingOff--
		t.unlinkBackoff()
	}
	t.state = outside
}

// uncountReady takes t out of the counts of ready tasks.
func (q *Queue[V, K]) uncountReady(t *Task[V, K]) {
	k := t.keyQueue
	k.readyCount -= t.Size()
	k.readyWeight -= t.Weight
	if t.hurried {
		t.hurried = false
		k.hurried--
	}
	if t.Periodic {
		q.readyPeriodic--
	}
}

// unlinkBackoff takes t out of its key's list of the tasks that are backing off.
func (t *Task[V, K]) unlinkBackoff() {
	if t.prev == nil {
		t.keyQueue.backoffs = t.next
	} else {
		t.prev.next = t.next
	}
	if t.next != nil {
		t.next.prev = t.prev
	}
	t.prev, t.next = nil, nil
}

// Remove takes a waiting task out of the queue.
func (q *Queue[V, K]) Remove(t *Task[V, K]) {
	q.dequeue(t)
	q.weight -= t.Weight
	q.reindex(t.keyQueue)
}

// Reschedule makes a waiting task wait for another time, as a new arrival. If that time has passed, the
// task becomes ready with the next Advance, which takes all such tasks in order.
func (q *Queue[V, K]) Reschedule(t *Task[V, K], due time.Duration) {
	q.detach(t)
	t.Due = due
	t.retry = false
	q.insertDelayed(t)
	q.reindex(t.keyQueue)
}

// DelayedTasks returns, by due time, the tasks that are not yet due for their first run.
func (q *Queue[V, K]) DelayedTasks() (tasks []*Task[V, K]) {
	q.timedTasks().walk(func(t *Task[V, K]) bool {
		if t.state == delayed {
			tasks = append(tasks, t)
		}
		return true
	})
	return tasks
}
