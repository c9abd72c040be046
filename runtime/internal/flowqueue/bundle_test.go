package flowqueue

import (
	"slices"
	"testing"
	"time"
)

func jobsOf(t *Task[*job, int]) []*job { return append([]*job{t.Value}, t.Value.followers...) }

func unbundle(bundle *Task[*job, int], followers []*Task[*job, int]) {
	for i, j := range bundle.Value.followers {
		j.task = followers[i]
		j.task.Value, j.task.Weight, j.task.Due = j, j.weight, j.due
	}
	bundle.Value.followers = nil
}

// follow reports whether j has joined a bundle. Nothing follows on that, so nothing may be left to do.
func (h *history) follow(j *job) bool {
	m := h.m
	h.settle()
	leader := h.q.AddToBundle(j.key, j.weight)
	if leader == nil {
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
		if q.AddToBundle(0, 0) == nil {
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
