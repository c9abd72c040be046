package templates

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// [false] XPool stands for a generated pool, whose comment comes from its spec.
type XPool struct {
	// base has the counters and the pool's lock, which guards the fields from here to the
	// first blank line. No user code runs while the lock is held.
	base  poolimpl.Base[xPoolTask]
	queue xPoolQueue // also holds tombstones of cancelled tasks, which base.Queued does not count
	ctl   xPoolCtl   // may be read without the lock
	// ready has the jobs that count as active, and wait only for a worker to pick them up.
	ready   xPoolRing
	blocked poolimpl.Blocked[xPoolJob]
	poolParts

	receiver xPoolReceiver
	handler  xPoolHandler
	calls    poolimpl.Calls[XFuture, xPoolResult]
}

// xPoolCtl holds the run state and the number of workers in one atomic word.
type xPoolCtl struct{ word atomic.Uint64 }

func (c *xPoolCtl) runState() pools.State { return pools.State(c.word.Load() >> poolimpl.StateShift) }

func (c *xPoolCtl) workers() int { return int(c.word.Load() & poolimpl.WorkersMask) }

// xPoolJob is a task on its way through the pool.
type xPoolJob struct {
	task   xPoolTask
	ctx    context.Context // the run's context; before the run it is nil, unless the job keeps its submitter's
	future *XFuture        // nil if nobody waits for the outcome
	key    xPoolKey
	jobParts
}

// NewXPool returns a running pool. It starts no goroutine until there is work.
// The options override the spec, and the error names any that is refused.
// [Receiver] The pool calls the methods that its spec names on receiver.
func NewXPool(receiver xPoolReceiver, handler xPoolHandler, opts ...pools.Option) (*XPool, error) {
	p := &XPool{receiver: receiver, handler: handler}
	if err := p.base.Init(&xPoolSpec, opts, &p.ctl.word, p.callbacks()); err != nil {
		return nil, err
	}
	if seam.LacksHandler(p) {
		return nil, poolimpl.ErrNilHandler
	}
	seam.Init(p)
	return p, nil
}

// Name returns the name in the pool's logs and pprof label.
func (p *XPool) Name() string { return p.base.Name() }

// State returns the pool's run state. It takes no lock.
func (p *XPool) State() pools.State { return p.ctl.runState() }

// Stats returns a consistent snapshot of the pool.
func (p *XPool) Stats() pools.Stats { return p.base.Stats() }

// Configure applies opts to the running pool. If one is refused, none is applied.
// It interrupts no task and drops none.
func (p *XPool) Configure(opts ...pools.Option) error { return p.base.Configure(opts) }

// Prestart starts the missing core workers, and returns how many it started.
func (p *XPool) Prestart() int { return p.base.Prestart() }
