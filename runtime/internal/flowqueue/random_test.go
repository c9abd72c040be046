package flowqueue

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

var seeds = flag.Uint64("seeds", 25, "how many random histories of each shape to compare with the model")

// shape is what stays the same in a history.
type shape struct {
	name                                          string
	keyed, priority, scheduled, batches, coalesce bool
}

var shapes = []shape{
	{name: "plain"},
	{name: "priority", priority: true},
	{name: "scheduled", scheduled: true},
	{name: "batches", batches: true},
	{name: "keyed", keyed: true},
	{name: "keyed_scheduled", keyed: true, scheduled: true},
	{name: "keyed_batches", keyed: true, batches: true},
	{name: "coalescing", keyed: true, coalesce: true},
	{name: "coalescing_scheduled", keyed: true, coalesce: true, scheduled: true},
}

func TestQueueAgreesWithModel(t *testing.T) {
	for i, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			for seed := range *seeds {
				h := newHistory(t, s, seed, uint64(i))
				for range 300 {
					h.randomStep()
				}
				if seed%4 == 0 {
					h.stop()
				} else {
					h.drain()
				}
			}
		})
	}
}

// history does the same to a queue and to a model, as the queue's owner would.
type history struct {
	t      *testing.T
	shape  shape
	seed   uint64
	random *rand.Rand
	log    []event

	q     *Queue[*job, int]
	m     *model
	runs  []*Run[*job, int]
	alarm time.Duration
	jobs  int
	turns []turn // by key

	rated, weighted bool
}

type event struct {
	at     time.Duration
	what   string
	values []int64
}

// turn has the steps since which a key has had a task ready, and has been able to start it. A start resets both.
type turn struct{ readySince, ableSince int }

// orderedTable takes the order of a map out of a history, so that its seed repeats it.
type orderedTable struct{ keyTable[*job, int] }

func (o orderedTable) all() []*keyQueue[*job, int] {
	return slices.SortedFunc(slices.Values(o.keyTable.all()), func(a, b *keyQueue[*job, int]) int { return b.key - a.key })
}

func newHistory(t *testing.T, s shape, seed, stream uint64) *history {
	q, m := &Queue[*job, int]{}, &model{keyed: s.keyed, priority: s.priority, keys: make([]keyState, 1)}
	h := &history{t: t, shape: s, seed: seed, random: rand.New(rand.NewPCG(seed, stream)), q: q, m: m, alarm: instant.Never}
	h.rated, h.weighted = h.oneIn(2), !s.scheduled && !s.coalesce && h.oneIn(2)
	if s.keyed {
		ByKey(q)
		q.byKey, m.keys = orderedTable{q.byKey}, make([]keyState, pick(h, 2, 3, 6))
	} else if s.priority {
		q.ByPriority(cmp.Compare[int])
	}
	q.Unbundle = unbundle
	h.turns = make([]turn, len(m.keys))
	m.tokens.holdsToken = func() bool { return q.bucket.nextToken(q.rules.Rate) <= m.now }
	for key := range m.keys {
		m.keys[key].tokens.holdsToken = func() bool {
			l := q.byKey.get(key)
			return l == nil || l.bucket.nextToken(q.rules.KeyRate) <= m.now
		}
	}
	h.setRules(h.randomRules())
	return h
}

func pick[E any](h *history, choices ...E) E { return choices[h.random.IntN(len(choices))] }

func (h *history) oneIn(n int) bool { return h.random.IntN(n) == 0 }

// span returns one of few durations, so that moments often coincide.
func (h *history) span() time.Duration {
	return time.Duration(pick(h, 0, 1, 2, 5, 5, 10, 20, 60)) * time.Millisecond
}

func (h *history) randomRate() Rate {
	if !h.rated {
		return Rate{}
	}
	return Rate{N: pick[int64](h, 1, 3, 7, 30, math.MaxInt64), Burst: pick[int64](h, 1, 1, 2, 4), Per: modelPer}
}

func (h *history) randomRules() Rules {
	s := h.shape
	r := Rules{
		Workers: pick(h, 1, 2, 3, 8), Capacity: pick(h, 1, 2, 4, 12, math.MaxInt), Rate: h.randomRate(),
		KeyConcurrency: 1, KeyCapacity: math.MaxInt, WeightLimit: math.MaxInt64, BatchWeight: math.MaxInt64,
		Coalesce: s.coalesce, Scheduled: s.scheduled,
	}
	if s.keyed {
		r.KeyRate = h.randomRate()
		if !s.coalesce {
			r.KeyConcurrency, r.KeyCapacity = pick(h, 1, 1, 2, math.MaxInt), pick(h, 1, 2, 4, math.MaxInt)
		}
	}
	if h.weighted {
		r.WeightLimit = pick[int64](h, 4, 8, 20, math.MaxInt64)
	}
	if s.batches {
		r.BatchSize, r.BatchWait = pick(h, 1, 2, 3, 6, 6), h.span()
		if h.weighted {
			r.BatchWeight = pick[int64](h, 3, 7, math.MaxInt64)
		}
	}
	return r
}

