package flowqueue

import "slices"

// These steps of a history are those of a run that submits tasks to its own queue, and waits for them.

// exceed admits j, which Offer has refused.
func (h *history) exceed(j *job) {
	h.note("Exceed", int64(j.id))
	got := jobOf(h.q.Exceed(j.task))
	if want := h.m.admit(j); got != want {
		h.failf("%v stands for %v, want %v", got, j, want)
	}
}

// lendingStep moves a run to another stage of a wait, or starts a task for one that waits.
func (h *history) lendingStep() {
	m := h.m
	if len(m.runs) == 0 {
		return
	}
	r := pick(h, m.runs...).queued
	first := r.Tasks[0].Value
	switch s := m.suspensionOf(r); {
	case s == nil:
		h.note("Suspend", int64(first.id))
		h.q.Suspend(r)
		m.suspend(r, first.key)
		if h.oneIn(2) {
			h.shareKey(m.suspensionOf(r), pick(h, slices.Concat(m.waiting, m.active)...))
		}
		if h.oneIn(2) {
			h.lend(m.suspensionOf(r))
		}
	case h.oneIn(2):
		h.resume(s)
	case s.lent:
		h.reclaim(s)
	default:
		h.lend(s)
	}
}

// shareKey tells the queue which task a run waits for.
func (h *history) shareKey(s *suspension, awaited *job) {
	if awaited.task == nil {
		return
	}
	h.note("ShareKeyWith", int64(awaited.id))
	h.q.ShareKeyWith(s.run, awaited.task)
	if h.m.keyed && awaited.key == s.key {
		s.lendsKey = true
	}
}

// lend first tries to start a task ahead of the others, in a queue that allows that.
func (h *history) lend(s *suspension) {
	if !h.shape.keyed && !h.shape.batches && len(h.m.waiting) > 0 {
		if j := pick(h, h.m.waiting...); j.isSingle() {
			h.popTask(j)
		}
	}
	h.note("Lend", int64(s.run.Tasks[0].Value.id))
	h.q.Lend(s.run)
	s.lent = true
}

func (h *history) reclaim(s *suspension) {
	h.note("Reclaim", int64(s.run.Tasks[0].Value.id))
	h.q.Reclaim(s.run)
	s.lent = false
}

// resume does not ask MayResume, since a wait that ends early does not either.
func (h *history) resume(s *suspension) {
	if s.lent {
		h.reclaim(s)
	}
	h.note("Resume", int64(s.run.Tasks[0].Value.id))
	h.q.Resume(s.run)
	h.m.resume(s)
}

func (h *history) popTask(j *job) {
	h.check()
	h.note("PopTask", int64(j.id))
	r := &Run[*job, int]{}
	want := h.m.mayStartAhead(j)
	if got := h.q.PopTask(r, j.task); got != want {
		h.failf("PopTask returned %t for %v", got, j)
	}
	if !want {
		return
	}
	if len(r.Tasks) != 1 || !slices.Contains(r.Tasks, j.task) {
		h.failf("PopTask yielded %d tasks for %v", len(r.Tasks), j)
	}
	h.start(r, []*job{j})
}

// checkLending compares the answers of MayResume, HoldsKeyOf and StartTime.
func (h *history) checkLending() {
	q, m := h.q, h.m
	for _, s := range m.suspended {
		if got := q.MayResume(s.run); got != m.mayResume(s) {
			h.failf("MayResume is %t for %v", got, s.run.Tasks[0].Value)
		}
		for _, j := range slices.Concat(m.waiting, m.active, m.blocked) {
			if j.task == nil {
				continue
			}
			if got := q.HoldsKeyOf(s.run, j.task); got != m.holdsKeyOf(s.key, j) {
				h.failf("HoldsKeyOf is %t for %v and %v", got, s.run.Tasks[0].Value, j)
			}
		}
	}
	if h.shape.keyed || h.shape.batches {
		return
	}
	for _, j := range m.waiting {
		if !j.isSingle() {
			continue
		}
		earliest, latest := m.startTime(j)
		if got := max(q.StartTime(j.task), m.now); got < earliest || got > latest {
			h.failf("StartTime is %v for %v, want %v to %v", got, j, earliest, latest)
		}
	}
}
