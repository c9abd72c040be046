package flowpool

import (
	"container/heap"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
)

// wantedTimes has the due times that the submitters of a merged task still want. The task is due at
// the earliest, and one that cancels takes its own away. The pool's lock guards it.
type wantedTimes struct{ monotonic, wall dueTimes }

// wantedTime is a future's hold on its due time. Once the collector has found that the future is
// gone, nobody can cancel that time, and so no later one can become the earliest.
type wantedTime struct{ entry *dueTime }

// dueTime must not point to its future or its pool, or its finalizer would never run.
type dueTime struct {
	at         time.Duration
	index      int         // in the heap, or one of the two below
	futureGone atomic.Bool // its future has been collected, so nobody can cancel it
}

const (
	passedIndex  = -1 // its time has come
	ignoredIndex = -2 // it is not before the floor
)

// timesWithoutFinalizer is how many due times a task keeps before it asks the collector about more.
const timesWithoutFinalizer = 64

// dueTimes is the wanted times on one clock.
type dueTimes struct {
	passed   int // how many have come, and so are all alike
	coming   dueHeap
	hasFloor bool
	floor    time.Duration // the earliest that nobody can cancel any more
	sweepAt  int           // the length of coming at which to look for times whose futures are gone
}

func (w *wantedTimes) on(wall bool) *dueTimes {
	if wall {
		return &w.wall
	}
	return &w.monotonic
}

func (w *wantedTimes) add(due schedule.Due, c *schedule.Clock) *wantedTime {
	w.expire(c)
	wanted := &wantedTime{&dueTime{at: due.At}}
	times := w.on(due.OnWall)
	times.add(wanted.entry)
	if wanted.entry.index >= 0 && len(times.coming) > timesWithoutFinalizer {
		runtime.SetFinalizer(wanted, func(w *wantedTime) { w.entry.futureGone.Store(true) })
	}
	return wanted
}

func (w *wantedTimes) remove(wanted *wantedTime, onWall bool) {
	times := w.on(onWall)
	if index := wanted.entry.index; index == passedIndex {
		times.passed--
	} else if index >= 0 {
		heap.Remove(&times.coming, index)
	}
}

// absorb takes over the times of another task.
func (w *wantedTimes) absorb(other *wantedTimes) {
	w.monotonic.absorb(&other.monotonic)
	w.wall.absorb(&other.wall)
}

// earliest returns the earliest wanted time on the pool's clock, or 0 if that has passed.
func (w *wantedTimes) earliest(c *schedule.Clock) time.Duration {
	if w.monotonic.passed+w.wall.passed > 0 {
		return 0
	}
	return min(w.monotonic.earliest(), c.FromWall(w.wall.earliest()))
}

func (w *wantedTimes) expire(c *schedule.Clock) {
	w.monotonic.expire(c.Now())
	w.wall.expire(c.NowOnWall())
}

func (d *dueTimes) add(entry *dueTime) {
	if len(d.coming) >= d.sweepAt {
		d.sweep()
	}
	if d.hasFloor && entry.at >= d.floor {
		entry.index = ignoredIndex
		return
	}
	heap.Push(&d.coming, entry)
}

func (d *dueTimes) absorb(other *dueTimes) {
	d.passed += other.passed
	if other.hasFloor {
		d.lowerFloor(other.floor)
	}
	for _, entry := range other.coming {
		d.add(entry)
	}
}

func (d *dueTimes) lowerFloor(at time.Duration) {
	if !d.hasFloor || at < d.floor {
		d.hasFloor = true
		d.floor = at
	}
}

// sweep forgets the times that can no longer become the earliest. It runs each time that their
// number has doubled, so its cost for each is constant.
func (d *dueTimes) sweep() {
	for _, entry := range d.coming {
		if entry.futureGone.Load() {
			d.lowerFloor(entry.at)
		}
	}
	entries := d.coming
	d.coming = nil
	for _, entry := range entries {
		if d.hasFloor && entry.at >= d.floor {
			entry.index = ignoredIndex
		} else {
			heap.Push(&d.coming, entry)
		}
	}
	d.sweepAt = 2 * max(len(d.coming), timesWithoutFinalizer)
}

func (d *dueTimes) expire(now time.Duration) {
	for len(d.coming) > 0 && d.coming[0].at <= now {
		entry := d.coming[0]
		heap.Pop(&d.coming)
		entry.index = passedIndex
		d.passed++
	}
}

func (d *dueTimes) earliest() time.Duration {
	earliest := instant.Never
	if d.hasFloor {
		earliest = d.floor
	}
	if len(d.coming) > 0 {
		earliest = min(earliest, d.coming[0].at)
	}
	return earliest
}

// dueHeap is a heap.Interface with the earliest time first.
type dueHeap []*dueTime

func (h dueHeap) Len() int           { return len(h) }
func (h dueHeap) Less(i, j int) bool { return h[i].at < h[j].at }

func (h dueHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *dueHeap) Push(x any) {
	entry := x.(*dueTime)
	entry.index = len(*h)
	*h = append(*h, entry)
}

func (h *dueHeap) Pop() any {
	last := len(*h) - 1
	entry := (*h)[last]
	*h = slices.Delete(*h, last, last+1)
	return entry
}