// changeRules changes some of the rules, since a change of all would hide one that is overlooked.
func (h *history) changeRules() {
	r, other := h.m.rules, h.randomRules()
	changes := []func(){
		func() { r = other },
		func() { r.Workers = other.Workers },
		func() { r.Capacity = other.Capacity },
		func() { r.KeyConcurrency = other.KeyConcurrency },
		func() { r.KeyCapacity = other.KeyCapacity },
		func() { r.Rate = other.Rate },
		func() { r.KeyRate = other.KeyRate },
		func() { r.WeightLimit = other.WeightLimit },
		func() { r.BatchSize = other.BatchSize },
		func() { r.BatchWait = other.BatchWait },
	}
	pick(h, changes...)()
	h.setRules(r)
}

func (h *history) setRules(r Rules) {
	h.note(fmt.Sprintf("SetRules %+v", r))
	h.q.Advance(h.m.now)
	h.q.SetRules(r)
	h.m.setRules(r)
	for _, j := range slices.Clone(h.m.blocked) {
		if j.weight > r.WeightLimit {
			h.dismiss(j)
		}
	}
}

func (h *history) note(what string, values ...int64) {
	h.log = append(h.log, event{h.m.now, what, values})
}

func (h *history) failf(format string, args ...any) {
	h.t.Helper()
	var recent strings.Builder
	for _, e := range h.log[max(len(h.log)-40, 0):] {
		fmt.Fprintln(&recent, e.at, e.what, e.values)
	}
	h.t.Fatalf("seed %d: %s\nrules: %+v\n%s", h.seed, fmt.Sprintf(format, args...), h.m.rules, &recent)
}

func (j *job) String() string {
	if j == nil {
		return "none"
	}
	return fmt.Sprintf("task %d of key %d", j.id, j.key)
}

func jobOf(t *Task[*job, int]) *job {
	if t == nil {
		return nil
	}
	return t.Value
}

func (h *history) randomStep() {
	q, m := h.q, h.m
	if h.oneIn(3) {
		h.passTime()
	}
	key := h.random.IntN(len(m.keys))
	switch n := h.random.IntN(115); {
	case n >= 100:
		h.lendingStep()
	case n < 42 && len(m.waiting) < 20:
		h.submit(key)
	case n < 72 && len(h.runs) > 0:
		if r := pick(h, h.runs...); m.suspensionOf(r) == nil {
			h.finish(r, false)
		}
	case n < 74:
	case n < 76 && len(m.waiting) > 0:
		h.hurryOrReschedule(pick(h, m.waiting...))
	case n < 81 && len(m.waiting) > 0:
		j := pick(h, m.waiting...)
		if j.task == nil || j.task.MayBundle {
			break
		}
		h.note("Remove", int64(j.id))
		q.Remove(j.task)
		q.Recycle(j.task)
		m.waiting = without(m.waiting, j)
	case n < 84 && len(m.blocked) > 0:
		h.dismiss(pick(h, m.blocked...))
	case n < 86:
		h.pause(h.oneIn(3))
	case n < 88:
		h.note("Hurry")
		m.hurried = h.oneIn(3)
		q.Hurry(m.hurried)
	case n < 91:
		h.changeRules()
	case n < 93:
		h.checkWalk()
	case n < 95:
		h.sweep()
	case n < 98 && m.keyed:
		until := m.now + h.span()
		h.note("PauseKey: key, until", int64(key), int64(until))
		q.Advance(m.now)
		q.PauseKey(key, until)
		m.keys[key].pausedUntil = max(m.keys[key].pausedUntil, until)
	case m.keyed:
		h.note("ResumeKey", int64(key))
		q.Advance(m.now)
		q.ResumeKey(key)
		m.resumeKey(key)
	}
	h.settle()
}

// hurryOrReschedule does to j what an owner may do in a queue of this shape.
func (h *history) hurryOrReschedule(j *job) {
	switch {
	case j.task == nil || j.task.MayBundle:
	case h.shape.batches:
		h.note("HurryTask", int64(j.id))
		h.q.HurryTask(j.task)
		j.hurried = j.ready
	case h.shape.scheduled:
		j.due, j.retry = h.m.now+h.span()+1, false
		h.note("Reschedule: task, due", int64(j.id), int64(j.due))
		h.q.Reschedule(j.task, j.due)
		h.m.arrive(j)
	}
}

