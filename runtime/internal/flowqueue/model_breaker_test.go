package flowqueue

import (
	"slices"
	"time"
)

// modelBreaker is a breaker of the model.
type modelBreaker struct {
	failures    int // since the last success
	openings    int // likewise; it is open if there was any
	lastFailure time.Duration
	counted     []*modelRun // the runs that have begun since it last opened

	probeStarts []time.Duration // since it last opened
	owesProbe   bool            // a probe has shown nothing, and no other has begun since
}

func (b *modelBreaker) isOpen() bool { return b.openings > 0 }

func (b *modelBreaker) cooldown(rule BreakerRule) time.Duration {
	factors := []int{1, 1, 2, 4, 8} // by the number of openings
	return rule.Cooldown * time.Duration(factors[min(b.openings, len(factors)-1)])
}

func (b *modelBreaker) hasRecentFailure(rule BreakerRule, now time.Duration) bool {
	return b.failures > 0 && now-b.lastFailure < b.cooldown(rule)
}

// allowsFrom returns a time from which a run may start.
func (b *modelBreaker) allowsFrom(rule BreakerRule) time.Duration {
	if !b.isOpen() || b.owesProbe {
		return 0
	}
	if len(b.probeStarts) == 0 {
		return b.lastFailure + b.cooldown(rule)
	}
	return slices.Max(b.probeStarts) + rule.Cooldown
}

func (b *modelBreaker) begin(run *modelRun, now time.Duration) {
	b.counted = append(b.counted, run)
	if b.isOpen() {
		b.probeStarts = append(b.probeStarts, now)
		b.owesProbe = false
	}
}

func (b *modelBreaker) close() (wasOpen bool) {
	wasOpen = b.isOpen()
	b.failures = 0
	b.openings = 0
	return wasOpen
}

func (b *modelBreaker) record(rule BreakerRule, run *modelRun, verdict Verdict, at time.Duration) (change BreakerChange) {
	if rule.Failures == 0 || !slices.Contains(b.counted, run) {
		return change
	}
	switch verdict {
	case Healthy:
		change.Closed = b.close()
	case Inconclusive:
		b.owesProbe = true
	case Failing:
		b.failures++
		b.lastFailure = at
		if b.isOpen() || b.failures >= rule.Failures {
			change.Exhausted = b.cooldown(rule) == 8*rule.Cooldown
			b.open()
			change.Cooldown = b.cooldown(rule)
		}
	}
	return change
}

func (b *modelBreaker) open() {
	b.openings++
	b.counted = nil
	b.probeStarts = nil
	b.owesProbe = false
}

func (m *model) broken() int {
	n := count(m.keys, func(k keyState) bool { return k.breaker.isOpen() })
	if m.breaker.isOpen() {
		n++
	}
	return n
}

// isProbing reports whether the next run of a key is a probe.
func (m *model) isProbing(key int) bool { return m.breaker.isOpen() || m.keys[key].breaker.isOpen() }

// untriedRun returns what a probe of a key prefers to start, or nil.
func (m *model) untriedRun(key int) []*job {
	line := m.line(key)
	if line[0].retry && m.runsOneAtATime(key) {
		return nil
	}
	line = slices.DeleteFunc(line, func(j *job) bool { return j.retry })
	if len(line) == 0 {
		return nil
	}
	return m.firstRunOf(line)
}

// possibleRuns returns by key what may start next, if the pool allows a start. Turns decide among them.
func (m *model) possibleRuns() [][]*job {
	runs := make([][]*job, len(m.keys))
	untried := make([][]*job, len(m.keys))
	hasUntried := false
	for key := range m.keys {
		runs[key] = m.nextRun(key)
		if runs[key] != nil && m.isProbing(key) {
			untried[key] = m.untriedRun(key)
		}
		if untried[key] != nil {
			runs[key] = untried[key]
			hasUntried = true
		}
	}
	if m.breaker.isOpen() && hasUntried {
		return untried
	}
	return runs
}

// behindBreaker returns the tasks that wait for the breaker of a key, or for that of the whole pool.
func (m *model) behindBreaker(key int, wholePool bool) (tasks []*job) {
	for _, j := range m.waiting {
		if (wholePool || j.key == key) && (j.ready || j.retry) && !j.periodic {
			tasks = append(tasks, j)
		}
	}
	return tasks
}
