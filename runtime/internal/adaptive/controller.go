package adaptive

import (
	"math"
	"time"
)

const (
	// startLimit is low enough for most backends, and five doublings away from 256.
	startLimit = 8
	// stepFactor is the size of a step. A smaller one is lost in noise, and a larger one strays
	// further from the best limit.
	stepFactor = 1.15
	// minGain is the least Δlog throughput / Δlog limit that justifies the higher of two limits. The
	// gain is 1 below a backend's capacity, and 0 or less above it.
	minGain = 0.4

	// A window has at least minRuns runs, so that rare long ones are in it, and minRunsPerLimit for
	// each unit of the limit, so that those left over from the previous limit matter little.
	minRuns         = 200
	minRunsPerLimit = 10
	// A window then goes on until the relative error of its cost is at most maxErrorPerStep of a
	// step. It stops at maxRunsPerLimit, since a few extreme runs can keep the error high for long.
	maxErrorPerStep = 0.18
	maxRunsPerLimit = 250
	// minWindowTime keeps a hiccup of the scheduler from deciding the limit for very short tasks.
	minWindowTime = 250 * time.Millisecond

	// minDoublingTime gives the backend time to show what a doubling did to it.
	minDoublingTime = time.Second
	// maxCostGrowth is how much doubling may raise the cost. Beyond the capacity, the cost doubles too.
	maxCostGrowth = 1.5
	// When a doubling fails, the limit is divided by the growth in cost to the power undoPower. A power
	// of 1 would find the capacity of a backend that queues, and 0.5 that of one that thrashes.
	undoPower = 0.75
	// maxDoublingUndone is two doublings, since the harm of one may show only after the next.
	maxDoublingUndone = 4
	// risesBeforeDoubling is more steps up in a row than noise is likely to cause near the best limit.
	risesBeforeDoubling = 8

	// Overload takes minOverloads runs and minOverloadShare of all, so that stray timeouts pass.
	minOverloads     = 10
	minOverloadShare = 0.1
	// restsAfterOverload puts off the next step up, which is likely to get more runs refused.
	restsAfterOverload = 1
	// restsAtBound puts off the next step away from a bound that has just proved to be the best limit.
	restsAtBound = 4

	// A difference is certain enough to act on early if it exceeds certainErrors standard errors, of
	// at least minRunsForError runs.
	certainErrors   = 3
	minRunsForError = 20
	// maxLatencyFall bounds one fall for a missed target, since load may not be what makes runs slow.
	maxLatencyFall = 2
)

// Bounds are what the user asks of the limit.
type Bounds struct {
	Min, Max int           // 1 <= Min <= Max
	Latency  time.Duration // the target for the mean run time, or 0 for none
}

// Outcome is how a run ended.
type Outcome uint8

const (
	Succeeded  Outcome = iota
	Overloaded         // it was throttled, or it timed out
	Failed             // it failed in a way that says nothing of load
)

// Run describes a run that has ended.
type Run struct {
	Began, Ended time.Duration // on the pool's clock
	Outcome      Outcome
	Tasks        int  // how many tasks succeeded in it: 1, or up to the size of a batch
	Limited      bool // as it ended, the limit was all that kept another run from starting
}

// Controller chooses the limit. It is not safe for concurrent use.
type Controller struct {
	bounds      Bounds
	limit       int
	missedAtMin bool

	now       time.Duration // the latest end of a run
	changedAt time.Duration // when the limit last changed
	window    window

	doubledFrom int  // the limit at which doubling began, or 0 while the controller takes steps
	earlier     sums // the windows since doubling began

	previousLimit int // the limit of the previous window, or 0 if there is none to compare with
	previousCost  float64
	rises         int // how many steps in a row have gone up
	rests         int // how many windows are to pass before the next step
}

// New returns a controller whose limit is 8, or the nearest that the bounds allow.
func New(bounds Bounds) *Controller {
	c := &Controller{bounds: bounds, now: math.MinInt64, changedAt: math.MinInt64}
	c.limit = c.withinBounds(startLimit)
	c.beginDoubling()
	return c
}

// Limit returns how many runs may be under way.
func (c *Controller) Limit() int { return c.limit }

// MissesTargetAtMin reports whether the last measurement at Min was above Latency.
func (c *Controller) MissesTargetAtMin() bool { return c.missedAtMin }

// SetBounds replaces the bounds, and moves the limit only as far as they require.
func (c *Controller) SetBounds(bounds Bounds) {
	old := c.bounds
	if bounds == old {
		return
	}
	if bounds.Min != old.Min || bounds.Latency != old.Latency {
		c.missedAtMin = false
	}
	wasNearMax := stepUp(c.limit) >= old.Max
	wasDoubling := c.doubledFrom > 0
	c.bounds = bounds
	c.forgetMeasurements()
	c.beginWindow(c.limit)
	if wasDoubling || wasNearMax && bounds.Max > old.Max {
		c.beginDoubling()
	}
}

