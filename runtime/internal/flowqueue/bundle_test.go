package flowqueue

import (
	"slices"
	"testing"
	"time"
)

func jobsOf(t *Task[*job, int]) []*job { return append([]*job{t.Value}, t.Value.followers...) }

// isSingle reports whether j has a Task that is sure to stay its own, as that of a task with a future does.
func (j *job) isSingle() bool { return j.task != nil && !j.task.MayBundle }

func splitBundle(bundle, first *Task[*job, int]) {
	j := bundle.Value
	j.task = first
	first.Value, first.Weight, first.Due = j, j.weight, j.due

	second := j.followers[0]
	second.task, second.followers = bundle, j.followers[1:]
	bundle.Value, bundle.Due = second, second.due
	j.followers = nil
}

// follow reports whether j has joined a bundle. Nothing follows on that, so nothing may be left to do.
func (h *history) follow(j *job) bool {
	m := h.m
	h.settle()
	leader := h.q.Find(j.key).BundleTarget()
	if leader == nil || !h.q.AddToBundle(leader, j.weight) {
		return false
	}
	h.note("AddToBundle: task, key, weight", int64(j.id), int64(j.key), j.weight)
	if m.nextAdmitted(append(slices.Clone(m.blocked), j)) != j {
		h.failf("AddToBundle admitted %v", j)
	}
	h.q.Recycle(j.task)
	j.task, leader.Value.followers = nil, append(leader.Value.followers, j)
	m.admit(j)
	if m.canStart() {
		h.failf("%v lets a batch start", j)
	}
	return true
}

func TestMostOfABatchIsOneBundle(t *testing.T) {
	rules := noLimits()
	rules.BatchSize, rules.BatchWait = 100, time.Second
	var q Queue[int, int]
	q.SetRules(rules)
	for range 300 {
		if leader := q.Find(0).BundleTarget(); leader == nil || !q.AddToBundle(leader, 0) {
			q.Offer(&Task[int, int]{MayBundle: true})
		}
	}
	for range 3 {
		var r Run[int, int]
		if !q.Pop(&r) || r.Size != 100 || len(r.Tasks) != 2 {
			t.Fatalf("a batch of %d has %d parts", r.Size, len(r.Tasks))
		}
	}
}
