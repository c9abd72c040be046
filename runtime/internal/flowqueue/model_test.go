package flowqueue

import (
	"cmp"
	"slices"
	"time"
)

// model says what a queue promises, with slices and scans. It shares no logic with the queue.
type model struct {
	rules           Rules
	keyed, priority bool
	now             time.Duration
	paused, hurried bool
	arrivals        int

	waiting, active, blocked []*job
	runs                     []*modelRun
	suspended                []*suspension
	tokens                   modelBucket
	budget                   modelBudget
	breaker                  modelBreaker
	keys                     []keyState // a queue without keys uses the first
}

// job is a task of the model.
type job struct {
	id, key, priority int
	group             int // among the tasks of its key, those with the same one merge; 0 for none
	weight            int64
	due               time.Duration
	periodic, retry   bool
	ready, hurried    bool
	sealed            bool // nothing merges with it any more
	arrival           int  // in its line, or before that among those not yet due

	task      *Task[*job, int] // nil while it follows another
	followers []*job
	waiter    Waiter[*job, int]
}

// modelRun is a run of the model.
type modelRun struct {
	queued     *Run[*job, int]
	key        int
	paid       int64 // to the budget
	hasVerdict bool
}

func count[E any](all []E, matches func(E) bool) (n int) {
	for _, e := range all {
		if matches(e) {
			n++
		}
	}
	return n
}

func without(jobs []*job, j *job) []*job {
	return slices.DeleteFunc(jobs, func(other *job) bool { return other == j })
}

func weightOf(jobs []*job) (sum int64) {
	for _, j := range jobs {
		sum += j.weight
	}
	return sum
}

func (m *model) weight() int64 { return weightOf(m.waiting) + weightOf(m.active) }

func (m *model) hasSlot() bool {
	return len(m.waiting)+count(m.active, func(j *job) bool { return j.periodic }) < m.rules.Capacity
}

func (m *model) hasKeySlot(key int) bool {
	return !m.keyed || count(m.waiting, func(j *job) bool { return j.key == key })+
		count(m.active, func(j *job) bool { return j.key == key && j.periodic }) < m.limitsOf(key).Capacity
}

// inOrder compares two tasks of one line.
func inOrder(a, b *job) int {
	switch {
	case a.priority != b.priority:
		return cmp.Compare(a.priority, b.priority)
	case a.retry == b.retry:
		return cmp.Compare(a.arrival, b.arrival)
	case a.retry:
		return -1
	}
	return 1
}

func (m *model) line(key int) (line []*job) {
	for _, j := range m.waiting {
		if j.key == key && j.ready {
			line = append(line, j)
		}
	}
	slices.SortFunc(line, inOrder)
	return line
}

func (m *model) poolAllows() bool { return m.hasWorker() && m.poolAllowsGivenWorker() }

func (m *model) poolAllowsGivenWorker() bool {
	if m.paused || m.budget.timeInDebt(m.rules.WeightRate) > 0 {
		return false
	}
	return m.breaker.allowsFrom(m.rules.Breaker) <= m.now && m.tokens.has(m.rules.Rate)
}

// nextRun returns what a key would start if the pool allowed it, or nil.
func (m *model) nextRun(key int) []*job {
	line := m.line(key)
	if len(line) == 0 || !m.keyAllows(key) {
		return nil
	}
	r := m.rules
	if r.BatchSize == 0 {
		return line[:1]
	}
	n := len(m.firstRunOf(line))
	full := n == r.BatchSize || n < len(line) || weightOf(line[:n]) >= r.BatchWeight
	hasHurried := slices.ContainsFunc(line, func(j *job) bool { return j.hurried })
	pressed := m.hurried || hasHurried || len(m.blocked) > 0 || !m.hasSlot() || !m.hasKeySlot(key)
	if full || pressed || line[0].retry || m.now-line[0].due >= r.BatchWait {
		return line[:n]
	}
	return nil
}

// firstRunOf returns as many of the first tasks of a line as fit in one run.
func (m *model) firstRunOf(line []*job) []*job {
	n := 1
	for n < len(line) && n < m.rules.BatchSize && weightOf(line[:n+1]) <= m.rules.BatchWeight {
		n++
	}
	return line[:n]
}

func (m *model) canStart() bool { return m.poolAllows() && m.someKeyHasRun() }

