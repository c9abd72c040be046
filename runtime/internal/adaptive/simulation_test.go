package adaptive

import (
	"math"
	"math/rand/v2"
	"time"
)

// This file simulates pools that call one backend, event by event.
//
// A pool starts a run whenever it has a task and is below its limit. It tells its controller of
// each run as that ends, and the run is Limited if a task could start but for the limit. After a run
// that fails or is refused, the pool starts another at once. After a refusal that is the same task
// again, which calls the backend; otherwise a pool would gain by having its costly tasks refused.
//
// Each task has an amount of work, which is how long it takes on a backend with room for it. Work is
// log-normal with a mean of 100 ms. The kinds of backend differ in what they do beyond their capacity.

type backendKind string

const (
	// This backend works on as many calls as its capacity, and the rest wait in order of arrival.
	queues backendKind = "queues"
	// This backend works on all its n calls at once. While n is above the capacity, each advances at
	// (capacity/n)² of full speed, so the throughput is capacity/n of the best.
	thrashes backendKind = "thrashes"
	// This backend works on as many calls as its capacity. Any other ends as Overloaded after
	// quickFailureTime, and takes up no capacity.
	refuses backendKind = "refuses"
	// This backend works on every call at full speed.
	unlimited backendKind = "unlimited"
)

const (
	meanWork         = 100 * time.Millisecond
	quickFailureTime = 10 * time.Millisecond
	cacheHitTime     = time.Millisecond
	never            = time.Duration(math.MaxInt64)
)

// A span is the time from its start up to its end. The zero span is empty.
type span struct{ start, end time.Duration }

func (s span) has(t time.Duration) bool { return s.start <= t && t < s.end }

// A model describes the pools, their tasks and the backend.
type model struct {
	backend backendKind
	sigma   float64 // of the logarithm of the work
	pools   int
	target  time.Duration

	cacheHits     float64 // the share of tasks that succeed in cacheHitTime without the backend
	slowFailures  float64 // the share of calls that do all their work and then end as Failed
	quickFailures float64 // the share of tasks that end as Failed in quickFailureTime without the backend

	halved span // the capacity is half, rounded down; calls already being worked on go on
	longer span // new tasks have five times the work

	idle    span          // there is no backlog, and so no run is Limited
	trickle time.Duration // while idle, a task arrives this often; 0 for none

	outage        span // calls that begin in it end as outageOutcome after outageTime
	outageOutcome Outcome
	outageTime    time.Duration

	measured span // the runs that end in it are counted, and the simulation stops at its end
}

func (m *model) capacityAt(t time.Duration, full int) int {
	if m.halved.has(t) {
		return full / 2
	}
	return full
}

func (m *model) meanWorkAt(t time.Duration) time.Duration {
	if m.longer.has(t) {
		return 5 * meanWork
	}
	return meanWork
}

// A limiter is a Controller or a fixedLimit.
type limiter interface {
	Limit() int
	Record(Run)
}

type fixedLimit int

func (f fixedLimit) Limit() int { return int(f) }
func (fixedLimit) Record(Run)   {}

// A tally counts the runs that ended in the measured span.
type tally struct {
	runs, successes, refusals int
	successTime               time.Duration
}

// meanRunTime is that of the successful runs, so that quick failures cannot flatter it.
func (t tally) meanRunTime() float64 { return t.successTime.Seconds() / float64(t.successes) }

type call struct {
	due     time.Duration // when it ends, on the clock of the heap that it is in
	began   time.Duration
	work    time.Duration
	pool    int
	outcome Outcome
}

// callHeap has the call that is due first at index 0. It is several times faster than container/heap.
type callHeap []call

func (h *callHeap) push(c call) {
	*h = append(*h, c)
	calls := *h
	i := len(calls) - 1
	for i > 0 && calls[(i-1)/2].due > c.due {
		calls[i] = calls[(i-1)/2]
		i = (i - 1) / 2
	}
	calls[i] = c
}

func (h *callHeap) pop() call {
	calls := *h
	first := calls[0]
	size := len(calls) - 1
	last := calls[size]
	i := 0
	for child := 1; child < size; child = 2*i + 1 {
		if child+1 < size && calls[child+1].due < calls[child].due {
			child++
		}
		if last.due <= calls[child].due {
			break
		}
		calls[i] = calls[child]
		i = child
	}
	calls[i] = last
	*h = calls[:size]
	return first
}

type simulation struct {
	model
	random   *rand.Rand
	capacity int
	limiters []limiter
	running  []int // by pool
	refused  int   // how many tasks are to be tried again
	tally    tally

	now      time.Duration
	progress time.Duration // the work that a call would have done had it been served from the start
	served   callHeap      // the calls that the backend works on, due by progress
	waiting  []call        // the calls in the backend's queue
	outside  callHeap      // the calls that take no capacity, due by now
}

