package spec

// checkFlowQueue refuses the flow keys that the pool's queue cannot serve.
func (p *poolReader) checkFlowQueue() {
	queue, kind := p.keys.get("queue"), p.queueKeys.get("kind")
	if p.Queue.Kind == "" && (p.Kind != Scheduled || kind.written() || p.queueKeys.get("by").written() || p.queueKeys.broken) {
		return // the queue has an error of its own
	}
	if p.Queue.Kind == Synchronous && len(p.flowKeys) > 0 {
		first := p.flowKeys[0]
		if kind.written() {
			p.diags.Errorf(p.conflict(first, queue), "%s cannot go with a synchronous queue: a task that may not start yet needs a queue to wait in; write queue: %s", first.key.name, p.queueForFlow())
		} else {
			p.diags.Errorf(p.conflict(first, p.keys.get("preset")), "%s cannot go with preset cached: a task that may not start yet needs a queue to wait in; remove the preset, and write queue: %s", first.key.name, p.queueForFlow())
		}
		return
	}
	for _, name := range []string{"per_key", "coalesce"} {
		if f := p.keys.get(name); f.value != nil && p.Queue.Kind != Keyed {
			p.diags.Errorf(p.conflict(f, queue), "%s needs a keyed queue, which gives each task its key; write it like queue: {kind: keyed, by: Job.Account}", name)
		}
	}
	if batch := p.keys.get("batch"); batch.value != nil && p.Queue.Kind == Priority {
		p.diags.Errorf(p.conflict(batch, queue), "batch cannot go with a priority queue: an urgent task would wait for its batch to fill; remove batch, or use an array, linked or keyed queue")
	}
}

// queueForFlow suggests a kind of queue that suits the pool's flow keys.
func (p *poolReader) queueForFlow() QueueKind {
	if p.keys.get("per_key").written() || p.keys.get("coalesce").written() {
		return Keyed
	}
	return Array
}

func (p *poolReader) checkCoalesce() {
	coalesce := p.keys.get("coalesce")
	if coalesce.value == nil {
		return
	}
	refuse := func(f field, reason string) {
		if f.value != nil {
			p.diags.Errorf(p.conflict(f, coalesce), "%s cannot go with coalesce: %s; remove one of them", f.key.path, reason)
		}
	}
	perKey := p.keys.get("per_key")
	refuse(p.perKeyKeys.get("concurrency").under(perKey), "a key runs one task at a time, and what arrives meanwhile merges into the next")
	refuse(p.perKeyKeys.get("capacity").under(perKey), "a key never has more than one task waiting")
	if p.Kind != Scheduled { // which has refused both
		refuse(p.keys.get("batch"), "a batch is of one key, and a key never has more than one task waiting")
		refuse(p.keys.get("weight"), "a task that merges is never blocked, so no limit on weight could hold")
	}
}

func (p *poolReader) checkRetryHook() {
	hook, retry := p.hookKeys.get("retry").under(p.keys.get("hooks")), p.keys.get("retry")
	switch {
	case p.Kind == ForkJoin:
		p.refuse(hook, "it retries nothing, so remove the hook")
	case hook.value != nil && !retry.written():
		p.diags.Errorf(p.pos(hook.name), "hooks.retry is never called in a pool without retry; add it, such as retry: 5, or remove the hook")
	}
}

// hasOtherBound reports whether the pool can be full for a task whatever the
// capacity of its queue.
func (p *poolReader) hasOtherBound() bool {
	bounded := func(s Size) bool { return s != 0 && s != Unbounded }
	return bounded(p.Flow.PerKey.Capacity) || bounded(p.Flow.Weight.Limit)
}
