//go:build withpools

package contract

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// This file checks that no run of a flood starts when it must not. The bubble's clock stands still from the
// pool's decision to the start of the handler. Within one instant the order of events is unknown, so the
// checks allow any.

// floodProtections is what a flood knows of the limits on starts.
type floodProtections struct {
	sheds bool // its options may set a queue.max_wait that binds

	mu      sync.Mutex
	maxWait timeline[time.Duration]
	limit   timeline[int] // has each value of Stats.Limit under which a run has started
	common  floodOption   // the limits of a key that has none of its own
	keys    [stormKeys]floodKey
	runs    int
	holds   []floodHold
	// hasReachedLongestCooldown says that some breaker has opened for at least eight times the shortest cooldown.
	hasReachedLongestCooldown bool
	// cooldownSetAt is when an option last set the cooldown, which applies to an open breaker too.
	cooldownSetAt time.Time

	callers [stormSubmitters * stormTasksEach]floodCallers // by merge class
}

// floodKey is what a flood knows of one key.
type floodKey struct {
	own                floodOption
	concurrency, burst timeline[int]
	resumedAt          time.Time

	runs             int
	lastStart        time.Time
	startsAtThatTime int
}

// floodCallers is what a flood knows of the calls that submit the tasks of one merge class.
type floodCallers struct {
	underWay   int
	lastReturn time.Time
}

// floodHold is a time during which no run may start.
type floodHold struct {
	key         int // or wholePool
	from, until time.Time
	byBreaker   bool // and not by pools.Throttled
	// resumableFrom is the time from which ResumeKey ends it. For a pause, that is the start of the run.
	resumableFrom time.Time
}

// floodRun is a call of the handler.
type floodRun struct {
	ids          []int
	began, ended time.Time
	pause        time.Duration // the longest that its tasks have asked for
}

// timeline has the values that a setting has had, in order.
type timeline[V cmp.Ordered] struct {
	times  []time.Time
	values []V
}

func (l *timeline[V]) set(value V) {
	l.times = append(l.times, time.Now())
	l.values = append(l.values, value)
}

// since returns the values that the setting has had from the given time on.
func (l *timeline[V]) since(from time.Time) []V {
	i, _ := slices.BinarySearchFunc(l.times, from, time.Time.Compare)
	return l.values[max(i-1, 0):]
}

func (p *floodProtections) init(sheds bool) {
	p.sheds = sheds
	p.common.keyConcurrency = 1
}

// noteOptions precedes the call that gives the options to the pool, and returns them as that takes them.
func (f *flood) noteOptions(options []floodOption) (opts []pools.Option) {
	p := &f.protections
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, o := range options {
		opts = append(opts, o.option)
		p.common.takeKeyLimitsOf(o)
		if o.maxWait > 0 {
			p.maxWait.set(o.maxWait)
		}
		if o.cooldown > 0 {
			p.cooldownSetAt = time.Now()
		}
	}
	for key := range p.keys {
		p.keys[key].noteLimits(p.common)
	}
	return opts
}

// noteKeyOptions is noteOptions for ConfigureKey.
func (f *flood) noteKeyOptions(key int, options []floodOption) (opts []pools.Option) {
	p := &f.protections
	p.mu.Lock()
	defer p.mu.Unlock()
	k := &p.keys[key]
	k.own = floodOption{}
	for _, o := range options {
		opts = append(opts, o.option)
		k.own.takeKeyLimitsOf(o)
	}
	k.noteLimits(p.common)
	return opts
}

func (o *floodOption) takeKeyLimitsOf(other floodOption) {
	o.keyConcurrency = cmp.Or(other.keyConcurrency, o.keyConcurrency)
	o.keyBurst = cmp.Or(other.keyBurst, o.keyBurst)
}

func (k *floodKey) noteLimits(limits floodOption) {
	limits.takeKeyLimitsOf(k.own)
	k.concurrency.set(limits.keyConcurrency)
	k.burst.set(limits.keyBurst)
}

func (p *floodProtections) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

// noteLimit is told a bound on Stats.Limit, before anything that may lower that and at each start.
func (f *flood) noteLimit(limit int) {
	f.protections.locked(func() { f.protections.limit.set(limit) })
}

func (f *flood) noteResumeKey(key int) {
	f.protections.locked(func() { f.protections.keys[key].resumedAt = time.Now() })
}

func (f *flood) noteSubmitting(id int) {
	f.protections.locked(func() {
		f.tasks[id].submittedAt = time.Now()
		f.protections.callers[f.mergeClassOf(id)].underWay++
	})
}

func (f *flood) noteSubmitted(id int) {
	f.protections.locked(func() {
		callers := &f.protections.callers[f.mergeClassOf(id)]
		callers.underWay--
		callers.lastReturn = time.Now()
	})
}