// Record takes in a run that has ended, and may change the limit. Runs need be only roughly in order.
func (c *Controller) Record(run Run) {
	c.now = max(c.now, run.Ended)
	w := &c.window
	w.seen++
	// A run that began under an earlier limit is no evidence against this one.
	if run.Outcome == Overloaded && run.Began >= c.changedAt {
		w.overloads++
	}
	if w.seen > w.skip {
		w.add(run)
	}
	elapsed := c.now - w.began
	switch {
	case w.overloads >= minOverloads && w.overloads >= minOverloadShare*w.seen:
		c.lower(stepDown(c.limit))
		c.rests = restsAfterOverload
	case w.runs < float64(c.limit) || elapsed < minWindowTime:
		// It is too early to judge.
	case c.aboveTarget():
		if c.certainlyAboveTarget() || c.windowIsFull() {
			c.lowerForTarget()
		}
	case c.doubledFrom == 0:
		if c.windowIsFull() {
			c.step(run.Limited)
		}
	case elapsed >= minDoublingTime:
		c.double(run.Limited)
	}
}

func (c *Controller) aboveTarget() bool {
	return c.bounds.Latency > 0 && c.window.time > float64(c.bounds.Latency)*c.window.runs
}

func (c *Controller) certainlyAboveTarget() bool {
	w := &c.window
	return w.runs >= minRunsForError && w.meanTime()-certainErrors*w.meanTimeError() > float64(c.bounds.Latency)
}

func (c *Controller) windowIsFull() bool {
	w := &c.window
	limit := float64(c.limit)
	if w.runs < max(minRuns, minRunsPerLimit*limit) {
		return false
	}
	if w.tasks == 0 || w.runs >= maxRunsPerLimit*limit {
		return true
	}
	step := max(stepFactor-1, 1/limit)
	return w.costError() <= maxErrorPerStep*step
}

func (c *Controller) lowerForTarget() {
	excess := min(c.window.meanTime()/float64(c.bounds.Latency), maxLatencyFall)
	inProportion := int(math.Round(float64(c.limit) / excess))
	missedAt := c.limit
	measured := c.window
	hadRisen := c.rises > 0
	c.lower(min(inProportion, stepDown(c.limit)))
	// If a step up caused the miss, let the next step compare with this window, so that it can go on down
	// where fewer runs give as many successes. Otherwise the backend has slowed down, and a comparison
	// would credit the lower limit with its recovery.
	if hadRisen && c.limit < missedAt && measured.testsLimit() {
		c.previousLimit = missedAt
		c.previousCost = measured.cost()
	}
}

// lower answers overload or a missed target. If those persist at Min, load is not their cause, and
// the limit has far to go once they end.
func (c *Controller) lower(limit int) {
	wasAtMin := c.limit == c.bounds.Min
	c.forgetMeasurements()
	c.endWindow(limit)
	if wasAtMin {
		c.beginDoubling()
	}
}

// double judges the last doubling. A short window can pass it, but only a longer one can fail it.
func (c *Controller) double(limited bool) {
	w := &c.window
	if !limited || !w.testsLimit() {
		if w.runs >= minRunsForError {
			c.endWindow(c.limit)
		}
		return
	}
	if w.tasks < float64(c.limit) {
		return
	}
	if c.earlier.runs > 0 && w.cost() > maxCostGrowth*c.earlier.cost() {
		growth := w.cost() / c.earlier.cost()
		// The earlier windows may have been too short to show how much runs vary, so this one stands in.
		growthError := w.costError() * math.Sqrt(1+w.runs/c.earlier.runs)
		if w.runs >= minRuns && growth > maxCostGrowth*(1+certainErrors*growthError) {
			c.undoDoubling(growth)
			return
		}
		if !c.windowIsFull() {
			return
		}
	}
	if c.limit == c.bounds.Max {
		c.forgetMeasurements()
	}
	// Earlier windows that a slow start or an outage made costly would excuse every later doubling.
	if c.earlier.runs > 0 && c.earlier.cost() > maxCostGrowth*w.cost() {
		c.earlier = sums{}
	}
	c.earlier.merge(w.sums)
	c.endWindow(2 * c.limit)
}

func (c *Controller) undoDoubling(growth float64) {
	excess := min(math.Pow(growth, undoPower), maxDoublingUndone)
	limit := max(int(float64(c.limit)/excess), c.doubledFrom)
	c.forgetMeasurements()
	c.endWindow(limit)
}

