package flowqueue

import (
	"slices"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// checkOrder compares the tasks of each key with the order in which they would run.
func (h *history) checkOrder(what string, tasks []*job, backoffsLast bool) {
	for key := range h.m.keys {
		var due, timed []*job
		for _, j := range h.m.waiting {
			if j.key == key && (j.ready || j.retry && !backoffsLast) {
				due = append(due, j)
			} else if j.key == key {
				timed = append(timed, j)
			}
		}
		slices.SortFunc(due, inOrder)
		slices.SortFunc(timed, byDue)
		got := slices.DeleteFunc(slices.Clone(tasks), func(j *job) bool { return j.key != key })
		if len(got) == len(due)+len(timed) && backoffsLast {
			slices.SortFunc(got[len(due):], byDue) // since those that are due together may come in any order
		}
		if want := append(due, timed...); !slices.Equal(got, want) {
			h.failf("%s has %v, want %v", what, got, want)
		}
	}
}

func (h *history) checkWalk() {
	var tasks []*job
	h.q.Walk(func(t *Task[*job, int]) bool {
		tasks = append(tasks, jobsOf(t)...)
		if !t.Waiting() {
			h.failf("%v says that it is not in the queue", t.Value)
		}
		return true
	})
	retriesComeFirst := slices.ContainsFunc(h.m.waiting, func(j *job) bool { return h.m.runsOneAtATime(j.key) })
	if !retriesComeFirst {
		h.checkOrder("Walk", tasks, true)
	} else if len(tasks) != len(h.m.waiting) || slices.ContainsFunc(h.m.waiting, func(j *job) bool { return !slices.Contains(tasks, j) }) {
		h.failf("Walk has %v, want %v", tasks, h.m.waiting)
	}
	for _, j := range slices.Concat(h.m.active, h.m.blocked) {
		if j.task != nil && j.task.Waiting() {
			h.failf("%v says that it is in the queue", j)
		}
	}
}

// stop purges the queue and then takes back what is left.
func (h *history) stop() {
	m := h.m
	for _, j := range slices.Clone(m.blocked) {
		h.dismiss(j)
	}
	periodic, oneOff := h.oneIn(2), h.oneIn(2)
	endOf := func(j *job) BackoffEnd { return BackoffEnd(j.id % 3) }
	doomed := func(j *job) bool {
		return j.periodic && periodic || !j.periodic && oneOff && !j.ready && !j.retry || !j.ready && j.retry && endOf(j) == GiveUp
	}
	want := count(m.waiting, doomed)
	backoff := func(t *Task[*job, int]) BackoffEnd { return endOf(t.Value) }
	purged := stepThrough(h.q.Purge(Purge[*job, int]{Periodic: periodic, Delayed: oneOff, Backoff: backoff}))
	if len(purged) != want || count(purged, doomed) != want {
		h.failf("Purge(%t, %t) took %v of %v", periodic, oneOff, purged, m.waiting)
	}
	m.waiting = slices.DeleteFunc(m.waiting, doomed)
	stillWaits := func(j *job) bool { return !j.ready && j.retry && endOf(j) == KeepWaiting }
	if got, want := h.q.BackingOff(), count(m.waiting, stillWaits); got != want {
		h.failf("%d tasks back off after the purge, want %d", got, want)
	}
	h.checkOrder("TakeBack", stepThrough(h.q.TakeBack), false)
	if h.q.Len() != 0 || h.q.NextDue() != instant.Never {
		h.failf("%d tasks are left, and NextDue is %v", h.q.Len(), h.q.NextDue())
	}
}

func stepThrough(step func() (*Task[*job, int], bool)) (jobs []*job) {
	for t, more := step(); more; t, more = step() {
		if t != nil {
			jobs = append(jobs, t.Value)
		}
	}
	return jobs
}
