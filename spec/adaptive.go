package spec

func (p *poolReader) adaptiveField() field {
	return p.workerKeys.get("adaptive").under(p.keys.get("workers"))
}

func (p *poolReader) readAdaptive() Adaptive {
	s, on := p.toggle(p.adaptiveField())
	p.adaptiveKeys = s
	if !on {
		return Adaptive{}
	}
	return Adaptive{
		Min:     int(p.sizeOr(s.get("min"), sizeRange{}, 1)),
		Latency: p.positiveDuration(s.get("latency"), "or no run could meet it; remove the key for no target"),
	}
}

// readAdaptiveBounds reads the bounds of a pool that adapts. Its core is 0, whatever the preset.
func (p *poolReader) readAdaptiveBounds(coreField, maxField field) {
	adaptive := p.workerKeys.get("adaptive")
	if coreField.value != nil {
		p.diags.Errorf(p.conflict(coreField, adaptive), "workers.core cannot go with adaptive: the pool finds out how many workers it needs; remove core, or write a lower bound like adaptive: {min: 4}")
	}
	if !maxField.written() {
		p.diags.Errorf(p.pos(adaptive.name), "workers.adaptive needs max, the most tasks that it may ever run at a time; add it, such as max: 256")
		return
	}
	if maxField.isOneOf([]string{"auto"}) || maxField.isOneOf(unboundedWords) {
		p.diags.Errorf(p.pos(maxField.value), "workers.max cannot be %s with adaptive, which searches up to a fixed bound; write a number, such as 256", quote(maxField.value.Value))
		return
	}
	limit, ok := p.size(maxField, sizeRange{})
	p.Workers.Max = limit
	if least := Size(p.Flow.Adaptive.Min); ok && least > limit {
		minField := p.adaptiveKeys.get("min").under(adaptive)
		p.diags.Errorf(p.conflict(minField, maxField), "adaptive.min %d is above max %d; lower min or raise max", least, limit)
	}
}

// warnOfIdleGrow warns of grow: when-full in a pool that adapts, which goes by its limit alone.
func (p *poolReader) warnOfIdleGrow() {
	if p.Adapts() && !p.Workers.Eager {
		p.diags.Warnf(p.conflict(p.workerKeys.get("grow"), p.workerKeys.get("adaptive")), "grow: when-full has no effect with adaptive, which starts workers up to its limit however long the queue is; remove grow")
	}
}
