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
	// Due is the time before which it must not start. The queue raises it to that of its
	// admission, and Again and Rearm set it anew.
	Due time.Duration
	// Periodic tasks keep their slots while they are active, and never merge.
	Periodic bool
	// MayBundle lets it become a bundle. Such a task is not periodic, and is never given to Remove.
	MayBundle bool

	retry     bool
	hurried   bool // see HurryTask
	state     state
	followers int
	lane      *lane[V, K]
	place     link[Task[V, K]] // in its lane's line, or among the timed
	serial    uint64
	// prev and next link the tasks of a lane that back off.
	prev, next *Task[V, K]
}

type state uint8

const (
	outside state = iota
	ready
	delayed
	backingOff
	active
)

// Waiting reports whether t is in the queue.
func (t *Task[V, K]) Waiting() bool { return t.state != outside && t.state != active }

// NewTask returns a zero task.
func (q *Queue[V, K]) NewTask() *Task[V, K] { return q.spareTasks.get() }

// Recycle takes back a task that is neither waiting nor active.
func (q *Queue[V, K]) Recycle(t *Task[V, K]) { q.spareTasks.put(t, q.rules.Capacity < math.MaxInt) }

// enter makes t wait in its lane, which is then to be refiled.
func (q *Queue[V, K]) enter(t *Task[V, K]) {
	l := t.lane
	q.waiting++
	l.slots++
	if q.rules.Coalesce && !t.Periodic {
		l.mergeable = t
	}
	q.file(t)
}

// leave undoes enter.
func (q *Queue[V, K]) leave(t *Task[V, K]) {
	l := t.lane
	q.unfile(t)
	q.waiting -= t.Size()
	l.slots -= t.Size()
	if l.mergeable == t {
		l.mergeable = nil
	}
}

// file puts t where its due time says.
func (q *Queue[V, K]) file(t *Task[V, K]) {
	switch {
	case t.Due <= q.now:
		q.join(t)
	case t.retry:
		q.fileBackingOff(t)
	default:
		q.fileDelayed(t)
	}
}

func (q *Queue[V, K]) fileBackingOff(t *Task[V, K]) {
	t.state = backingOff
	q.backingOff++
	t.next = t.lane.backoffs
	if t.next != nil {
		t.next.prev = t
	}
	t.lane.backoffs = t
	q.timed().insert(&t.place, t, t.Due, t.serial)
}

func (q *Queue[V, K]) fileDelayed(t *Task[V, K]) {
	t.state, t.serial = delayed, q.nextSerial()
	q.delayed++
	q.timed().insert(&t.place, t, t.Due, t.serial)
}

// endBackoff makes a task that backs off ready now. Its lane is then to be refiled.
func (q *Queue[V, K]) endBackoff(t *Task[V, K]) {
	q.unfile(t)
	t.Due = q.now
	q.join(t)
}

// join puts t in its lane's line. Retries go first, in the order of their first arrival.
func (q *Queue[V, K]) join(t *Task[V, K]) {
	if !t.retry {
		t.serial = q.nextSerial()
	}
	if t.state = ready; t.Periodic {
		q.readyPeriodic++
	}
	t.lane.line.insert(&t.place, t, t.rankInLine(), t.serial)
	t.lane.ready++
	t.lane.lineWeight += t.Weight
}

func (t *Task[V, K]) rankInLine() time.Duration {
	if t.retry {
		return 0
	}
	return 1
}

// unfile undoes file.
func (q *Queue[V, K]) unfile(t *Task[V, K]) {
	t.place.remove()
	switch t.state {
	case ready:
		t.lane.ready -= t.Size()
		if t.hurried {
			t.hurried = false
			t.lane.hurried--
		}
		if t.lane.lineWeight -= t.Weight; t.Periodic {
			q.readyPeriodic--
		}
	case delayed:
		q.delayed--
	default:
		q.backingOff--
		if t.prev == nil {
			t.lane.backoffs = t.next
		} else {
			t.prev.next = t.next
		}
		if t.next != nil {
			t.next.prev = t.prev
		}
		t.prev, t.next = nil, nil
	}
	t.state = outside
}

// Remove takes a waiting task out of the queue.
func (q *Queue[V, K]) Remove(t *Task[V, K]) {
	q.leave(t)
	q.weight -= t.Weight
	q.refile(t.lane)
}

// Reschedule makes a waiting task wait for another time, as a new arrival. If that time has passed, the
// task becomes ready with the next Advance, which takes all such tasks in order.
func (q *Queue[V, K]) Reschedule(t *Task[V, K], due time.Duration) {
	q.unfile(t)
	t.Due, t.retry = due, false
	q.fileDelayed(t)
	q.refile(t.lane)
}

// DelayedTasks returns, by due time, the tasks that are not yet due for their first run.
func (q *Queue[V, K]) DelayedTasks() (tasks []*Task[V, K]) {
	q.timed().walk(func(t *Task[V, K]) bool {
		if t.state == delayed {
			tasks = append(tasks, t)
		}
		return true
	})
	return tasks
}
