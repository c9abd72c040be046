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
			p.diags.Errorf(p.conflict(first, queue), "%s cannot go with a synchronous queue: a task that may not start yet needs a queue to wait in; write %s", first.key.path, p.queueForFlow())
		} else {
			p.diags.Errorf(p.conflict(first, p.keys.get("preset")), "%s cannot go with preset cached: a task that may not start yet needs a queue to wait in; remove the preset, and write %s", first.key.path, p.queueForFlow())
		}
		return
	}
	if perKey := p.keys.get("per_key"); perKey.value != nil && p.Queue.Kind != Keyed {
		p.diags.Errorf(p.conflict(perKey, queue), "per_key needs a keyed queue, which gives each task its key; write it like queue: {kind: keyed, by: Job.Account}")
	}
	if coalesce := p.keys.get("coalesce"); coalesce.value != nil && p.Queue.Kind == Priority {
		p.diags.Errorf(p.conflict(coalesce, queue), "coalesce cannot go with a priority queue: an urgent task would merge into one that waits far behind; remove coalesce, or use an array, linked or keyed queue")
	}
	if batch := p.keys.get("batch"); batch.value != nil && p.Queue.Kind == Priority {
		p.diags.Errorf(p.conflict(batch, queue), "batch cannot go with a priority queue: an urgent task would wait for its batch to fill; remove batch, or use an array, linked or keyed queue")
	}
}

// queueForFlow suggests how to write a queue that suits the pool's flow keys.
func (p *poolReader) queueForFlow() string {
	kind := Array
	if p.keys.get("per_key").written() {
		kind = Keyed
	}
	if p.maxWaitField().written() {
		return "kind: " + string(kind) + " under queue"
	}
	return "queue: " + string(kind)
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
