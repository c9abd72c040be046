package flowqueue

import "time"

// keyState is what the model knows of a key, besides its tasks and runs.
type keyState struct {
	own         KeyLimits
	pausedUntil time.Duration
	tokens      modelBucket
	breaker     modelBreaker
}

func (k *keyState) limitsUnder(rules Rules) KeyLimits {
	limits := KeyLimits{Concurrency: rules.KeyConcurrency, Capacity: rules.KeyCapacity, Rate: rules.KeyRate}
	if k.own.Concurrency > 0 {
		limits.Concurrency = k.own.Concurrency
	}
	if k.own.Capacity > 0 {
		limits.Capacity = k.own.Capacity
	}
	if k.own.Rate.N > 0 {
		limits.Rate = k.own.Rate
	}
	return limits
}

func (m *model) limitsOf(key int) KeyLimits { return m.keys[key].limitsUnder(m.rules) }

func (m *model) runsOneAtATime(key int) bool { return m.keyed && m.limitsOf(key).Concurrency == 1 }

func (m *model) runsOf(key int) int {
	return count(m.runs, func(run *modelRun) bool { return run.key == key })
}

func (m *model) keyAllows(key int) bool {
	k := &m.keys[key]
	limits := m.limitsOf(key)
	backsOff := count(m.waiting, func(j *job) bool { return j.key == key && j.retry && !j.ready }) > 0
	switch {
	case k.pausedUntil > m.now:
		return false
	case !m.keyed:
		return true
	case m.runsOf(key)-m.lentByKey(key) >= limits.Concurrency:
		return false
	case backsOff && m.runsOneAtATime(key):
		return false
	}
	return k.breaker.allowsFrom(m.rules.KeyBreaker) <= m.now && k.tokens.has(limits.Rate)
}

func (m *model) pauseKey(key int, until time.Duration) {
	m.keys[key].pausedUntil = max(m.keys[key].pausedUntil, until)
}

func (m *model) resumeKey(key int) (wasBroken bool) {
	k := &m.keys[key]
	k.pausedUntil = 0
	for _, j := range m.waiting {
		if j.key == key && j.retry && !j.ready {
			j.due, j.ready = m.now, true
		}
	}
	return k.breaker.close()
}

func (m *model) setKeyLimits(key int, own KeyLimits) {
	changed := keyState{own: own}
	m.changeKeyRate(key, changed.limitsUnder(m.rules).Rate)
	m.keys[key].own = own
}

// changeKeyRate precedes a change of the limits of a key.
func (m *model) changeKeyRate(key int, to Rate) {
	tokens := &m.keys[key].tokens
	surely, possibly := m.forgettable(key)
	tokens.change(m.limitsOf(key).Rate, to)
	// A key that is forgotten comes back as a new one, with a full bucket.
	if surely {
		tokens.least = fullLevel(to)
	}
	if possibly {
		tokens.most = max(tokens.most, fullLevel(to))
	}
}

// forgettable reports whether a key surely can be forgotten, and whether it possibly can.
func (m *model) forgettable(key int) (surely, possibly bool) {
	k := &m.keys[key]
	ofKey := func(j *job) bool { return j.key == key }
	isIdle := count(m.waiting, ofKey)+count(m.blocked, ofKey)+m.runsOf(key) == 0
	if !isIdle || k.pausedUntil > m.now || k.breaker.hasRecentFailure(m.rules.KeyBreaker, m.now) {
		return false, false
	}
	rate := m.limitsOf(key).Rate
	if !limited(rate) {
		return true, true
	}
	return k.tokens.least >= fullLevel(rate), k.tokens.most >= fullLevel(rate)
}

// forgetFailures closes the breaker of each key that can be forgotten.
func (m *model) forgetFailures() {
	for key := range m.keys {
		k := &m.keys[key]
		if k.breaker.failures == 0 {
			continue
		}
		surely, possibly := m.forgettable(key)
		if surely || possibly && k.tokens.isFull() {
			k.breaker.close()
		}
	}
}