func (h *history) pause(paused bool) {
	h.note(fmt.Sprint("Pause ", paused))
	h.m.paused = paused
	h.q.Pause(paused)
}

// passTime goes to just before the alarm, to it or past it, or takes no notice of it.
func (h *history) passTime() {
	if h.alarm == instant.Never || h.oneIn(3) {
		h.advance(h.m.now + h.span())
	} else {
		h.advance(h.alarm + pick(h, -1, -1, 0, 0, 0, h.span()))
	}
}

func (h *history) advance(now time.Duration) {
	m := h.m
	m.advance(now, now-h.alarm)
	h.note("Advance")
	h.check()
	if now < h.alarm && (m.canStart() || m.nextAdmitted(m.blocked) != nil) {
		h.failf("NextDue was %v, but there is work at %v", h.alarm, now)
	}
}

func (h *history) submit(key int) {
	q, m := h.q, h.m
	h.jobs++
	j := &job{id: h.jobs, key: key, task: q.NewTask()}
	if m.priority {
		j.priority = h.random.IntN(3)
	}
	if h.weighted {
		j.weight = pick[int64](h, 0, 1, 1, 2, 4)
	}
	if m.rules.Scheduled {
		j.due, j.periodic = m.now+h.span()-time.Millisecond, h.oneIn(4)
	}
	t := j.task
	t.MayBundle = h.shape.batches && !h.oneIn(4)
	if t.MayBundle && h.follow(j) {
		return
	}
	t.Value, t.Key, t.Weight, t.Due, t.Periodic = j, j.key+j.priority, j.weight, j.due, j.periodic
	if h.offer(j) {
		return
	}
	h.settle()
	if h.offer(j) {
		return
	}
	if h.oneIn(5) {
		h.exceed(j)
		return
	}
	if len(m.blocked) >= 8 || h.oneIn(3) {
		q.Recycle(t)
		return
	}
	h.note("Block", int64(j.id))
	j.waiter.Task, m.blocked = t, append(m.blocked, j)
	q.Block(&j.waiter)
}

func (h *history) offer(j *job) (admitted bool) {
	m := h.m
	h.note("Offer: task, key, weight, due", int64(j.id), int64(j.key), j.weight, int64(j.due))
	next := m.nextAdmitted(append(slices.Clone(m.blocked), j))
	got := j
	if h.oneIn(2) || !h.q.Append(j.task) {
		got = jobOf(h.q.Offer(j.task))
	}
	if next == j {
		h.admit(j, got)
	} else if got != nil {
		h.failf("Offer admitted %v", j)
	}
	return got != nil
}

func (h *history) admit(j, got *job) {
	hadSlot := h.m.hasSlot() && h.m.hasKeySlot(j.key)
	switch want := h.m.admit(j); {
	case got != want:
		h.failf("%v stands for %v, want %v", got, j, want)
	case got != j:
		h.q.Recycle(j.task)
	case !hadSlot:
		if r := h.pop(); r == nil || r.Tasks[0] != j.task {
			h.failf("%v had no slot, and is not the next to start", j)
		}
	}
}

func (h *history) dismiss(j *job) {
	h.note("Dismiss", int64(j.id))
	h.q.Dismiss(&j.waiter)
	h.q.Recycle(j.task)
	h.m.blocked = without(h.m.blocked, j)
}

// settle starts and admits all that it can, and sets the alarm.
func (h *history) settle() {
	for h.pop() != nil || h.unblock() {
	}
	h.alarm = h.q.NextDue()
	if h.alarm <= h.m.now {
		h.failf("NextDue is %v, which is not in the future", h.alarm)
	}
}

func (h *history) unblock() bool {
	j := h.m.nextAdmitted(h.m.blocked)
	blocked, admitted := h.q.Unblock()
	if jobOf(blocked) != j {
		h.failf("Unblock admitted %v, want %v", jobOf(blocked), j)
	}
	if j != nil {
		h.note("Unblock", int64(j.id))
		h.m.blocked = without(h.m.blocked, j)
		h.admit(j, jobOf(admitted))
	}
	return j != nil
}

func (h *history) pop() *Run[*job, int] {
	h.check()
	m, r := h.m, &Run[*job, int]{}
	canStart, next := m.canStart(), make([][]*job, len(m.keys))
	for key := range next {
		if canStart {
			next[key] = m.nextRun(key)
		}
	}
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
	if want := next[key]; !slices.Equal(got, want) {
		h.failf("Pop yielded %v, want %v", got, want)
	}
	for other, turn := range h.turns {
		if turn.ableSince > 0 && turn.ableSince < h.turns[key].readySince {
			h.failf("key %d took the turn of key %d", key, other)
		}
	}
	h.note("Pop: first task, size", int64(got[0].id), int64(len(got)))
	m.start(got)
	h.runs, h.turns[key] = append(h.runs, r), turn{}
	return r
}