func (m *model) lacksOnlyWorker() bool {
	return !m.hasWorker() && m.poolAllowsGivenWorker() && m.someKeyHasRun()
}

func (m *model) someKeyHasRun() bool {
	for key := range m.keys {
		if m.nextRun(key) != nil {
			return true
		}
	}
	return false
}

func (m *model) startsAtOnce(j *job) bool {
	return !m.rules.Scheduled && m.rules.BatchSize == 0 && m.poolAllows() && m.keyAllows(j.key) &&
		!m.canStart() && len(m.active)+len(m.waiting)-m.rules.Workers < m.rules.Capacity
}

// nextAdmitted returns which of the candidates, given in order of arrival, is admitted next, or nil.
func (m *model) nextAdmitted(candidates []*job) *job {
	for _, j := range candidates {
		if m.mergeTarget(j) != nil {
			return j
		}
	}
	heldUp, slotIsAwaited := make([]bool, len(m.keys)), false
	for _, j := range candidates {
		if heldUp[j.key] {
			continue
		}
		heldUp[j.key] = true
		atOnce := m.startsAtOnce(j)
		switch {
		case !atOnce && (slotIsAwaited || !m.hasKeySlot(j.key)):
		case m.weight()+j.weight > m.rules.WeightLimit:
			return nil
		case atOnce || m.hasSlot():
			return j
		default:
			slotIsAwaited = true
		}
	}
	return nil
}

// admit returns the task that stands for j.
func (m *model) admit(j *job) *job {
	j.due = max(j.due, m.now)
	earlier := m.mergeTarget(j)
	if earlier == nil {
		m.enqueue(j)
		return j
	}
	if !earlier.ready && !earlier.retry && j.due < earlier.due {
		earlier.due = j.due
		m.arrive(earlier)
	}
	return earlier
}

func (m *model) enqueue(j *job) {
	m.waiting = append(m.waiting, j)
	m.arrive(j)
}

// arrive gives j its place. A retry keeps the one that it had.
func (m *model) arrive(j *job) {
	j.ready = j.due <= m.now
	if !j.retry {
		m.arrivals++
		j.arrival = m.arrivals
	}
}

func byDue(a, b *job) int {
	return cmp.Or(cmp.Compare(a.due, b.due), cmp.Compare(a.arrival, b.arrival))
}

func (m *model) advance(now, late time.Duration) {
	m.tokens.pass(m.rules.Rate, now-m.now, late, now)
	m.budget.add(m.rules.WeightRate, m.rules.WeightRate.N*int64(now-m.now))
	for key := range m.keys {
		m.keys[key].tokens.pass(m.limitsOf(key).Rate, now-m.now, late, now)
	}
	m.now = now
	for _, j := range slices.SortedFunc(slices.Values(m.waiting), byDue) {
		if !j.ready && j.due <= now {
			m.arrive(j)
		}
	}
}

func (m *model) start(queued *Run[*job, int], tasks []*job) {
	run := &modelRun{queued: queued, key: tasks[0].key}
	k := &m.keys[run.key]
	m.runs = append(m.runs, run)
	m.tokens.take()
	k.tokens.take()
	if limited(m.rules.WeightRate) {
		run.paid = weightOf(tasks)
	}
	m.spend(run.paid)
	m.breaker.begin(run, m.now)
	k.breaker.begin(run, m.now)
	for _, j := range tasks {
		j.hurried = false
		m.waiting, m.active = without(m.waiting, j), append(m.active, j)
	}
}

func (m *model) spend(weight int64) { m.budget.add(m.rules.WeightRate, -weight*token) }

func (m *model) refund(run *modelRun) {
	m.tokens.add(m.rules.Rate, token)
	m.keys[run.key].tokens.add(m.limitsOf(run.key).Rate, token)
	m.spend(-run.paid)
}

func (m *model) end(run *modelRun) {
	m.runs = slices.DeleteFunc(m.runs, func(other *modelRun) bool { return other == run })
}

func (m *model) setRules(rules Rules) {
	m.tokens.change(m.rules.Rate, rules.Rate)
	m.budget.change(m.rules.WeightRate, rules.WeightRate)
	for key := range m.keys {
		m.changeKeyRate(key, m.keys[key].limitsUnder(rules).Rate)
	}
	m.rules = rules
}
