package flowqueue

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// suspension is a run of the model that waits for another task.
type suspension struct {
	run      *Run[*job, int]
	key      int
	lendsKey bool // when it began to wait, its key could have several runs at a time, or it awaited a task of that key
	lent     bool
}

// suspensionOf returns nil for a run that does not wait.
func (m *model) suspensionOf(r *Run[*job, int]) *suspension {
	for _, s := range m.suspended {
		if s.run == r {
			return s
		}
	}
	return nil
}

func (m *model) suspend(r *Run[*job, int], key int) {
	m.suspended = append(m.suspended, &suspension{run: r, key: key, lendsKey: m.keyed && !m.runsOneAtATime(key)})
}

func (m *model) resume(s *suspension) {
	m.suspended = slices.DeleteFunc(m.suspended, func(other *suspension) bool { return other == s })
}

func (m *model) hasWorker() bool {
	return len(m.runs)-count(m.suspended, func(s *suspension) bool { return s.lent }) < m.rules.Workers
}

func (m *model) lentByKey(key int) int {
	return count(m.suspended, func(s *suspension) bool { return s.key == key && s.lendsKey && s.lent })
}

// mayResume counts no run that waits, not even one that keeps its key. That run may be waiting for a task
// which needs the worker of s.
func (m *model) mayResume(s *suspension) bool {
	waiting := count(m.suspended, func(other *suspension) bool { return other.key == s.key })
	return !s.lendsKey || m.runsOf(s.key)-waiting < m.limitsOf(s.key).Concurrency
}

// holdsKeyOf reports whether a run of key keeps j from starting.
func (m *model) holdsKeyOf(key int, j *job) bool {
	return m.runsOneAtATime(key) && j.key == key && slices.Contains(m.waiting, j)
}

// mayStartAhead reports whether j may start now, if it needs neither a worker nor its turn.
func (m *model) mayStartAhead(j *job) bool {
	return j.ready && m.poolAllowsGivenWorker() && m.keyAllows(j.key)
}

// startTime returns the bounds of the time from which j may start ahead. Neither is in the past.
func (m *model) startTime(j *job) (earliest, latest time.Duration) {
	if m.paused {
		return instant.Never, instant.Never
	}
	outOfDebt := m.now + m.budget.timeInDebt(m.rules.WeightRate)
	due := max(j.due, outOfDebt, m.keys[j.key].pausedUntil, m.breaker.allowsFrom(m.rules.Breaker))
	if !limited(m.rules.Rate) {
		return due, due
	}
	perNanosecond := m.rules.Rate.N
	shortest := time.Duration((token - m.tokens.most) / perNanosecond)
	longest := time.Duration((token - m.tokens.least + perNanosecond - 1) / perNanosecond)
	return max(due, m.now+shortest), max(due, m.now+longest)
}
