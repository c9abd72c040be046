package spec

import (
	"slices"
	"time"
)

const defaultKeepAlive = 60 * time.Second

// keysThatKeepWorkers show that a pool's workers are meant to stay, or are costly to replace. Without
// one, idle workers leave, so that a pool which nobody closes can be collected.
var keysThatKeepWorkers = []string{"core", "state", "start", "lock_os_thread"}

// readWorkerKeys finds the keys under workers, of which a plain size has none.
func (p *poolReader) readWorkerKeys() {
	f := p.keys.get("workers")
	if isPlainSize(f) {
		p.workerKeys = section{key: f.key}
	} else {
		p.workerKeys = p.shorthand(f, "max")
	}
}

// isPlainSize reports whether f sets both core and max. Unbounded can only be a max.
func isPlainSize(f field) bool { return f.isSingle() && !f.isOneOf(unboundedWords) }

func (p *poolReader) readWorkers() {
	p.Workers = Workers{KeepAlive: defaultKeepAlive, CoreTimeout: true, Eager: true}
	f := p.keys.get("workers")
	if isPlainSize(f) {
		p.readPlainSize(f)
		return
	}
	if p.workerKeys.broken {
		return
	}
	core, limit, adaptive := p.workerKeys.get("core"), p.workerKeys.get("max"), p.workerKeys.get("adaptive")
	if adaptive.value != nil && p.Kind != ForkJoin {
		p.readAdaptiveBounds(core, limit)
	} else {
		p.readBounds(core, limit)
	}
	p.Workers.Eager = !core.written() || !limit.written()

	if p.Kind != ForkJoin {
		p.readWorkerOptions()
		return
	}
	for _, k := range f.key.keys {
		if k != core.key && k != limit.key && k != adaptive.key { // adaptive has been refused as a flow key
			p.refuse(p.workerKeys.get(k.name), "it takes only a size, as in workers: 4")
		}
	}
}

func (p *poolReader) readPlainSize(f field) {
	if fold(f.value.Value) == "adaptive" {
		p.diags.Errorf(p.pos(f.value), "workers cannot be %s, which needs a bound; write it like workers: {max: 256, adaptive: true}", quote(f.value.Value))
		return
	}
	n, _ := p.size(f, sizeRange{auto: true})
	p.Workers.Core, p.Workers.Max = n, n
}

// oneSize names the sort of pool if its core must equal its max, or returns "".
func (p *poolReader) oneSize() string {
	switch {
	case p.hasOwnQueue():
		return kindPhrases[p.Kind]
	case p.Queue.Kind == Keyed:
		return "a keyed pool"
	case p.Queue.Kind == Synchronous:
		return "" // a flow key has been refused
	default:
		return p.flowPhrase()
	}
}

func (p *poolReader) readBounds(coreField, maxField field) {
	core, hasCore := p.size(coreField, sizeRange{zero: true, auto: true})
	limit, hasMax := p.size(maxField, sizeRange{auto: true, unbounded: true})
	if hasCore != coreField.written() || hasMax != maxField.written() {
		return
	}
	core, limit = p.fillBounds(core, limit, hasCore, hasMax)
	p.Workers.Core, p.Workers.Max = core, limit

	switch oneSize := p.oneSize(); {
	case oneSize != "" && !hasCore && !hasMax && p.preset == cached:
		p.diags.Errorf(p.pos(p.keys.get("preset").value), "%s has one size, but preset cached has none; add one, such as workers: 4", oneSize)
	case oneSize != "" && limit == Unbounded:
		p.diags.Errorf(p.pos(maxField.value), "%s has one size, which cannot be unbounded; write a number or auto", oneSize)
	case oneSize != "" && core == 0 && !hasMax:
		p.diags.Errorf(p.pos(coreField.value), "%s has one size, which cannot be 0; write a positive number or auto", oneSize)
	case oneSize != "" && core != limit:
		p.diags.Errorf(p.conflict(coreField, maxField), "%s has one size, but core is %s and max is %s; keep only one of them", oneSize, sizeText(core), sizeText(limit))
	case limit == 0 && p.preset != "":
		p.diags.Errorf(p.pos(coreField.value), "core 0 alone makes max 0, so no task could run; add a max, such as max: 4")
	case limit != Auto && core > limit: // Auto yields to the other bound; as a core it is below any
		p.diags.Errorf(p.conflict(coreField, maxField), "core %d is above max %d; lower core or raise max", core, limit)
	}
}

