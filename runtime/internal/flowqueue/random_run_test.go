package flowqueue

import (
	"cmp"
	"slices"
	"time"
)

// These steps of a history are those of a run, from Pop to End.

func (h *history) pop() *Run[*job, int] {
	h.check()
	m, r := h.m, &Run[*job, int]{}
	canStart := m.canStart()
	possible := m.possibleRuns()
	if got := h.q.Pop(r); got != canStart {
		h.failf("Pop returned %t", got)
	} else if !got {
		return nil
	}
	var got []*job
	for _, t := range r.Tasks {
		got = append(got, jobsOf(t)...)
	}
	key := got[0].key
	if !slices.Equal(got, possible[key]) {
		h.failf("Pop yielded %v, want one of %v", got, possible)
	}
	for other, turn := range h.turns {
		if possible[other] != nil && turn.ableSince > 0 && turn.ableSince < h.turns[key].readySince {
			h.failf("key %d took the turn of key %d", key, other)
		}
	}
	h.note("Pop: first task, size", int64(got[0].id), int64(len(got)))
	h.start(r, got)
	h.turns[key] = turn{}
	return r
}

func (h *history) start(r *Run[*job, int], tasks []*job) {
	if got := r.IsProbe(); got != h.m.isProbing(tasks[0].key) {
		h.failf("IsProbe is %t for %v", got, tasks)
	}
	h.m.start(r, tasks)
}

// runningStep does one of the things that an owner may do before the end of a run.
func (h *history) runningStep(run *modelRun) {
	q, m := h.q, h.m
	switch n := h.random.IntN(6); {
	case n == 0:
		until := m.now + h.span()
		h.note("PauseKeyOf: key, until", int64(run.key), int64(until))
		q.Advance(m.now)
		q.PauseKeyOf(run.queued, until)
		m.pauseKey(run.key, until)
	case n == 1:
		h.record(run, h.randomVerdict())
	case n < 4:
		weight := pick[int64](h, -20, -2, -1, 0, 1, 2, 9)
		h.note("Spend", weight)
		q.Advance(m.now)
		q.Spend(weight)
		m.spend(weight)
	case h.shape.joins:
		t := pick(h, run.queued.Tasks...)
		h.note("Seal", int64(t.Value.id))
		q.Seal(t)
		t.Value.sealed = true
	}
}

// randomVerdict has long outages, so that breakers reach their longest cooldown.
func (h *history) randomVerdict() Verdict {
	if h.oneIn(12) {
		h.inOutage = !h.inOutage
	}
	if h.inOutage {
		return pick(h, Failing, Failing, Failing, Inconclusive)
	}
	return pick(h, Healthy, Healthy, Failing, Failing, Inconclusive)
}

// record gives the breakers the verdict of a run, unless they have it.
func (h *history) record(run *modelRun, verdict Verdict) {
	m := h.m
	if !h.hasBreaker() || run.hasVerdict {
		return
	}
	run.hasVerdict = true
	at := max(0, m.now-pick(h, 0, 0, 0, time.Millisecond))
	h.note("Record: key, verdict, time", int64(run.key), int64(verdict), int64(at))
	gotPool, gotKey := h.q.Record(run.queued, verdict, at)
	wantPool := m.breaker.record(m.rules.Breaker, run, verdict, at)
	wantKey := m.keys[run.key].breaker.record(m.rules.KeyBreaker, run, verdict, at)
	if gotPool != wantPool || gotKey != wantKey {
		h.failf("Record returned %+v and %+v, want %+v and %+v", gotPool, gotKey, wantPool, wantKey)
	}
}

// finish ends a run. Unless it is the last, its tasks may come back.
func (h *history) finish(run *modelRun, last bool) {
	q, m, r := h.q, h.m, run.queued
	neverBegan, fails := !last && h.oneIn(10), !last && h.oneIn(2)
	if neverBegan {
		h.record(run, Inconclusive)
	} else {
		h.record(run, h.randomVerdict())
	}
	if fails {
		q.TakeApart(r)
	}
	for _, t := range r.Tasks {
		j, due := t.Value, m.now+h.span()
		for _, each := range jobsOf(t) {
			m.active = without(m.active, each)
		}
		switch {
		case !neverBegan && fails && !j.sealed && !h.oneIn(4):
			h.again(j, due)
		case !neverBegan && !last && j.periodic && !h.oneIn(4):
			j.due, j.retry = due-time.Millisecond, false
			h.note("Rearm: task, due", int64(j.id), int64(j.due))
			q.Rearm(t, j.due)
			m.enqueue(j)
		default:
			h.note("Done", int64(j.id))
			q.Done(t)
			q.Recycle(t)
		}
	}
	if neverBegan {
		h.note("Refund")
		q.Refund(r)
		m.refund(run)
	}
	if h.hasBreaker() && h.oneIn(4) {
		h.listBehindBreaker(run)
	}
	q.End(r)
	m.end(run)
}

func (h *history) again(j *job, due time.Duration) {
	m := h.m
	h.note("Again: task, due", int64(j.id), int64(due))
	merged := m.waitingMergeTarget(j)
	if got := jobOf(h.q.Again(j.task, due)); got != merged {
		h.failf("Again merged %v, want %v", got, merged)
	} else if got != nil {
		h.q.Recycle(got.task)
	}
	j.due, j.retry, m.waiting = due, true, without(m.waiting, merged)
	m.enqueue(j)
}

// listBehindBreaker compares the answer of TasksBehindBreaker, and sometimes removes those tasks.
func (h *history) listBehindBreaker(run *modelRun) {
	wholePool := h.oneIn(2)
	h.note("TasksBehindBreaker")
	var got []*job
	for _, t := range h.q.TasksBehindBreaker(run.queued, wholePool) {
		got = append(got, t.Value)
	}
	want := h.m.behindBreaker(run.key, wholePool)
	byID := func(a, b *job) int { return cmp.Compare(a.id, b.id) }
	slices.SortFunc(got, byID)
	slices.SortFunc(want, byID)
	if !slices.Equal(got, want) {
		h.failf("TasksBehindBreaker(key %d, %t) has %v, want %v", run.key, wholePool, got, want)
	}
	if h.oneIn(5) {
		for _, j := range got {
			h.remove(j)
		}
	}
}
