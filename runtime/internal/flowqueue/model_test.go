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
	runs                     int
	suspended                []*suspension
	tokens                   modelBucket
	keys                     []keyState // a queue without keys uses the first
}

// job is a task of the model.
type job struct {
	id, key, priority int
	weight            int64
	due               time.Duration
	periodic, retry   bool
	ready, hurried    bool
	arrival           int // in its line, or before that among those not yet due

	task      *Task[*job, int] // nil while it follows another
	followers []*job
	waiter    Waiter[*job, int]
}

type keyState struct {
	runs        int
	pausedUntil time.Duration
	tokens      modelBucket
}

// modelPer is the Per of every rate, so that a modelBucket can count in parts of that.
const modelPer = 60 * time.Millisecond

// modelBucket is a token bucket. After a late timer its level is only known to lie between two bounds.
type modelBucket struct {
	least, most, surplus int64
	surplusUntil         time.Duration
	holdsToken           func() bool // settles the question where the bounds do not
}

const token = int64(modelPer)

func limited(r Rate) bool    { return r.Per > 0 && r.N < 1000 }
func fullLevel(r Rate) int64 { return int64(r.Burst) * token }

func (a *modelBucket) add(r Rate, amount int64) {
	a.least, a.most = min(a.least+amount, fullLevel(r)), min(a.most+amount, fullLevel(r)+a.surplus)
}

func (a *modelBucket) pass(r Rate, elapsed, late, now time.Duration) {
	if !limited(r) {
		return
	}
	if now >= a.surplusUntil {
		a.surplus = 0
	}
	if late > 0 {
		a.surplus = max(a.surplus, int64(r.N)*int64(min(late, 10*time.Millisecond)))
		a.surplusUntil = now + 10*time.Millisecond
	}
	a.add(r, int64(r.N)*int64(elapsed))
}

func (a *modelBucket) has(r Rate) bool {
	return !limited(r) || a.least >= token || a.most >= token && a.holdsToken()
}

func (a *modelBucket) take() { a.least, a.most = max(a.least-token, 0), a.most-token }

func (a *modelBucket) change(from, to Rate) {
	if from != to {
		a.surplus = 0
		if !limited(from) {
			a.least, a.most = fullLevel(to), fullLevel(to)
		}
		a.add(to, 0)
	}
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
		count(m.active, func(j *job) bool { return j.key == key && j.periodic }) < m.rules.KeyCapacity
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

func (m *model) poolAllows() bool {
	return !m.paused && m.hasWorker() && m.tokens.has(m.rules.Rate)
}

func (m *model) keyAllows(key int) bool {
	if !m.keyed {
		return true
	}
	k := &m.keys[key]
	backsOff := count(m.waiting, func(j *job) bool { return j.key == key && j.retry && !j.ready }) > 0
	return k.runs-m.lentByKey(key) < m.rules.KeyConcurrency && (m.rules.KeyConcurrency > 1 || !backsOff) &&
		k.pausedUntil <= m.now && k.tokens.has(m.rules.KeyRate)
}

// nextRun returns what a key would start if the pool allowed it, or nil.
func (m *model) nextRun(key int) []*job {
	line := m.line(key)
	if len(line) == 0 || !m.keyAllows(key) {
		return nil
	}
	r, n := m.rules, 1
	if r.BatchSize == 0 {
		return line[:1]
	}
	for n < len(line) && n < r.BatchSize && weightOf(line[:n+1]) <= r.BatchWeight {
		n++
	}
	full := n == r.BatchSize || n < len(line) || weightOf(line[:n]) >= r.BatchWeight
	hasHurried := slices.ContainsFunc(line, func(j *job) bool { return j.hurried })
	pressed := m.hurried || hasHurried || len(m.blocked) > 0 || !m.hasSlot() || !m.hasKeySlot(key)
	if full || pressed || line[0].retry || m.now-line[0].due >= r.BatchWait {
		return line[:n]
	}
	return nil
}

func (m *model) canStart() bool {
	if !m.poolAllows() {
		return false
	}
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

// mergeTarget returns the waiting task that j merges with, or nil.
func (m *model) mergeTarget(j *job) *job {
	for _, other := range m.waiting {
		if m.rules.Coalesce && other.key == j.key && !other.periodic && !j.periodic {
			return other
		}
	}
	return nil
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
	for key := range m.keys {
		m.keys[key].tokens.pass(m.rules.KeyRate, now-m.now, late, now)
	}
	m.now = now
	for _, j := range slices.SortedFunc(slices.Values(m.waiting), byDue) {
		if !j.ready && j.due <= now {
			m.arrive(j)
		}
	}
}

func (m *model) start(run []*job) {
	k := &m.keys[run[0].key]
	m.runs++
	k.runs++
	m.tokens.take()
	k.tokens.take()
	for _, j := range run {
		j.hurried = false
		m.waiting, m.active = without(m.waiting, j), append(m.active, j)
	}
}

func (m *model) resumeKey(key int) {
	m.keys[key].pausedUntil = 0
	for _, j := range m.waiting {
		if j.key == key && j.retry && !j.ready {
			j.due, j.ready = m.now, true
		}
	}
}

// forgettable reports whether a key surely can be forgotten, and whether it possibly can.
func (m *model) forgettable(key int) (surely, possibly bool) {
	k, r := &m.keys[key], m.rules.KeyRate
	ofKey := func(j *job) bool { return j.key == key }
	idle := count(m.waiting, ofKey)+count(m.blocked, ofKey)+k.runs == 0 && k.pausedUntil <= m.now
	return idle && (!limited(r) || k.tokens.least >= fullLevel(r)), idle && (!limited(r) || k.tokens.most >= fullLevel(r))
}

func (m *model) setRules(rules Rules) {
	m.tokens.change(m.rules.Rate, rules.Rate)
	for key := range m.keys {
		tokens := &m.keys[key].tokens
		surely, possibly := m.forgettable(key)
		tokens.change(m.rules.KeyRate, rules.KeyRate)
		// A key that is forgotten comes back as a new one, with a full bucket.
		if surely {
			tokens.least = fullLevel(rules.KeyRate)
		}
		if possibly {
			tokens.most = max(tokens.most, fullLevel(rules.KeyRate))
		}
	}
	m.rules = rules
}
