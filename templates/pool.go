package templates

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// [false] XPool stands for a generated pool, whose comment comes from its spec.
type XPool struct {
	// base has the counts and the lock, which guards the fields of this group; ctl may
	// also be read without it. No user code runs under it.
	base  poolimpl.Base[xPoolTask]
	queue xPoolQueue // holds the tombstones of cancelled tasks too, which base.Queued leaves out
	ctl   xPoolCtl
	// ready has the tasks that are promised a worker, for whichever comes first.
	ready   xPoolRing
	blocked poolimpl.Blocked[xPoolJob]
	poolParts

	receiver xPoolReceiver
	handler  xPoolHandler
	calls    poolimpl.Calls[XFuture, xPoolResult]
}

// xPoolCtl packs the run state above the number of workers.
type xPoolCtl struct{ word atomic.Uint64 }

func (c *xPoolCtl) runState() pools.State { return pools.State(c.word.Load() >> poolimpl.StateShift) }
func (c *xPoolCtl) workers() int          { return int(c.word.Load() & poolimpl.WorkersMask) }

// xPoolJob is a task on its way through the pool.
type xPoolJob struct {
	task   xPoolTask
	ctx    context.Context // the submitter's or nil, until the run has its own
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

// Configure changes the live pool: by all of opts or, if one is refused, by none.
// It interrupts no task and drops none.
func (p *XPool) Configure(opts ...pools.Option) error { return p.base.Configure(opts) }

// Prestart starts the missing core workers, and returns how many that was.
func (p *XPool) Prestart() int { return p.base.Prestart() }