// step ends a full window with a step towards the better of the last two limits.
func (c *Controller) step(limited bool) {
	if !limited || !c.window.testsLimit() {
		c.forgetMeasurements()
		c.endWindow(c.limit)
		return
	}
	if c.rests > 0 {
		c.rests--
		c.endWindow(c.limit)
		return
	}
	next := stepDown(c.limit)
	if c.higherIsBetter() {
		next = stepUp(c.limit)
		c.rises++
	} else {
		c.rises = 0
	}
	if c.withinBounds(next) == c.limit {
		c.forgetMeasurements()
		c.rests = restsAtBound
	} else {
		c.previousLimit = c.limit
		c.previousCost = c.window.cost()
	}
	c.endWindow(next)
	if c.rises >= risesBeforeDoubling {
		c.beginDoubling()
	}
}

// higherIsBetter compares the window with the previous one. Without one, it favours going up if
// there is room.
func (c *Controller) higherIsBetter() bool {
	if c.previousLimit == 0 {
		return c.limit < c.bounds.Max
	}
	limitChange := math.Log(float64(c.limit) / float64(c.previousLimit))
	costChange := math.Log(c.window.cost() / c.previousCost)
	gain := 1 - costChange/limitChange
	return gain > minGain
}

func (c *Controller) beginDoubling() {
	c.forgetMeasurements()
	c.doubledFrom = c.limit
	c.earlier = sums{}
}

// forgetMeasurements ends any doubling, and leaves the next window nothing to be compared with.
func (c *Controller) forgetMeasurements() {
	c.doubledFrom = 0
	c.previousLimit = 0
	c.rises = 0
	c.rests = 0
}

func (c *Controller) endWindow(nextLimit int) {
	if c.limit == c.bounds.Min && c.window.runs > 0 {
		c.missedAtMin = c.aboveTarget()
	}
	c.beginWindow(nextLimit)
}

func (c *Controller) beginWindow(limit int) {
	limit = c.withinBounds(limit)
	c.window = window{}
	if limit == c.limit {
		return
	}
	// The first runs to end show the old limit more than the new. Doubling cannot afford to skip them.
	if c.doubledFrom == 0 {
		c.window.skip = float64(max(limit, c.limit))
	}
	c.limit = limit
	c.changedAt = c.now
}

func (c *Controller) withinBounds(limit int) int { return min(max(limit, c.bounds.Min), c.bounds.Max) }

func stepUp(limit int) int   { return max(limit+1, int(math.Round(float64(limit)*stepFactor))) }
func stepDown(limit int) int { return min(limit-1, int(math.Round(float64(limit)/stepFactor))) }

// A window is what has been recorded since the last decision.
type window struct {
	sums                    // of the runs after the first skip
	began     time.Duration // when the first of those began
	limited   float64       // how many of those were Limited
	skip      float64
	seen      float64 // how many runs have ended, including the skipped ones
	overloads float64 // how many of those were Overloaded at this limit
}

func (w *window) add(run Run) {
	if w.runs == 0 {
		w.began = run.Began
	}
	if run.Limited {
		w.limited++
	}
	// A run counts as at least a nanosecond, so that no cost is zero.
	took := float64(max(run.Ended-run.Began, 1))
	tasks := 0.0
	if run.Outcome == Succeeded {
		tasks = float64(run.Tasks)
	}
	w.merge(sums{1, took, tasks, took * took, tasks * tasks, took * tasks})
}

// testsLimit reports whether the window shows what the limit achieves, which it does not when the
// limit was mostly unused or nothing succeeded.
func (w *window) testsLimit() bool { return w.limited > w.runs/2 && w.tasks > 0 }

// sums are totals over some runs, of their time in nanoseconds and their successful tasks.
type sums struct {
	runs, time, tasks                      float64
	timeSquared, tasksSquared, timeByTasks float64
}

func (s *sums) merge(other sums) {
	s.runs += other.runs
	s.time += other.time
	s.tasks += other.tasks
	s.timeSquared += other.timeSquared
	s.tasksSquared += other.tasksSquared
	s.timeByTasks += other.timeByTasks
}

func (s *sums) meanTime() float64 { return s.time / s.runs }
func (s *sums) cost() float64     { return s.time / s.tasks }

// meanTimeError is the standard error of meanTime.
func (s *sums) meanTimeError() float64 {
	residuals := s.timeSquared - s.time*s.meanTime()
	return math.Sqrt(max(residuals, 0)) / s.runs
}

// costError is the standard error of cost, as a fraction of it.
func (s *sums) costError() float64 {
	cost := s.cost()
	residuals := s.timeSquared - 2*cost*s.timeByTasks + cost*cost*s.tasksSquared
	return math.Sqrt(max(residuals, 0)) / s.time
}
