package schedule

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// modelTask serves the queue as both future and job.
type modelTask struct {
	arrival   int
	due       time.Duration
	hasFuture bool
	cancelled bool
}

func (task *modelTask) isTombstone() bool { return task.cancelled }

func compareTurns(a, b *modelTask) int {
	return cmp.Or(cmp.Compare(a.due, b.due), cmp.Compare(a.arrival, b.arrival))
}

// modelRun does the same to a queue and to a sorted slice.
type modelRun struct {
	*testing.T
	random   *rand.Rand
	dueTimes int // few give many ties
	queue    Queue[modelTask, *modelTask]
	model    []*modelTask
	arrivals int
}

func (r *modelRun) randomDue() time.Duration { return time.Duration(r.random.IntN(r.dueTimes) - 1) }

func (r *modelRun) push() {
	r.arrivals++
	task := &modelTask{arrival: r.arrivals, due: r.randomDue(), hasFuture: r.random.IntN(3) > 0}
	if task.hasFuture {
		r.queue.PushFuture(task.due, task)
	} else {
		r.queue.PushJob(task.due, task)
	}
	i, _ := slices.BinarySearchFunc(r.model, task, compareTurns)
	r.model = slices.Insert(r.model, i, task)
}

// isTask reports whether the queue has given want, in the form in which it was pushed.
func isTask(want, future, job *modelTask) bool {
	if want.hasFuture {
		return future == want && job == nil
	}
	return future == nil && job == want
}

func (r *modelRun) pop() {
	if len(r.model) == 0 {
		return
	}
	want := r.model[0]
	r.model = r.model[1:]
	firstDue, firstFuture := r.queue.First()
	var job *modelTask
	due, future := r.queue.Pop(&job)
	if due != want.due || !isTask(want, future, job) {
		r.Fatalf("Pop gave %v, %+v, %+v; want %+v", due, future, job, want)
	}
	if firstDue != due || firstFuture != future {
		r.Fatalf("First gave %v, %+v; want %+v", firstDue, firstFuture, want)
	}
}

func (r *modelRun) cancel() {
	if len(r.model) > 0 {
		task := r.model[r.random.IntN(len(r.model))]
		task.cancelled = task.hasFuture
	}
}

func (r *modelRun) sweep() {
	r.queue.Sweep((*modelTask).isTombstone)
	r.model = slices.DeleteFunc(r.model, (*modelTask).isTombstone)
}

func (r *modelRun) move() {
	for _, task := range r.model {
		if task.hasFuture && r.random.IntN(2) == 0 {
			task.due = r.randomDue()
		}
	}
	r.queue.Move(func(task *modelTask) time.Duration { return task.due })
	slices.SortFunc(r.model, compareTurns)
}

func (r *modelRun) checkCounts() {
	if got := r.queue.Len(); got != len(r.model) {
		r.Fatalf("Len is %d, want %d", got, len(r.model))
	}
	now := r.randomDue()
	want := 0
	for _, task := range r.model {
		if task.due <= now && !task.cancelled {
			want++
		}
	}
	if got := r.queue.CountDue(now, (*modelTask).isTombstone); got != want {
		r.Fatalf("CountDue(%v) is %d, want %d", now, got, want)
	}
}

func (r *modelRun) checkWalk() {
	limit := r.random.IntN(2*len(r.model) + 1)
	seen := 0
	for future, job := range r.queue.All {
		if seen == limit {
			break
		}
		if !isTask(r.model[seen], future, job) {
			r.Fatalf("All gave %+v, %+v at %d; want %+v", future, job, seen, r.model[seen])
		}
		seen++
	}
	if want := min(limit, len(r.model)); seen != want {
		r.Fatalf("All gave %d tasks, want %d", seen, want)
	}
}

// checkReleased fails if h keeps a task that has left it, or more pages than it may need soon.
func (r *modelRun) checkReleased(h *turnHeap[*modelTask]) {
	slots := len(h.pages) * pageSize
	if slots > h.count+2*pageSize {
		r.Fatalf("%d entries have %d slots", h.count, slots)
	}
	for i := h.count; i < slots; i++ {
		if h.at(i).value != nil {
			r.Fatalf("slot %d keeps its task, with %d entries", i, h.count)
		}
	}
}

func TestQueueAgreesWithASortedSlice(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := &modelRun{T: t, random: rand.New(rand.NewPCG(seed, 0)), dueTimes: 2 << (2 * seed)}
			// The queue grows and shrinks by bursts, some of a few tasks and some of several pages.
			repeated := []func(){r.push, r.push, r.pop, r.cancel}
			single := []func(){r.sweep, r.move, r.checkWalk}
			for range 60 {
				step := repeated[r.random.IntN(len(repeated))]
				for range r.random.IntN(2 << r.random.IntN(11)) {
					step()
				}
				single[r.random.IntN(len(single))]()
				r.checkCounts()
				r.checkReleased(&r.queue.futures)
				r.checkReleased(&r.queue.jobs)
			}
			for len(r.model) > 0 {
				r.pop()
			}
			r.checkCounts()
			r.checkReleased(&r.queue.futures)
			r.checkReleased(&r.queue.jobs)
		})
	}
}
