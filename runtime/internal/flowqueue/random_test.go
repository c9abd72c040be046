package flowqueue

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

var seeds = flag.Uint64("seeds", 40, "how many random histories of each shape to compare with the model")

// shape is what stays the same in a history.
type shape struct {
	name                                string
	keyed, priority, scheduled, batches bool

	coalesce bool // tasks merge by their key
	groups   bool // tasks merge by the groups that the owner gives them
	joins    bool // they also merge with active ones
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
	{name: "coalescing_joins", keyed: true, coalesce: true, joins: true},
	{name: "coalescing_batches", keyed: true, coalesce: true, batches: true},
	{name: "groups", groups: true},
	{name: "groups_joins", groups: true, joins: true},
	{name: "groups_scheduled", groups: true, scheduled: true},
	{name: "groups_batches_joins", groups: true, batches: true, joins: true},
	{name: "keyed_groups_joins", keyed: true, groups: true, joins: true},
	{name: "keyed_groups_scheduled", keyed: true, groups: true, scheduled: true},
	{name: "keyed_groups_batches", keyed: true, groups: true, batches: true},
	{name: "keyed_groups_batches_joins", keyed: true, groups: true, batches: true, joins: true},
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

	q      *Queue[*job, int]
	m      *model
	alarm  time.Duration
	jobs   int
	turns  []turn                                // by key
	groups [][groupsPerKey]MergeGroup[*job, int] // by key

	firstIdleKey time.Duration // its rank, when NextSweep was last called

	features
	inOutage bool // no run shows the service to be healthy
}

const groupsPerKey = 5

type event struct {
	at     time.Duration
	what   string
	values []int64
}

// turn has the steps since which a key has had a task ready, and has been able to start it. A start resets both.
type turn struct{ readySince, ableSince int }

// orderedTable takes the order of a map out of a history, so that its seed repeats it.
type orderedTable struct{ keyTable[*job, int] }

func (o orderedTable) all() []*KeyQueue[*job, int] {
	return slices.SortedFunc(slices.Values(o.keyTable.all()), func(a, b *KeyQueue[*job, int]) int { return b.key - a.key })
}

