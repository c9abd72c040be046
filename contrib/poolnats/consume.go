package poolnats

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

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
// Consume outlasts a lost connection and an election. It ends in the same way, but with an error,
// if the connection is closed, the queue is deleted, the pool is shut down, or the server denies
// it a permission that it needs.
//
// Unless Config.PerProcess is set, the pool has only its part of its rate until Consume returns,
// and a keyed pool is refused if the queue has no Config.Key.
func (q *Queue[T]) Consume(ctx context.Context, pool Pool[T]) error {
	c := &consumer[T]{queue: q, pool: pool, values: context.WithoutCancel(ctx)}
	traits := &probe{feed: feed{Context: c.values}}
	pool.Group(traits)
	if traits.keyed && q.config.Key == nil && !q.config.PerProcess {
		return q.wrap(errKeyedPool)
	}

	conn := q.js.Conn()
	c.worker = &worker{
		names: q.names, js: q.js, conn: conn, log: q.config.Logger, ackWait: q.config.AckWait,
		trustedDeliveries: uint64(q.config.Attempts) + spareDeliveries,
		permissions:       permissions{conn, q.taskStream(), conn.LastError()},
		ledger:            newLedger(c.slots(pool.Stats())),
		attempts:          q.newAttemptLog(),
		carried:           make(chan struct{}),
	}
	// Ending the intake by hand, rather than deriving it from ctx, tells a failure from the end of ctx.
	c.intake, c.endIntake = context.WithCancelCause(c.values)
	defer context.AfterFunc(ctx, func() { c.stop(nil) })()
	if ctx.Err() != nil {
		c.stop(nil)
	}

	var giveUp context.CancelFunc
	c.impatient, giveUp = context.WithCancel(c.values)
	defer giveUp()
	context.AfterFunc(c.intake, func() { time.AfterFunc(admissionGrace, giveUp) })

	var services sync.WaitGroup
	services.Go(c.supervise)
	lend, err := c.connect(q.partitions)
	if err == nil && traits.rate != nil && !q.config.PerProcess {
		err = c.shareRate(traits.rate, &services)
	}
	joined := err == nil
	if joined {
		services.Go(func() { lend(c.intake) })
		services.Go(func() { q.watchSchedules(c.intake, c.complain) })
		c.hire()
	} else {
		c.stop(err)
	}
	<-c.intake.Done()
	stopFlushing := c.flush()
	c.couriers.Wait()
	stopFlushing()
	close(c.carried)
	services.Wait()

	var flushErr error
	if c.unconfirmed.Load() {
		flushErr = nats.ErrTimeout
	} else if joined {
		// The process may be about to exit, with acknowledgements still in the client's buffer.
		flushErr = conn.FlushTimeout(flushTimeout)
	}
	if cause := context.Cause(c.intake); cause != context.Canceled { //nolint:errorlint // It is the very value.
		return q.wrap(cause)
	} else if flushErr != nil {
		return q.wrap(fmt.Errorf("the last tasks may run again: %w", flushErr))
	}
	return nil
}

const flushTimeout = 5 * time.Second

var errKeyedPool = errors.New("the pool is keyed and the queue is not, so the tasks of a key would overlap and change order: " +
	"use a queue with Config.Key, or set Config.PerProcess if order and limits are for each process alone")

// worker is the part of a call of Consume that faces the server.
type worker struct {
	names
	js                jetstream.JetStream
	conn              *nats.Conn
	log               *slog.Logger
	ackWait           time.Duration
	trustedDeliveries uint64 // a task with more is a suspect
	permissions       permissions

	attempts  *attemptLog
	ledger    *ledger
	intake    context.Context // ends when no more tasks are to enter the pool
	endIntake context.CancelCauseFunc
	carried   chan struct{} // closed once the last courier has ended

	firstDelivery sync.Once
	unconfirmed   atomic.Bool // a partition was left with acknowledgements that the server had not confirmed
	complaints    sync.Map    // the time at which each was last logged
}

// stop ends the intake. The first cause counts.
func (w *worker) stop(cause error) {
	w.endIntake(cause)
	w.ledger.close()
}

// connect joins the consumers that the queue's tasks come from. lend then fills the ledger, and
// returns once its ctx has ended and every delivery has had its outcome.
func (w *worker) connect(partitions int) (lend func(context.Context), err error) {
	if partitions > 0 {
		return w.joinPartitions(partitions)
	}
	source, err := w.join(w.intake, workers, func(*jetstream.ConsumerConfig) {})
	if err != nil {
		return nil, err
	}
	return newUnordered(w.newPuller(source)).run, nil
}

func (w *worker) logOf(d *delivery) *slog.Logger {
	return w.log.With("sequence", d.seq, "delivery", d.count)
}

// consumer is one call of Consume.
type consumer[T any] struct {
	*worker
	queue *Queue[T]
	pool  Pool[T]

	values    context.Context // the caller's, without its end
	impatient context.Context // ends admissionGrace after intake

	couriers sync.WaitGroup
	free     atomic.Int32 // couriers without a delivery
	turn     sync.Mutex   // held from taking a delivery to submitting it, so that the pool gets tasks in order
}

func (c *consumer[T]) slots(stats pools.Stats) int {
	if c.queue.config.InFlight > 0 {
		return c.queue.config.InFlight
	}
	asking := &feed{Context: c.values, batchSize: 1}
	c.pool.Group(asking)
	return min(stats.Max, defaultInFlightLimit) * min(asking.batchSize, math.MaxInt32/2/defaultInFlightLimit)
}

// flush keeps the pool's batches from waiting to fill, until stop is called.
func (c *consumer[T]) flush() (stop func()) {
	asking := &feed{Context: c.values}
	c.pool.Group(asking)
	if asking.flush == nil {
		return func() {}
	}
	return asking.flush()
}

// supervise follows changes to the pool and to the permissions.
func (c *consumer[T]) supervise() {
	for pause(c.intake, time.Second) {
		stats := c.pool.Stats()
		c.ledger.resize(c.slots(stats))
		if stats.State != pools.Running {
			c.stop(pools.ErrShutdown)
		} else if err := c.permissions.deniedWork(); err != nil {
			c.stop(err)
		}
	}
}
