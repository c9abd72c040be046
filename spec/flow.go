package spec

import "slices"

// readFlow reads the flow keys, and checks them against the pool's kind and queue.
func (p *poolReader) readFlow() {
	get := p.keys.get
	pause := p.boolean(get("pause"))
	p.flowKeys = p.writtenFlowKeys(pause)
	if p.Kind == ForkJoin {
		for _, f := range p.flowKeys {
			p.refuse(f, "its forks pass no queue in which they could wait, so remove it, or write kind: executor")
		}
		return
	}
	p.Flow = Flow{
		Retry:    p.retry(get("retry")),
		Rate:     p.rate(get("rate")),
		PerKey:   p.readPerKey(),
		Coalesce: p.readCoalesce(),
		Batch:    p.readBatch(),
		Weight:   p.readWeight(),
		Pause:    pause,
		Breaker:  p.breaker(get("breaker")),
		Adaptive: p.readAdaptive(),
		MaxWait:  p.readMaxWait(),
	}
	p.checkFlowQueue()
	p.checkCoalesce()
	p.checkMaxWait()
}

// writtenFlowKeys returns the keys that make the pool a flow pool. One that is switched off does not.
func (p *poolReader) writtenFlowKeys(pause bool) []field {
	get := p.keys.get
	keys := []field{get("retry"), get("rate"), get("per_key"), get("coalesce"), get("batch"), get("weight"), p.maxWaitField()}
	if pause {
		keys = append(keys, get("pause"))
	}
	keys = append(keys, get("breaker"), p.adaptiveField())
	return slices.DeleteFunc(keys, func(f field) bool { return f.value == nil })
}

// flowPhrase names the pool by its first flow key, or returns "" if it has none.
func (p *poolReader) flowPhrase() string {
	if len(p.flowKeys) == 0 {
		return ""
	}
	return "a pool with " + p.flowKeys[0].key.path
}

func (p *poolReader) readPerKey() PerKey {
	f := p.keys.get("per_key")
	p.perKeyKeys = p.section(f)
	if f.value == nil {
		return PerKey{}
	}
	get := p.perKeyKeys.get
	return PerKey{
		Concurrency: p.sizeOr(get("concurrency"), sizeRange{unbounded: true}, 1),
		Capacity:    p.sizeOr(get("capacity"), sizeRange{unbounded: true}, Unbounded),
		Rate:        p.rate(get("rate")),
		Breaker:     p.breaker(get("breaker")),
	}
}

func (p *poolReader) readBatch() Batch {
	f := p.keys.get("batch")
	p.batchKeys = section{key: f.key}
	if p.Kind == Scheduled {
		p.refuse(f, "each of its tasks has a time of its own, so remove batch, or let the handler submit to a second pool that batches")
		return Batch{}
	}
	if f.value == nil {
		return Batch{}
	}
	p.batchKeys = p.shorthand(f, "size")
	size, weight := p.batchKeys.get("size"), p.batchKeys.get("weight")
	if !size.written() && !p.batchKeys.broken {
		p.diags.Errorf(p.pos(f.name), "batch has no size; add the most tasks that one call of the handler may get, such as %s", size.key.sample())
	}
	if weight.value != nil && !p.keys.get("weight").written() {
		p.diags.Errorf(p.pos(weight.name), "batch.weight needs the pool's weight, which says what a task weighs; add it, such as weight: {by: Job.Size}")
	}
	batch := Batch{Size: p.sizeOr(size, sizeRange{}, 0), Weight: p.weight(weight, Unbounded)}
	batch.Wait, _ = p.delay(p.batchKeys.get("wait"))
	return batch
}

func (p *poolReader) readWeight() Weight {
	f := p.keys.get("weight")
	if p.Kind == Scheduled {
		p.refuse(f, "tasks that are not yet due would hold the weight that others need, so remove it, and bound the pool by queue.capacity")
		return Weight{}
	}
	s := p.section(f)
	if f.value == nil || s.broken {
		return Weight{}
	}
	by := s.get("by")
	if !by.written() {
		p.diags.Errorf(p.pos(f.name), "weight has no by; add the function, method or field that gives a task's weight, such as %s", by.key.sample())
	}
	return Weight{By: p.goFunc(by), Limit: p.weight(s.get("limit"), Unbounded), Rate: p.weightRate(s.get("rate"))}
}
