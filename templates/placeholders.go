package templates

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// What follows stands in for the parts of a pool that the generator writes.

// xPoolTask cannot be compared, so neither can the engine try to.
type xPoolTask struct {
	key    xPoolKey
	forked bool
	run    func(context.Context) (xPoolResult, error)
}

type (
	xPoolResult   int
	xPoolKey      int
	xPoolState    struct{}
	xPoolHandler  func(context.Context, xPoolState, xPoolTask) (xPoolResult, error)
	xPoolReceiver func(event string) // hears of each hook
)

// xPoolFailure is what the handler of a fork/join pool returns beside its result. If that
// is nothing, it is struct{}, since carrying a nil error costs a tenth of a fork.
type xPoolFailure = error

const xPoolTimeout = time.Hour

var (
	xPoolSpec       poolimpl.Spec
	xPoolPolicy     poolimpl.Policy
	xPoolWorkerMask uint64 // the bits of ctl that count workers
)

func (p *XPool) keyOf(task xPoolTask) xPoolKey { return task.key }

func (p *XPool) handle(w *xPoolWorker) {
	if optForkJoin {
		p.handle_forkjoin(w)
	} else {
		w.result, w.err = p.handler(w.ctx, w.state, w.task)
	}
}

// compute is the handler of a fork/join pool. This one runs each task in a fork of its own.
func (p *XPool) compute(s *XScope, task xPoolTask) (xPoolResult, error) {
	if task.forked {
		return p.handler(s.Context(), xPoolState{}, task)
	}
	task.forked = true
	return s.Fork(task).Join()
}

func (p *XPool) start(w *xPoolWorker) error { p.start_void(w); return nil }
func (p *XPool) start_void(w *xPoolWorker)  { p.receiver("start"); w.started = true }
func (p *XPool) stop(w *xPoolWorker) error  { p.stop_void(w); return nil }
func (p *XPool) stop_void(*xPoolWorker)     { p.receiver("stop") }

func (p *XPool) before(*xPoolWorker)       { p.receiver("before") }
func (p *XPool) after(*xPoolWorker, error) { p.receiver("after") }
func (p *XPool) onError(*xPoolWorker)      { p.receiver("error") }
func (p *XPool) onDrop(xPoolTask, error)   { p.receiver("drop") }
func (p *XPool) onTerminated()             { p.receiver("terminated") }

func (p *XPool) onReject(context.Context, xPoolTask) error { p.receiver("reject"); return nil }

// xPoolQueue is whichever queue the options ask for. In a generated pool the field has
// that queue's own type.
type xPoolQueue struct {
	ring  xPoolRing
	chain xPoolChain
	heap  xPoolHeap
	lanes xPoolLanes
}

// queue is what every kind of queue offers.
type queue interface {
	// len counts the shells of cancelled tasks too.
	len() int
	push(job *xPoolJob)
	// pop moves the next job into job, if there is one that can run.
	pop(job *xPoolJob) bool
	// sweep removes the shells.
	sweep()
}

// fifo is what a first-in, first-out queue adds, for the fast paths.
type fifo interface {
	add() *xPoolJob
	extend(n int) []xPoolJob
	plain() bool
}

// priority selects the heap, of which the engine needs to know nothing.
var priority bool

func (q *xPoolQueue) chosen() queue {
	switch {
	case optArray:
		return &q.ring
	case optKeyed:
		return &q.lanes
	case priority || optScheduled:
		return &q.heap
	default:
		return &q.chain
	}
}

func (q *xPoolQueue) len() int                { return q.chosen().len() }
func (q *xPoolQueue) push(job *xPoolJob)      { q.chosen().push(job) }
func (q *xPoolQueue) pop(job *xPoolJob) bool  { return q.chosen().pop(job) }
func (q *xPoolQueue) sweep()                  { q.chosen().sweep() }
func (q *xPoolQueue) add() *xPoolJob          { return q.chosen().(fifo).add() }
func (q *xPoolQueue) plain() bool             { return q.chosen().(fifo).plain() }
func (q *xPoolQueue) first() *xPoolJob        { return q.heap.first() }
func (q *xPoolQueue) extend(n int) []xPoolJob { return q.chosen().(fifo).extend(n) }
func (q *xPoolQueue) resize(n int)            { q.ring.resize(n) }
func (q *xPoolQueue) claim(key xPoolKey) bool { return q.lanes.claim(key) }
func (q *xPoolQueue) release(key xPoolKey)    { q.lanes.release(key) }
func (q *xPoolQueue) flatten()                { q.lanes.flatten() }