// fillBounds supplies the bounds that the spec leaves out. A preset's bound
// stands unless it contradicts the one that is written.
func (p *poolReader) fillBounds(core, limit Size, hasCore, hasMax bool) (Size, Size) {
	switch oneSize := p.oneSize() != ""; {
	case hasCore && hasMax:
		return core, limit
	case hasMax && oneSize:
		return limit, limit
	case hasMax && p.preset == single:
		return 1, limit
	case hasMax:
		return 0, limit
	case hasCore && p.preset == cached && !oneSize:
		return core, Unbounded
	case hasCore && p.preset == single && core == 0:
		return 0, 1
	case hasCore:
		return core, core
	case p.preset == cached:
		return 0, Unbounded
	case p.preset == single:
		return 1, 1
	default:
		return Auto, Auto
	}
}

func (p *poolReader) readWorkerOptions() {
	w, get := &p.Workers, p.workerKeys.get
	if keepAlive := get("keep_alive"); keepAlive.isOneOf(noLimitWords) {
		p.diags.Errorf(p.pos(keepAlive.value), "workers.keep_alive cannot be %s, since only core workers can stay for good; write core for those, or a duration such as 0s or 1h", quote(keepAlive.value.Value))
	} else if d, ok := p.duration(keepAlive); ok {
		w.KeepAlive = d
	}
	if grow := get("grow"); grow.written() {
		w.Eager = p.is(grow, "eager")
	}
	if timeout := get("core_timeout"); timeout.written() {
		w.CoreTimeout = p.boolean(timeout)
	} else {
		w.CoreTimeout = !slices.ContainsFunc(keysThatKeepWorkers, func(name string) bool { return get(name).written() })
	}
	w.LockOSThread = p.boolean(get("lock_os_thread"))
	w.State = p.goType(get("state"))
	w.Start = p.goFunc(get("start"))
	w.Stop = p.goFunc(get("stop"))
	if state := get("state"); state.value != nil && !get("start").written() {
		p.diags.Errorf(p.pos(state.name), "workers.state needs start, the function that makes each worker's value; add it, such as start: dial")
	}
}

// warnOfGrowth points out Java's two traps: the pool passes core only when the
// queue is full, which is never, or much later than its author expects.
func (p *poolReader) warnOfGrowth() {
	w := p.Workers
	// Core 0 still gets one worker, so a max of 1 is always reached.
	if w.Eager || w.Core == w.Max || w.Max == 1 || p.Queue.Kind == Synchronous || p.Adapts() {
		return
	}
	switch {
	case p.Queue.Capacity == Unbounded:
		p.diags.Warnf(p.growthPos("max"), "max %s is never reached unless pools.WithQueueCapacity or pools.WithWorkers changes the sizes, since the pool passes core only when its queue is full and this one is unbounded; write grow: eager, or give the queue a capacity", sizeText(w.Max))
	case w.Core == 0:
		p.diags.Warnf(p.growthPos("core"), "with core 0, unless pools.WithWorkers raises it, one worker runs every task until all %d slots of the queue are full; write grow: eager, or raise core", p.Queue.Capacity)
	}
}

// growthPos returns the place of a bound, or else of the key grow: a pool
// grows when full only if the spec has both bounds or that key.
func (p *poolReader) growthPos(bound string) Pos {
	if f := p.workerKeys.get(bound); f.written() {
		return p.pos(f.name)
	}
	return p.pos(p.workerKeys.get("grow").name)
}