// capacityFor takes every capacity from 30 to 50 in turn, with both extremes among the first eight.
func capacityFor(seed int) int { return 30 + seed*10%21 }

// simulate runs the model from a cold start, with one limiter for each pool.
func simulate(m model, capacity, seed int, limiters []limiter) tally {
	s := &simulation{
		model:    m,
		random:   rand.New(rand.NewPCG(uint64(seed), 1)),
		limiters: limiters,
		running:  make([]int, len(limiters)),
	}
	// Every span begins and ends on a tick.
	const tick = 100 * time.Millisecond
	for s.now < s.measured.end {
		s.capacity = m.capacityAt(s.now, capacity)
		s.serveWaiting()
		for pool := range s.limiters {
			s.startRuns(pool)
			s.startTrickle(pool)
		}
		s.runUntil(s.now + tick)
	}
	return s.tally
}

func (s *simulation) runUntil(end time.Duration) {
	for {
		speed := s.speed()
		servedDue, outsideDue := never, never
		if len(s.served) > 0 {
			remaining := max(s.served[0].due-s.progress, 0)
			servedDue = s.now + time.Duration(float64(remaining)/speed)
		}
		if len(s.outside) > 0 {
			outsideDue = s.outside[0].due
		}
		next := min(servedDue, outsideDue, end)
		s.progress += time.Duration(float64(next-s.now) * speed)
		s.now = next
		switch next {
		case end:
			return
		case servedDue:
			ended := s.served.pop()
			s.serveWaiting()
			s.endRun(ended)
		default:
			s.endRun(s.outside.pop())
		}
	}
}

func (s *simulation) speed() float64 {
	if s.backend != thrashes || len(s.served) <= s.capacity {
		return 1
	}
	share := float64(s.capacity) / float64(len(s.served))
	return share * share
}

func (s *simulation) startRuns(pool int) {
	for !s.idle.has(s.now) && s.running[pool] < s.limiters[pool].Limit() {
		s.startRun(pool)
	}
}

func (s *simulation) startTrickle(pool int) {
	arrives := s.idle.has(s.now) && s.trickle > 0 && s.now%s.trickle == 0
	if arrives && s.running[pool] < s.limiters[pool].Limit() {
		s.startRun(pool)
	}
}

func (s *simulation) startRun(pool int) {
	s.running[pool]++
	c := call{began: s.now, pool: pool}
	isNew := s.refused == 0
	s.refused = max(s.refused-1, 0)
	if s.chance(s.slowFailures) {
		c.outcome = Failed
	}
	full := len(s.served) >= s.capacity
	switch {
	case s.outage.has(s.now):
		s.endAfter(c, s.outageTime, s.outageOutcome)
	case isNew && s.chance(s.cacheHits):
		s.endAfter(c, cacheHitTime, Succeeded)
	case isNew && s.chance(s.quickFailures):
		s.endAfter(c, quickFailureTime, Failed)
	case full && s.backend == refuses:
		s.endAfter(c, quickFailureTime, Overloaded)
	case full && s.backend == queues:
		c.work = s.drawWork()
		s.waiting = append(s.waiting, c)
	default:
		c.work = s.drawWork()
		s.serve(c)
	}
}

func (s *simulation) chance(share float64) bool { return share > 0 && s.random.Float64() < share }

func (s *simulation) drawWork() time.Duration {
	factor := math.Exp(s.sigma*s.random.NormFloat64() - s.sigma*s.sigma/2)
	return time.Duration(factor * float64(s.meanWorkAt(s.now)))
}

func (s *simulation) endAfter(c call, d time.Duration, outcome Outcome) {
	c.due = s.now + d
	c.outcome = outcome
	s.outside.push(c)
}

func (s *simulation) serve(c call) {
	c.due = s.progress + c.work
	s.served.push(c)
}

func (s *simulation) serveWaiting() {
	for len(s.waiting) > 0 && len(s.served) < s.capacity {
		s.serve(s.waiting[0])
		s.waiting = s.waiting[1:]
	}
}

func (s *simulation) endRun(c call) {
	limiter := s.limiters[c.pool]
	run := Run{Began: c.began, Ended: s.now, Outcome: c.outcome}
	run.Limited = !s.idle.has(s.now) && s.running[c.pool] >= limiter.Limit()
	if c.outcome == Succeeded {
		run.Tasks = 1
	}
	limiter.Record(run)
	s.count(run)
	if c.outcome == Overloaded {
		s.refused++
	}
	s.running[c.pool]--
	s.startRuns(c.pool)
}

func (s *simulation) count(run Run) {
	if !s.measured.has(run.Ended) {
		return
	}
	s.tally.runs++
	switch run.Outcome {
	case Succeeded:
		s.tally.successes++
		s.tally.successTime += run.Ended - run.Began
	case Overloaded:
		s.tally.refusals++
	}
}