// finish ends a run. Unless it is the last, its tasks may come back.
func (h *history) finish(r *Run[*job, int], last bool) {
	q, m := h.q, h.m
	k := &m.keys[r.Tasks[0].Value.key]
	neverBegan, fails := !last && h.oneIn(10), !last && h.oneIn(2)
	if fails {
		q.TakeApart(r)
	}
	for _, t := range r.Tasks {
		j, due := t.Value, m.now+h.span()
		for _, each := range jobsOf(t) {
			m.active = without(m.active, each)
		}
		switch {
		case !neverBegan && fails && !h.oneIn(4):
			h.note("Again: task, due", int64(j.id), int64(due))
			merged := m.mergeTarget(j)
			if got := jobOf(q.Again(t, due)); got != merged {
				h.failf("Again merged %v, want %v", got, merged)
			} else if got != nil {
				q.Recycle(got.task)
			}
			j.due, j.retry, m.waiting = due, true, without(m.waiting, merged)
			m.enqueue(j)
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
		m.tokens.add(m.rules.Rate, token)
		k.tokens.add(m.rules.KeyRate, token)
	}
	q.End(r)
	m.runs--
	k.runs--
	h.runs = slices.DeleteFunc(h.runs, func(other *Run[*job, int]) bool { return other == r })
}

// check tells the queue the time only if it asks, compares the counters, and notes whose turn is owed.
func (h *history) check() {
	q, m := h.q, h.m
	if q.NeedsTime() {
		q.Advance(m.now)
	}
	type counters struct {
		Len, Delayed, BackingOff, Active int
		Weight                           int64
		HasWorker, Paused                bool
	}
	got := counters{q.Len(), q.Delayed(), q.BackingOff(), q.Active(), q.Weight(), q.HasWorker(), q.Paused()}
	want := counters{
		len(m.waiting),
		count(m.waiting, func(j *job) bool { return !j.ready && !j.retry }),
		count(m.waiting, func(j *job) bool { return !j.ready && j.retry }),
		len(m.active), m.weight(), m.hasWorker(), m.paused,
	}
	if got != want {
		h.failf("counters are %+v, want %+v", got, want)
	}
	h.checkLending()
	since := func(step *int, holds bool) {
		if !holds {
			*step = 0
		} else if *step == 0 {
			*step = len(h.log)
		}
	}
	for key := 0; m.keyed && key < len(h.turns); key++ {
		since(&h.turns[key].readySince, count(m.waiting, func(j *job) bool { return j.key == key && j.ready }) > 0)
		since(&h.turns[key].ableSince, m.nextRun(key) != nil)
	}
}

func (h *history) sweep() {
	h.note("Sweep")
	h.q.Sweep()
	least, most := 0, 0
	for key := range h.m.keys {
		surely, possibly := h.m.forgettable(key)
		if h.m.keyed && !surely {
			most++
			if !possibly {
				least++
			}
		}
	}
	if got := h.q.Keys(); got < least || got > most {
		h.failf("%d keys are remembered, want %d to %d", got, least, most)
	}
}

// drain sees every task to its end and every key forgotten, by the queue's own alarms alone.
func (h *history) drain() {
	q, m := h.q, h.m
	h.pause(false)
	for len(m.suspended) > 0 {
		h.resume(m.suspended[0])
	}
	h.settle()
	// Each wake-up needs a cause: a task that is due, a token, or a key's pause, token or batch.
	causes := func() int { return len(m.waiting) + 1 + 3*len(m.keys) }
	for spare := causes(); len(m.waiting)+len(m.blocked)+len(m.active) > 0; h.settle() {
		if len(h.runs) > 0 {
			h.finish(h.runs[0], true)
			spare = causes()
		} else if spare--; h.alarm == instant.Never || spare < 0 {
			h.failf("NextDue is %v, and does not lead to %v or %v", h.alarm, m.waiting, m.blocked)
		} else {
			h.advance(h.alarm)
		}
	}
	if h.alarm != instant.Never {
		h.failf("NextDue of an empty queue is %v", h.alarm)
	}
	for keys := q.Keys(); keys > 0; keys = q.Keys() {
		at := q.NextSweep()
		if at <= m.now || at == instant.Never {
			h.failf("NextSweep is %v with %d keys", at, keys)
		}
		h.advance(at)
		h.sweep()
		if q.Keys() == keys {
			h.failf("a sweep at NextSweep forgot nothing")
		}
	}
	if at := q.NextSweep(); at != instant.Never {
		h.failf("NextSweep is %v without keys", at)
	}
}
