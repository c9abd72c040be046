package flowqueue

import "time"

// This file joins the breakers of the pool and of its keys to the queue. A key gets its breaker at its
// first failure.

// Broken returns how many breakers are open.
func (q *Queue[V, K]) Broken() int { return q.broken }

// IsProbe reports whether a breaker was open when r began.
func (r *Run[V, K]) IsProbe() bool { return r.isProbe }

// Key returns the key of r, in a queue with keys.
func (r *Run[V, K]) Key() K { return r.keyQueue.key }

func (k *KeyQueue[V, K]) isBroken() bool { return k.breaker != nil && k.breaker.open }

// beginBehindBreakers notes that r starts.
func (q *Queue[V, K]) beginBehindBreakers(r *Run[V, K]) {
	k := r.keyQueue
	r.isProbe = q.breaker.open || k.isBroken()
	r.poolTicket = q.breaker.begin(q.now)
	r.keyTicket = 0
	if k.breaker != nil {
		r.keyTicket = k.breaker.begin(q.now)
	}
}

// Record gives the breakers the verdict of r, whose handler returned at the given time. In a queue with
// a breaker it comes once for each run, before End.
func (q *Queue[V, K]) Record(r *Run[V, K], verdict Verdict, at time.Duration) (pool, key BreakerChange) {
	if q.rules.Breaker.Failures > 0 {
		pool = q.record(&q.breaker, q.rules.Breaker, r.poolTicket, verdict, at)
	}
	k := r.keyQueue
	if k.breaker == nil && verdict == Failing && q.rules.KeyBreaker.Failures > 0 {
		k.breaker = &breaker{}
	}
	if k.breaker != nil {
		key = q.record(k.breaker, q.rules.KeyBreaker, r.keyTicket, verdict, at)
		q.reindexWithNewLimits(k)
	}
	return pool, key
}

func (q *Queue[V, K]) record(b *breaker, rule BreakerRule, ticket uint64, verdict Verdict, at time.Duration) BreakerChange {
	wasOpen := b.open
	change := b.record(rule, ticket, verdict, at)
	switch {
	case b.open && !wasOpen:
		q.broken++
	case change.Closed:
		q.broken--
	}
	if wasOpen || b.open {
		q.forgetAlarm()
	}
	return change
}

// resetBreaker closes the breaker of k, and reports whether that was open. The caller must reindex k.
func (q *Queue[V, K]) resetBreaker(k *KeyQueue[V, K]) (wasOpen bool) {
	if k.breaker == nil || !k.breaker.reset().Closed {
		return false
	}
	q.broken--
	return true
}

// popUntried is Pop for a probe. It takes only tasks that have not run yet, so that an outage does not use
// up the attempts of one task, and reports false if there are none. k is the key whose turn it is.
func (q *Queue[V, K]) popUntried(r *Run[V, K], k *KeyQueue[V, K]) bool {
	tasks := q.untriedTasks(k)
	if len(tasks) == 0 && q.breaker.open {
		k = q.nextKeyWithUntriedTasks()
		if k != nil {
			tasks = q.untriedTasks(k)
		}
	}
	if len(tasks) == 0 {
		return false
	}
	q.beginRun(r, k)
	for _, t := range tasks {
		q.addToRun(r, t)
	}
	q.chargeBudget(r)
	k.turnLink.remove()
	q.reindex(k)
	return true
}

// nextKeyWithUntriedTasks is nextKey among the keys for which untriedTasks has any. That holds for each
// key that is filling a batch, since a retry never waits for that.
func (q *Queue[V, K]) nextKeyWithUntriedTasks() *KeyQueue[V, K] {
	var runnable *KeyQueue[V, K]
	q.runnableKeys.walk(func(k *KeyQueue[V, K]) bool {
		if len(q.untriedTasks(k)) > 0 {
			runnable = k
		}
		return runnable == nil
	})
	return q.orFillingKey(runnable)
}

// untriedTasks returns a run's worth of the ready tasks of k that are no retries, as far as its order allows.
func (q *Queue[V, K]) untriedTasks(k *KeyQueue[V, K]) (tasks []*Task[V, K]) {
	weightLeft := q.rules.BatchWeight
	k.ready.walk(func(t *Task[V, K]) bool {
		if t.retry {
			maySkipRetries := k.limits.Concurrency > 1 // A key that runs one task at a time keeps its order.
			return maySkipRetries
		}
		if len(tasks) > 0 && t.Weight > weightLeft {
			return false
		}
		tasks = append(tasks, t)
		weightLeft -= t.Weight
		return len(tasks) < q.rules.BatchSize
	})
	return tasks
}

// TasksBehindBreaker returns the tasks that are ready or backing off, except for periodic ones: all of
// them if wholePool is set, and otherwise those with the key of r.
func (q *Queue[V, K]) TasksBehindBreaker(r *Run[V, K], wholePool bool) (tasks []*Task[V, K]) {
	add := func(t *Task[V, K]) bool {
		if t.state != delayed && !t.Periodic {
			tasks = append(tasks, t)
		}
		return true
	}
	k := r.keyQueue
	if wholePool {
		q.Walk(add)
		return tasks
	}
	for _, t := range k.ready.appendInOrder(nil, k.backoffEntries()) {
		add(t)
	}
	k.ready.walk(add)
	return tasks
}