func (f *flood) noteThrottled(id int) {
	h := &f.tasks[id]
	f.protections.locked(func() { h.run.pause = max(h.run.pause, h.delay) })
}

// mergeClassOf returns a number that two tasks share if they may merge.
func (f *flood) mergeClassOf(id int) int {
	switch h := &f.tasks[id]; {
	case f.ByGroup:
		return h.key*floodGroupsPerKey + h.group
	case f.Coalesce != "":
		return h.key
	default:
		return id
	}
}

// checkStart is told the tasks of a run that begins.
func (f *flood) checkStart(ids ...int) {
	f.noteLimit(f.currentLimit())
	p := &f.protections
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	run := &floodRun{ids: ids, began: now}
	for _, id := range ids {
		f.tasks[id].run = run
	}
	p.runs++
	if limit := slices.Max(p.limit.since(now)); p.runs > limit {
		f.t.Errorf("%d runs are under way with the tasks %v, but the limit is %d", p.runs, ids, limit)
	}
	key := f.tasks[ids[0]].key
	p.holds = slices.DeleteFunc(p.holds, p.isOverLocked)
	for _, hold := range p.holds {
		if (hold.key == wholePool || hold.key == key) && now.After(hold.from) {
			f.t.Errorf("the tasks %v start at %v, during %+v", ids, now, hold)
		}
	}
	if f.HasKeys() {
		f.checkKeyLimitsLocked(key)
	}
}

// currentLimit calls Stats only where it must, since the pool's lock hides some races.
func (f *flood) currentLimit() int {
	if f.Protected {
		return f.snapshot().Limit
	}
	return stormMaxWorkers
}

func (p *floodProtections) isOverLocked(hold floodHold) bool {
	wasResumed := hold.key != wholePool && !p.keys[hold.key].resumedAt.Before(hold.resumableFrom)
	wasChanged := hold.byBreaker && !p.cooldownSetAt.Before(hold.from)
	return wasResumed || wasChanged || !time.Now().Before(hold.until)
}

// checkWait demands that the first run of a task has begun before the last of its callers expired. attempt
// is the highest in that run.
func (f *flood) checkWait(id, attempt int) {
	h := &f.tasks[id]
	// A retry may have the value of a task that has merged into it.
	mayBeRetry := h.runs.Load() > 1 || f.Coalesce != "" && attempt > 1
	if !f.HasMaxWait() || mayBeRetry {
		return
	}
	p := &f.protections
	p.mu.Lock()
	defer p.mu.Unlock()
	callers := p.callers[f.mergeClassOf(id)]
	if callers.underWay > 0 {
		return // The time of that call's admission is unknown.
	}
	waited := h.run.began.Sub(callers.lastReturn)
	if most := slices.Max(p.maxWait.since(callers.lastReturn)); waited > most {
		f.t.Errorf("task %d starts after a wait of %v, but max_wait is %v", id, waited, most)
	}
}

func (f *flood) checkKeyLimitsLocked(key int) {
	k := &f.protections.keys[key]
	now := time.Now()
	k.runs++
	if most := slices.Max(k.concurrency.since(now)); k.runs > most {
		f.t.Errorf("the key %d has %d runs, but its concurrency is %d", key, k.runs, most)
	}
	if !k.lastStart.Equal(now) {
		k.lastStart = now
		k.startsAtThatTime = 0
	}
	k.startsAtThatTime++
	// A change of the rate may fill the bucket.
	if bursts := k.burst.since(now); len(bursts) == 1 && k.startsAtThatTime > bursts[0] {
		f.t.Errorf("the key %d starts %d runs at once, but its burst is %d", key, k.startsAtThatTime, bursts[0])
	}
}

// noteBodyEnd ends the run of a task, if that task is its last or has not returned.
func (f *flood) noteBodyEnd(id int, returned bool) {
	f.noteLimit(f.currentLimit())
	p := &f.protections
	p.mu.Lock()
	defer p.mu.Unlock()
	h := &f.tasks[id]
	run := h.run
	if returned && id != run.ids[len(run.ids)-1] {
		return
	}
	run.ended = time.Now()
	p.runs--
	key := wholePool
	if f.HasKeys() {
		key = h.key
		p.keys[key].runs--
	}
	if returned && run.pause > 0 {
		p.holds = append(p.holds, floodHold{key: key, from: run.ended, until: run.ended.Add(run.pause), resumableFrom: run.began})
	}
}

func (f *flood) noteOpening(key int, cooldown time.Duration) {
	p := &f.protections
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	p.holds = append(p.holds, floodHold{key: key, from: now, until: now.Add(cooldown), byBreaker: true, resumableFrom: now})
	if cooldown >= 8*ms {
		p.hasReachedLongestCooldown = true
	}
}