func newHistory(t *testing.T, s shape, seed, stream uint64) *history {
	q, m := &Queue[*job, int]{}, &model{keyed: s.keyed, priority: s.priority, keys: make([]keyState, 1)}
	h := &history{t: t, shape: s, seed: seed, random: rand.New(rand.NewPCG(seed, stream)), q: q, m: m, alarm: instant.Never, firstIdleKey: instant.Never}
	h.features = h.randomFeatures()
	if s.keyed {
		ByKey(q)
		q.byKey, m.keys = orderedTable{q.byKey}, make([]keyState, pick(h, 2, 3, 6))
	} else if s.priority {
		q.ByPriority(cmp.Compare[int])
	}
	q.SplitBundle = splitBundle
	h.turns = make([]turn, len(m.keys))
	h.groups = make([][groupsPerKey]MergeGroup[*job, int], len(m.keys))
	m.tokens.holdsToken = func() bool { return q.bucket.nextToken(q.rules.Rate) <= m.now }
	for key := range m.keys {
		m.keys[key].tokens.holdsToken = func() bool {
			l := q.byKey.get(key)
			return l == nil || l.bucket.nextToken(l.limits.Rate) <= m.now
		}
		m.keys[key].tokens.isFull = func() bool {
			l := q.byKey.get(key)
			return l == nil || l.bucket.fullAt(l.limits.Rate) <= m.now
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
	switch n := h.random.IntN(130); {
	case n >= 127 && h.ownLimits:
		h.setKeyLimits(key)
	case n >= 115 && len(m.runs) > 0:
		h.runningStep(pick(h, m.runs...))
	case n >= 100:
		h.lendingStep()
	case n < 42 && len(m.waiting) < 20:
		h.submit(key)
	case n < 72 && len(m.runs) > 0:
		if run := pick(h, m.runs...); m.suspensionOf(run.queued) == nil {
			h.finish(run, false)
		}
	case n < 74 && len(m.waiting) > 0:
		h.sealOrReweigh(pick(h, m.waiting...))
	case n < 74:
	case n < 76 && len(m.waiting) > 0:
		h.hurryOrReschedule(pick(h, m.waiting...))
	case n < 81 && len(m.waiting) > 0:
		if j := pick(h, m.waiting...); j.isSingle() {
			h.remove(j)
		}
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
		m.pauseKey(key, until)
	case m.keyed:
		h.note("ResumeKey", int64(key))
		q.Advance(m.now)
		if got := q.ResumeKey(key); got != m.resumeKey(key) {
			h.failf("ResumeKey returned %t", got)
		}
	}
	h.settle()
}

func (h *history) remove(j *job) {
	h.note("Remove", int64(j.id))
	h.q.Remove(j.task)
	h.q.Recycle(j.task)
	h.m.waiting = without(h.m.waiting, j)
}

// hurryOrReschedule does to j what an owner may do in a queue of this shape.
func (h *history) hurryOrReschedule(j *job) {
	switch {
	case !j.isSingle():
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

// sealOrReweigh does to j what an owner may do when another task comes to merge with it.
func (h *history) sealOrReweigh(j *job) {
	m := h.m
	switch {
	case !m.mayMerge(j, j):
	case !h.weighted || h.oneIn(3):
		h.note("Seal", int64(j.id))
		h.q.Seal(j.task)
		j.sealed = true
	default:
		weight := pick[int64](h, 0, 1, 2, 4)
		h.note("Reweigh: task, weight", int64(j.id), weight)
		hasRoom := len(m.blocked) == 0 && m.weight()-j.weight+weight <= m.rules.WeightLimit
		fits := weight <= j.weight || hasRoom
		if got := h.q.MayReweigh(j.task, weight); got != fits {
			h.failf("MayReweigh returned %t", got)
		}
		h.q.Reweigh(j.task, weight)
		j.weight = weight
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
	if h.shape.groups && !j.periodic {
		j.group = 1 + h.random.IntN(groupsPerKey)
		t.Group = &h.groups[key][j.group-1]
	}
	t.MayBundle = h.usesBundles() && !h.oneIn(4)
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

func (h *history) usesBundles() bool {
	s := h.shape
	return !s.priority && !s.scheduled && !s.coalesce && !s.groups && !h.hasBreaker()
}

func (h *history) offer(j *job) (admitted bool) {
	m := h.m
	h.note("Offer: task, key, weight, due", int64(j.id), int64(j.key), j.weight, int64(j.due))
	next := m.nextAdmitted(append(slices.Clone(m.blocked), j))
	got := j
	if h.oneIn(2) || !h.q.MayAppend() || !h.q.Append(h.q.Find(j.task.Key), j.task) {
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

// check tells the queue the time only if it asks, compares the counters, and notes whose turn is owed.
func (h *history) check() {
	q, m := h.q, h.m
	if q.NeedsTime() {
		q.Advance(m.now)
	}
	m.forgetFailures()
	type counters struct {
		Len, Delayed, BackingOff, Active   int
		Weight                             int64
		HasWorker, LacksOnlyWorker, Paused bool
	}
	got := counters{q.Len(), q.Delayed(), q.BackingOff(), q.Active(), q.Weight(), q.HasWorker(), q.LacksOnlyWorker(), q.Paused()}
	want := counters{
		len(m.waiting),
		count(m.waiting, func(j *job) bool { return !j.ready && !j.retry }),
		count(m.waiting, func(j *job) bool { return !j.ready && j.retry }),
		len(m.active), m.weight(), m.hasWorker(), m.lacksOnlyWorker(), m.paused,
	}
	if got != want {
		h.failf("counters are %+v, want %+v", got, want)
	}
	// The breaker of a key that can be forgotten counts until a sweep.
	if got, want := q.Broken(), m.broken(); got < want || got > want && !h.keyBreaker {
		h.failf("%d breakers are open, want %d", got, want)
	}
	h.checkLending()
	h.checkSweepIsSooner()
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

// checkSweepIsSooner fails if an owner that asks NextSweep only when it is told to would be late for a key.
func (h *history) checkSweepIsSooner() {
	first := h.q.idleKeys.firstRank()
	if first < h.firstIdleKey && !h.q.SweepIsSooner() {
		h.failf("the first idle key is due at %v and no longer at %v, but SweepIsSooner is false", first, h.firstIdleKey)
	}
	h.q.NextSweep()
	h.firstIdleKey = first
}

func (h *history) sweep() {
	h.note("Sweep")
	h.q.Advance(h.m.now)
	h.q.Sweep()
	if got, want := h.q.Broken(), h.m.broken(); got != want {
		h.failf("%d breakers are open after a sweep, want %d", got, want)
	}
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
	// Each wake-up needs a cause: a task that is due, the pool's token, budget or breaker, or a key's pause,
	// token, breaker or batch.
	causes := func() int { return len(m.waiting) + 3 + 4*len(m.keys) }
	for spare := causes(); len(m.waiting)+len(m.blocked)+len(m.active) > 0; h.settle() {
		if len(m.runs) > 0 {
			h.finish(m.runs[0], true)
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
	// A sweep may reach a key too early, if that has had tasks since it was first idle. The next one may not.
	for sweepsLeft := 2 * q.Keys(); q.Keys() > 0; sweepsLeft-- {
		q.Advance(m.now)
		at := q.NextSweep()
		if at <= m.now || at == instant.Never || sweepsLeft == 0 {
			h.failf("NextSweep is %v with %d keys, and %d sweeps left", at, q.Keys(), sweepsLeft)
		}
		h.advance(at)
		h.sweep()
	}
	if at := q.NextSweep(); at != instant.Never {
		h.failf("NextSweep is %v without keys", at)
	}
}
