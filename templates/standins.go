package templates

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/flowpool"
	"github.com/poolgen/poolgen/runtime/poolimpl/priorityqueue"
	"github.com/poolgen/poolgen/runtime/pools"
)

// What follows stands in for the parts of a pool that the generator writes.

// xPoolTask cannot be compared, so neither can the engine try to.
type xPoolTask struct {
	key    xPoolKey
	weight int
	forked bool
	run    func(context.Context) (xPoolResult, error)
	split  func(*XScope) (xPoolResult, error) // takes the place of run, if set, in a fork/join pool
}

type (
	xPoolResult   int
	xPoolKey      int
	xPoolState    struct{}
	xPoolHandler  func(context.Context, xPoolState, xPoolTask) (xPoolResult, error)
	xPoolReceiver func(event string) error // hears of each hook
)

// xPoolFailure is what the handler of a fork/join pool returns beside its result. If that
// is nothing, it is struct{}, since carrying a nil error costs a tenth of a fork.
type xPoolFailure = error

const xPoolTimeout = time.Hour

var xPoolSpec poolimpl.Spec

func (k xPoolKey) Compare(other xPoolKey) int { return int(k - other) }

func (p *XPool) keyOf(task xPoolTask) xPoolKey { return task.key }

func (p *XPool) mergeKeyOf(task xPoolTask) int { return task.weight }

func (p *XPool) weigh(task xPoolTask) flowpool.Weight { return flowpool.WeightOf(task.weight) }

func (p *XPool) handle(w *xPoolWorker) {
	if !opt.Batch() {
		w.result, w.err = p.handler(w.ctx, w.state, w.task)
		return
	}
	var results []xPoolResult
	var errs pools.BatchErrors
	for _, task := range w.run.Batch() {
		result, err := p.handler(w.ctx, w.state, task)
		results, errs = append(results, result), append(errs, err)
	}
	w.results, w.err = results, errs
}

// compute is the handler of a fork/join pool. This one runs a task that does not split in a fork of its own.
func (p *XPool) compute(s *XScope, task xPoolTask) (xPoolResult, error) {
	switch {
	case task.split != nil:
		return task.split(s)
	case task.forked:
		return p.handler(s.Context(), xPoolState{}, task)
	}
	task.forked = true
	return s.Fork(task).Join()
}

func (p *XPool) start(*xPoolWorker) error                  { return p.receiver("start") }
func (p *XPool) stop(*xPoolWorker) error                   { return p.receiver("stop") }
func (p *XPool) before(*xPoolWorker)                       { _ = p.receiver("before") }
func (p *XPool) after(*xPoolWorker, error)                 { _ = p.receiver("after") }
func (p *XPool) onError(*xPoolWorker)                      { _ = p.receiver("error") }
func (p *XPool) onDrop(xPoolTask, error)                   { _ = p.receiver("drop") }
func (p *XPool) onTerminated()                             { _ = p.receiver("terminated") }
func (p *XPool) onReject(context.Context, xPoolTask) error { return p.receiver("reject") }

// A flow pool has the runtime call these.

func (p *XPool) onFailure(context.Context, xPoolTask, error)              { _ = p.receiver("error") }
func (p *XPool) onRetry(context.Context, xPoolTask, error, time.Duration) { _ = p.receiver("retry") }
func (p *XPool) beforeEach(context.Context, xPoolTask)                    { _ = p.receiver("before") }
func (p *XPool) afterEach(context.Context, xPoolTask, xPoolResult, error) { _ = p.receiver("after") }

// xPoolQueue is whichever queue is bound to it.
type xPoolQueue struct{ bound queue }

// queue is what every kind of queue offers.
type queue interface {
	// len counts the tombstones of cancelled tasks too.
	len() int
	push(job *xPoolJob)
	// pop moves the next job into job, if there is one that can run.
	pop(job *xPoolJob) bool
	// sweep removes the tombstones.
	sweep()
	// all yields the jobs, tombstones too, in the order of pop as far as that is known.
	all(yield func(*xPoolJob) bool)
}

// fifo is what a first-in, first-out queue adds, for the fast paths.
type fifo interface {
	add() *xPoolJob
	extend(n int) []xPoolJob
}

func (q *xPoolQueue) chosen() queue {
	if q.bound == nil {
		q.bound = bound[xPoolQueue]().(queue)
	}
	return q.bound
}

func (q *xPoolQueue) len() int                       { return q.chosen().len() }
func (q *xPoolQueue) push(job *xPoolJob)             { q.chosen().push(job) }
func (q *xPoolQueue) pop(job *xPoolJob) bool         { return q.chosen().pop(job) }
func (q *xPoolQueue) sweep()                         { q.chosen().sweep() }
func (q *xPoolQueue) all(yield func(*xPoolJob) bool) { q.chosen().all(yield) }
func (q *xPoolQueue) add() *xPoolJob                 { return q.chosen().(fifo).add() }
func (q *xPoolQueue) nextHasNoFuture() bool {
	return q.chosen().(interface{ nextHasNoFuture() bool }).nextHasNoFuture()
}
func (q *xPoolQueue) extend(n int) []xPoolJob  { return q.chosen().(fifo).extend(n) }
func (q *xPoolQueue) resize(n int)             { q.chosen().(*xPoolRing).resize(n) }
func (q *xPoolQueue) claim(key xPoolKey) bool  { return q.chosen().(*xPoolLanes).claim(key) }
func (q *xPoolQueue) isFree(key xPoolKey) bool { return q.chosen().(*xPoolLanes).isFree(key) }
func (q *xPoolQueue) shrink()                  { q.chosen().(*xPoolRing).shrink() }
func (q *xPoolQueue) release(key xPoolKey)     { q.chosen().(*xPoolLanes).release(key) }
func (q *xPoolQueue) flatten()                 { q.chosen().(*xPoolLanes).flatten() }

func (q *xPoolQueue) logTo(panics *priorityqueue.PanicLog) { q.chosen().(*xPoolHeap).logTo(panics) }

func (q *xPoolQueue) byDue() *xPoolDueQueue                    { return q.chosen().(*xPoolDueQueue) }
func (q *xPoolQueue) first() (time.Duration, *XFuture)         { return q.byDue().first() }
func (q *xPoolQueue) move(newDue func(*XFuture) time.Duration) { q.byDue().move(newDue) }
func (q *xPoolQueue) countDue(now time.Duration) int           { return q.byDue().countDue(now) }
