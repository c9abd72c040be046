package templates

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// [false] XPool stands for a generated pool, whose comment comes from its spec.
type XPool struct {
	// mu guards the fields down to terminated; ctl may also be read without it.
	// [optForkJoin] A fork may wake an idle worker without it too.
	// No user code runs under it. What every task writes shares its cache line.
	mu        poolimpl.Mutex
	completed uint64
	queued    int // tasks in queue, which also holds the remains of cancelled ones
	queue     xPoolQueue
	ctl       xPoolCtl
	limits    poolimpl.Limits
	active    int // tasks that are running or ready
	// ready has the tasks that are promised a worker, for whichever comes first.
	// [optQueue] They take up none of the queue's capacity.
	ready     xPoolRing
	repeating int // periodic tasks that have a worker; each keeps its slot
	clock     poolimpl.Clock
	blocked   poolimpl.Blocked[xPoolJob]
	idle      poolimpl.Idlers
	stalled   int // workers inside Block
	//poolgen:if optForkJoin
	vacant    []*XScope   // the scopes of workers that have left
	stats     pools.Stats // the other running totals; Stats fills in the rest
	stopwatch poolimpl.Stopwatch
	callers   int // submitters that are running a task themselves
	// holds counts what termination waits for: each worker's goroutine, and each caller
	// that is disposing of a task.
	holds      int
	quiet      poolimpl.Event
	terminated poolimpl.Event

	receiver xPoolReceiver
	handler  xPoolHandler
	report   *poolimpl.Reporter
	root     poolimpl.Root
	calls    poolimpl.Calls[XFuture]
	waiters  poolimpl.Calls[struct{}]
	size     int // how many workers may be busy
	//poolgen:if optForkJoin
	crew atomic.Pointer[[]*XScope] // by place; a store publishes a scope before it is used
	//poolgen:if optForkJoin
	live    atomic.Pointer[[]*XScope] // those that have a worker; stored before that can fork
	helping atomic.Int32              // workers that have a fork but no root; lowered before the fork is done
	steals  atomic.Uint64             // a count, which orders nothing
}

// xPoolCtl packs the run state above the number of workers.
// [optForkJoin] A change that frees a worker precedes its look at the deques.
type xPoolCtl struct{ word atomic.Uint64 }

func (c *xPoolCtl) runState() pools.State { return pools.State(c.word.Load() >> 61) }
func (c *xPoolCtl) addWorkers(n int)      { c.word.Add(uint64(n)) }
func (c *xPoolCtl) workers() int          { return int(c.word.Load() & xPoolWorkerMask) }

// advance moves the state forward, never back.
func (c *xPoolCtl) advance(to pools.State) {
	if from := c.runState(); from < to {
		c.word.Add(uint64(to-from) << 61)
	}
}

// xPoolJob is a task on its way through the pool.
type xPoolJob struct {
	task     xPoolTask
	ctx      context.Context // the submitter's, if there is no future to hold it
	future   *XFuture        // nil if nobody waits for the outcome
	key      xPoolKey
	due      time.Duration // on the pool's clock; 0 for as soon as it is admitted
	admitted time.Duration // on the stopwatch
	seq      uint64        // order of arrival
}

// NewXPool returns a running pool. It starts no goroutine until there is work.
// [optReceiver] The pool calls the methods that its spec names on receiver.
// [optPassed] The pool calls handler for each task.
// The options override the spec, and the error names any that is refused.
func NewXPool(receiver xPoolReceiver, handler xPoolHandler, opts ...pools.Option) (*XPool, error) {
	limits, report, err := xPoolSpec.New(opts)
	if err != nil {
		return nil, err
	}
	if optPassed && handler == nil {
		return nil, poolimpl.ErrNilHandler
	}
	p := &XPool{receiver: receiver, handler: handler, report: report, limits: limits}
	if optRoot {
		p.root.Init()
	}
	p.mu.Init()
	if optForkJoin {
		if p.size = limits.Max; p.size > xPoolMostWorkers {
			p.size = xPoolMostWorkers
		}
		p.crew.Store(&[]*XScope{})
		p.live.Store(&[]*XScope{})
	} else {
		p.idle.Init(&xPoolSpec, limits, p.spawnLocked, p.expire)
	}
	if optScheduled {
		p.clock.Init(p.alarm)
	}
	if optTimings && optScheduled {
		p.stopwatch.Follow(&p.clock)
	} else if optTimings {
		p.stopwatch.Init()
	}
	if optArray {
		p.queue.resize(limits.Capacity)
	}
	return p, nil
}

// Name returns the name in the pool's logs and pprof label.
func (p *XPool) Name() string { return p.report.Name() }

// State returns the pool's run state. It takes no lock.
func (p *XPool) State() pools.State { return p.ctl.runState() }

// Stats returns a consistent snapshot of the pool.
func (p *XPool) Stats() pools.Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.stats
	s.State, s.Workers = p.ctl.runState(), p.ctl.workers()
	s.Core, s.Max = p.limits.Core, p.limits.Max
	s.Active, s.Blocked, s.Completed = p.active, p.blocked.Len(), p.completed
	if optQueue {
		s.Queued, s.QueueCapacity = p.queued, p.limits.Capacity
		s.Accepted = uint64(s.Active+s.Queued) + s.Completed + s.Dropped
	} else {
		s.Accepted = uint64(s.Active) + s.Completed + s.Dropped
	}
	if optForkJoin {
		s.Steals = p.steals.Load()
	}
	if optTimings {
		s.Timings = p.stopwatch.Timings()
	}
	return s
}

// Configure changes the live pool: by all of opts or, if one is refused, by none.
// It interrupts no task and drops none.
// [optForkJoin] The number of workers cannot change.
func (p *XPool) Configure(opts ...pools.Option) error {
	p.mu.Lock()
	defer p.unlock()
	if err := xPoolSpec.Configure(&p.limits, p.Name(), opts); err != nil {
		return err
	}
	if !optForkJoin {
		p.idle.Configure(p.limits)
	}
	if optArray {
		p.queue.resize(p.limits.Capacity)
	}
	p.balanceLocked()
	return nil
}

// Prestart starts the missing core workers, and returns how many that was.
func (p *XPool) Prestart() (started int) {
	p.mu.Lock()
	defer p.unlock()
	for ; p.ctl.runState() == pools.Running && (optForkJoin && p.ctl.workers() < p.size || !optForkJoin && p.ctl.workers() < p.limits.Core); started++ {
		p.hireLocked()
	}
	if !optForkJoin && !optStart {
		p.idle.SpawnAll()
	}
	return started
}
