package spec

import "strings"

const defaultCapacity Size = 1024

// shortQueueKey names the key that a single value of queue stands for.
func shortQueueKey(f field) string {
	if f.isOneOf(unboundedWords) || f.value != nil && leadingNumber.MatchString(strings.TrimLeft(f.value.Value, " -")) {
		return "capacity"
	}
	return "kind"
}

func (p *poolReader) readQueue() {
	queue := p.keys.get("queue")
	p.queueKeys = p.shorthand(queue, shortQueueKey(queue))
	kind, capacity, by := p.queueKeys.get("kind"), p.queueKeys.get("capacity"), p.queueKeys.get("by")

	switch p.Kind {
	case Scheduled:
		p.readScheduledQueue(kind, by)
	case ForkJoin:
		const fix = "its queue takes only a capacity, as in queue: {capacity: 256}"
		p.refuse(kind, fix)
		p.refuse(by, fix)
	default:
		p.Queue.Kind = enum(p.reader, kind, p.defaultQueueKind())
		p.Queue.By = p.goFunc(by)
		p.checkBy(kind, by)
	}

	switch {
	case !capacity.written():
		p.Queue.Capacity = p.defaultCapacity()
	case p.Queue.Kind == Synchronous:
		p.diags.Errorf(p.pos(capacity.name), "a synchronous queue holds nothing, so it has no capacity; remove capacity, or write kind: array")
	default:
		p.readCapacity(capacity)
	}
}

func (p *poolReader) defaultQueueKind() QueueKind {
	switch {
	case p.Kind == "" || p.preset == "" || p.queueKeys.broken:
		return ""
	case p.preset == fixed || p.preset == single || p.queueKeys.get("capacity").isOneOf(unboundedWords):
		return Linked
	case p.preset == cached && !p.queueKeys.get("capacity").written():
		return Synchronous // a capacity asks for a queue that holds tasks
	default:
		return Array
	}
}

func (p *poolReader) defaultCapacity() Size {
	switch {
	case p.Queue.Kind == Synchronous:
		return 0
	case p.Queue.Kind == Array:
		return defaultCapacity // even under a preset, whose capacity an array cannot have
	case p.Kind == Scheduled || p.preset == fixed || p.preset == single:
		return Unbounded
	default:
		return defaultCapacity
	}
}

func (p *poolReader) readCapacity(f field) {
	if f.value != nil && f.value.Value == "0" && !p.hasOwnQueue() {
		p.diags.Errorf(p.pos(f.value), "queue.capacity cannot be 0; write queue: synchronous for no queue, or capacity: unbounded for no limit")
		return
	}
	p.Queue.Capacity, _ = p.size(f, sizeRange{unbounded: true})
	switch {
	case p.Queue.Kind != Array:
	case p.Queue.Capacity == Unbounded:
		p.diags.Errorf(p.pos(f.value), "an array queue is allocated up front, so it cannot be unbounded; write kind: linked, or give a number")
	case p.Queue.Capacity > maxArraySlots:
		p.diags.Errorf(p.pos(f.value), "an array queue is allocated up front, so it has at most %d slots; write kind: linked, or give a smaller number", maxArraySlots)
	}
}

// readScheduledQueue reads the one kind of queue that a scheduled pool may have.
func (p *poolReader) readScheduledQueue(kind, by field) {
	switch {
	case kind.isOneOf([]string{string(Keyed)}):
		p.Queue.Kind = enum(p.reader, kind, Keyed)
		p.Queue.By = p.goFunc(by)
	case kind.value != nil:
		p.diags.Errorf(p.conflict(kind, p.keys.get("kind")), "queue.kind of a scheduled pool can only be keyed, since its tasks wait in order of time; write queue: keyed, or give only a capacity, as in queue: {capacity: 256}")
	case by.value != nil && !kind.written():
		p.diags.Errorf(p.pos(by.name), "queue.by needs a keyed queue in a scheduled pool; add kind: keyed beside it, or remove it")
	}
}

func (p *poolReader) checkBy(kind, by field) {
	if k := p.Queue.Kind; k != Priority && k != Keyed && k != "" && by.value != nil {
		p.diags.Errorf(p.conflict(by, kind), "queue.by does not apply to a queue of kind %s; remove it, or write kind: priority or kind: keyed", k)
	}
}
