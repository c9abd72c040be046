package spec

// preset is a set of defaults named after one of Java's Executors.
type preset string

const (
	noPreset preset = "none"
	fixed    preset = "fixed"
	single   preset = "single"
	cached   preset = "cached"
)

// poolReader reads one pool. An enumerated value that was wrong is left empty,
// and the rules that depend on it hold back, so one mistake gives one error.
type poolReader struct {
	*reader
	*Pool
	keys, workerKeys, queueKeys, hookKeys             section
	perKeyKeys, coalesceKeys, batchKeys, adaptiveKeys section
	flowKeys                                          []field // those that the pool has, even with a wrong value
	preset                                            preset
}

// pool reads all but the name. The result is complete only if no error was
// reported.
func (r *reader) pool(f field) *Pool {
	before := len(r.diags)
	p := poolReader{reader: r, Pool: &Pool{}, keys: r.section(f)}
	if p.keys.broken {
		return p.Pool
	}
	get := p.keys.get
	p.Kind = enum(r, get("kind"), Executor)
	p.readPreset()
	p.Doc, _ = r.text(get("doc"))
	p.Task = r.goType(get("task"))
	p.Result = r.goType(get("result"))
	p.Handler = r.goFunc(get("handler"))
	p.readQueue()
	p.readWorkerKeys() // before the flow keys, since adaptive is one of them
	p.readFlow()
	p.readWorkers() // after both, since a keyed or flow pool has one size
	p.Policy = enum(r, get("policy"), Block)
	p.readTimeout()
	p.Crash = r.is(get("panic"), "crash")
	p.readHooks()
	p.Timings = r.boolean(get("timings"))
	p.Inspect = r.boolean(get("inspect"))
	p.readSchedule()

	if task := get("task"); !task.written() {
		r.diags.Errorf(r.pos(f.name), "pool %s has no task; add the Go type of its tasks, such as %s", quote(f.name.Value), task.key.sample())
	}
	if p.Kind == ForkJoin && !get("handler").written() {
		r.diags.Errorf(r.pos(f.name), "fork/join pool %s has no handler; add the function that forks and joins, such as handler: sum", quote(f.name.Value))
	}
	p.checkPolicy()
	p.checkRetryHook()
	if !r.diags[before:].HasErrors() { // a warning drawn from a wrong value would mislead
		p.warnOfGrowth()
		p.warnOfIdlePolicy()
		p.warnOfIdleGrow()
		p.warnOfBatchesOfOne()
	}
	return p.Pool
}

// hasOwnQueue reports whether the pool's kind dictates how tasks wait.
func (p *poolReader) hasOwnQueue() bool { return p.Kind == Scheduled || p.Kind == ForkJoin }

// refuse reports f, if written, as a key that the pool's kind does not take.
func (p *poolReader) refuse(f field, fix string) {
	if f.value != nil {
		p.diags.Errorf(p.conflict(f, p.keys.get("kind")), "%s does not apply to %s; %s", f.key.path, kindPhrases[p.Kind], fix)
	}
}

var kindPhrases = map[Kind]string{
	Executor:  "an executor",
	Scheduled: "a scheduled pool",
	ForkJoin:  "a fork/join pool",
}

func (p *poolReader) readPreset() {
	f := p.keys.get("preset")
	if p.hasOwnQueue() {
		p.refuse(f, "remove it, and set workers instead")
		p.preset = noPreset
		return
	}
	p.preset = enum(p.reader, f, noPreset)
}

func (p *poolReader) readTimeout() {
	f := p.keys.get("timeout")
	if d := p.positiveDuration(f, "or every task would start too late; remove the key for no timeout"); d > 0 {
		p.Timeout = Timeout{Value: d, Pos: p.pos(f.value)}
	}
}

func (p *poolReader) readHooks() {
	p.hookKeys = p.section(p.keys.get("hooks"))
	hook := func(name string) Text { return p.goFunc(p.hookKeys.get(name)) }
	p.Hooks = Hooks{
		Before:     hook("before"),
		After:      hook("after"),
		Error:      hook("error"),
		Drop:       hook("drop"),
		Reject:     hook("reject"),
		Retry:      hook("retry"),
		Terminated: hook("terminated"),
	}
}
