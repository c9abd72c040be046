package poolnats

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Pool is any generated pool whose tasks have type T. Results are dropped.
type Pool[T any] interface {
	// Group is the one way to submit that is the same with and without a result, and that
	// waits for room under every policy.
	Group(context.Context) *pools.Group[T]
	Stats() pools.Stats
}

// Consume runs the queue's tasks in pool until ctx ends. It then gives back the messages that
// are not yet in the pool, waits for those that are, and returns nil. Handlers get the values
// of ctx, but not its end: to cut them off, call the pool's ShutdownNow.
//
// Consume outlasts a lost connection. It ends in the same way, but with an error, if the
// connection is closed, the queue is deleted or the pool is shut down.
func (q *Queue[T]) Consume(ctx context.Context, pool Pool[T]) error {
	source, err := q.tasks.join(ctx, q.js, q.config.AckWait)
	if ctx.Err() != nil {
		return nil
	} else if err != nil {
		return q.wrap(err)
	}

	c := &consumer[T]{Queue: q, pool: pool, values: context.WithoutCancel(ctx)}
	c.pulled, c.succeeded = make(chan struct{}), make(chan *delivery, longestLead)
	c.ledger = newLedger(c.slots(pool.Stats()))
	// Ending the intake by hand, rather than deriving it from ctx, tells a failure from the end of ctx.
	c.intake, c.stop = context.WithCancelCause(c.values)
	defer context.AfterFunc(ctx, func() { c.stop(nil) })()
	context.AfterFunc(c.intake, c.ledger.close)

	var giveUp context.CancelFunc
	c.impatient, giveUp = context.WithCancel(c.values)
	defer giveUp()
	context.AfterFunc(c.intake, func() { time.AfterFunc(admissionGrace, giveUp) })

	finished := make(chan struct{})
	var services sync.WaitGroup
	services.Go(func() { c.supervise(finished) })
	services.Go(c.sendAcks)
	c.hire()

	c.stop(puller{q.js.Conn(), source, c.ledger, q.config.Logger}.run(c.intake))
	close(c.pulled)
	c.ledger.close()
	for _, d := range c.ledger.takeAll() {
		c.giveBack(d)
	}
	c.couriers.Wait()
	close(finished)
	close(c.succeeded)
	services.Wait()

	// The process may be about to exit, with acknowledgements still in the client's buffer.
	flushErr := q.js.Conn().FlushTimeout(flushTimeout)
	if err := context.Cause(c.intake); err != context.Canceled { //nolint:errorlint // It is the very value.
		return q.wrap(err)
	} else if flushErr != nil {
		return q.wrap(fmt.Errorf("the last tasks may run again: %w", flushErr))
	}
	return nil
}

const flushTimeout = 5 * time.Second

// consumer is one call of Consume.
type consumer[T any] struct {
	*Queue[T]
	pool   Pool[T]
	ledger *ledger

	values    context.Context // the caller's, without its end
	intake    context.Context // ends when no more tasks are to enter the pool
	stop      context.CancelCauseFunc
	impatient context.Context // ends admissionGrace after intake
	pulled    chan struct{}   // closed once no request for messages is open
	succeeded chan *delivery  // to be acknowledged

	couriers sync.WaitGroup
	free     atomic.Int32 // couriers without a delivery
	turn     sync.Mutex   // held from taking a delivery to submitting it, so that the pool gets tasks in order
}

func (c *consumer[T]) slots(stats pools.Stats) int {
	if c.config.InFlight > 0 {
		return c.config.InFlight
	}
	return min(stats.Max, defaultInFlightLimit)
}

// supervise keeps the deliveries from timing out, and follows changes to the pool.
func (c *consumer[T]) supervise(finished <-chan struct{}) {
	// One report in three may be lost or late.
	progress := time.NewTicker(c.config.AckWait / 3)
	defer progress.Stop()
	inspection := time.NewTicker(time.Second)
	defer inspection.Stop()
	for {
		select {
		case <-finished:
			return
		case <-progress.C:
			c.ledger.extend()
		case <-inspection.C:
			stats := c.pool.Stats()
			c.ledger.resize(c.slots(stats))
			if stats.State != pools.Running {
				c.stop(pools.ErrShutdown)
			}
		}
	}
}
