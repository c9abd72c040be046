package spec

func (p *poolReader) readCoalesce() Coalesce {
	f := p.keys.get("coalesce")
	p.coalesceKeys = p.shorthandOrDefaults(f, "keep")
	if f.value == nil || p.coalesceKeys.broken {
		return Coalesce{}
	}
	get := p.coalesceKeys.get
	return Coalesce{Keep: enum(p.reader, get("keep"), First), By: p.goFunc(get("by")), Running: p.boolean(get("running"))}
}

// checkCoalesce refuses the keys that do not go with the way in which the pool's tasks merge.
func (p *poolReader) checkCoalesce() {
	if p.keys.get("coalesce").value == nil || p.coalesceKeys.broken {
		return
	}
	if p.Flow.Coalesce.Running {
		p.checkCoalesceRunning()
	}
	// A scheduled pool has refused weight already.
	if weight := p.keys.get("weight"); weight.value != nil && p.Flow.Coalesce.Keep == Latest && p.Kind != Scheduled {
		p.diags.Errorf(p.conflict(weight, p.coalesceField("keep")), "weight cannot go with a coalesce that keeps the latest: a heavier task could replace a lighter one, and a merge is never blocked, so no limit could hold; keep the first, or remove weight")
	}
	if !p.coalesceField("by").written() {
		p.refuseWithoutMergeBy("concurrency", "a key runs one task at a time, and what arrives meanwhile merges into the next")
		p.refuseWithoutMergeBy("capacity", "a key never has more than one task waiting")
	}
}

func (p *poolReader) coalesceField(name string) field {
	return p.coalesceKeys.get(name).under(p.keys.get("coalesce"))
}

func (p *poolReader) checkCoalesceRunning() {
	running := p.coalesceField("running")
	switch {
	case p.Kind == Scheduled:
		p.refuse(running, "a task that is due later must not get the outcome of an earlier run, so remove it")
	case p.Flow.Coalesce.Keep == Latest:
		p.diags.Errorf(p.conflict(running, p.coalesceField("keep")), "coalesce.running cannot go with keep: latest: a run under way cannot take the newer value; keep the first, or remove running")
	}
}

// refuseWithoutMergeBy reports a key under per_key that has no meaning while all tasks of a key merge.
func (p *poolReader) refuseWithoutMergeBy(name, reason string) {
	f := p.perKeyKeys.get(name).under(p.keys.get("per_key"))
	if f.value != nil {
		p.diags.Errorf(p.conflict(f, p.keys.get("coalesce")), "%s cannot go with a coalesce that has no by: %s; remove one of them, or say which tasks of a key merge, as in coalesce: {by: Job.ID}", f.key.path, reason)
	}
}

// warnOfBatchesOfOne warns of a batch that merging leaves no second task for.
func (p *poolReader) warnOfBatchesOfOne() {
	if p.MergesByKeyAlone() && p.Flow.Batch.Size > 1 {
		p.diags.Warnf(p.conflict(p.keys.get("batch"), p.keys.get("coalesce")), "every batch has one task, since a batch is of one key and all waiting tasks of a key merge; say which of them merge, as in coalesce: {by: Job.ID}, or use a queue without keys")
	}
}
