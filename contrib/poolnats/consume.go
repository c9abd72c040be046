package poolnats

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/keyorder"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/ratesplit"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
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
// Some tasks that are in the pool go back too when ctx ends:
//
//   - A task that has expired under queue.max_wait is not submitted again, and goes back.
//   - Tasks that wait behind an open breaker, or in a pause for pools.Throttled, go back once the pool has
//     no task running. A probe that starts at that moment has its context cancelled. A pool with retry does
//     not tell the queue of such a pause, so Consume waits for its tasks unless you call ShutdownNow.
//   - A task that gets room in a full pool just as Consume stops waiting may have its context
//     cancelled, and then goes back.
//
// Consume outlasts a lost connection and an election. It ends in the same way, but with an error,
// if the connection is closed, the queue is deleted, the pool is shut down, or the server denies
// it a permission that it needs.
//
// Unless Config.PerProcess is set, the pool has only its part of its rate until Consume returns,
// and a keyed pool is refused if the queue has no Config.Key.
func (q *Queue[T]) Consume(ctx context.Context, pool Pool[T]) error {
	return q.wrap(q.newConsumer(ctx, pool).run(ctx))
}

var errKeyedPool = errors.New("the pool is keyed and the queue is not, so the tasks of a key would overlap and change order: " +
	"use a queue with Config.Key, or set Config.PerProcess if order and limits are for each process alone")

// submitGrace is how long a submission may still take after a stop. One that takes longer is waiting
// for room in the pool, and is abandoned.
const submitGrace = 50 * time.Millisecond

// consumer is one call of Consume.
type consumer[T any] struct {
	queue    *Queue[T]
	pool     Pool[T]
	rate     integration.RateShare // nil if the pool has no rate, or keeps all of it
	session  *intake.Session
	attempts *attemptLog
	pause    throttlePause
	adapts   bool // the pool has workers.adaptive; after the start, only supervise uses it

	uncancelled context.Context // has the values of the caller's context, and never ends
	submitCtx   context.Context // ends submitGrace after the session stops
	tasksCtx    context.Context // ends if a stop finds that the pool holds its tasks back
	cancelTasks context.CancelFunc

	background sync.WaitGroup // all goroutines but the runners
	sourceErr  error          // what the source's Run has returned; read only after background is done

	runners     sync.WaitGroup
	idleRunners atomic.Int32 // how many have no delivery
	submitOrder sync.Mutex   // held from taking a delivery to submitting it, so that the pool gets tasks in order
}

func (q *Queue[T]) newConsumer(ctx context.Context, pool Pool[T]) *consumer[T] {
	c := &consumer[T]{queue: q, pool: pool, uncancelled: context.WithoutCancel(ctx), attempts: q.newAttemptLog()}
	if !q.config.PerProcess {
		c.rate = c.poolWith(c.uncancelled).ShareRate()
	}
	return c
}

// poolWith returns the pool's side for integrations, with ctx to govern its tasks. The result is not
// kept, since a user's wrapper may change the context or the pool at each call of Group.
func (c *consumer[T]) poolWith(ctx context.Context) integration.Pool[T] {
	return integration.Of(c.pool.Group(ctx))
}

func (c *consumer[T]) run(ctx context.Context) error {
	q := c.queue
	if c.poolWith(c.uncancelled).Keyed() && q.config.Key == nil && !q.config.PerProcess {
		return errKeyedPool
	}
	config := intake.Config{
		JS:         q.js,
		Stream:     q.taskStream(),
		AckWait:    q.config.AckWait,
		Log:        q.config.Logger,
		OnDelivery: c.prepareDelivery,
	}
	// The session is not derived from ctx, so that its cause tells a failure from the end of ctx.
	c.session = intake.NewSession(c.uncancelled, config, c.slots(c.pool.Stats()))
	stopWatching := context.AfterFunc(ctx, func() { c.session.Stop(nil) })
	defer stopWatching()
	if ctx.Err() != nil {
		c.session.Stop(nil) // AfterFunc would do so too late to keep a task from starting
	}
	submitCtx, endSubmissions := context.WithCancel(c.uncancelled)
	defer endSubmissions()
	c.submitCtx = submitCtx
	context.AfterFunc(c.session.Context(), func() { time.AfterFunc(submitGrace, endSubmissions) })
	c.tasksCtx, c.cancelTasks = context.WithCancel(c.uncancelled)
	defer c.cancelTasks()

	c.background.Go(c.supervise)
	startErr := c.start()
	if startErr != nil {
		c.session.Stop(startErr)
	}
	<-c.session.Context().Done()
	c.awaitRunners()
	c.session.Finish()
	c.background.Wait()

	flushErr := c.sourceErr
	if startErr == nil && flushErr == nil {
		// The process may be about to exit, with acknowledgements still in the client's buffer.
		flushErr = c.session.Conn.FlushTimeout(jsapi.FlushTimeout)
	}
	cause := context.Cause(c.session.Context())
	if cause != context.Canceled { //nolint:errorlint // A failure may wrap it, and only Stop(nil) gives the value itself.
		return cause
	}
	if flushErr != nil {
		return fmt.Errorf("the last tasks may run again: %w", flushErr)
	}
	return nil
}

// start joins the queue's other workers, and starts the goroutines that get and run tasks.
func (c *consumer[T]) start() error {
	source, err := c.joinSource()
	if err != nil {
		return err
	}
	if c.rate != nil {
		divider, err := ratesplit.Join(c.session, c.queue.rateSubject(), c.rate)
		if err != nil {
			return err
		}
		c.background.Go(divider.Run)
		if err := divider.Denial(); err != nil {
			return err
		}
	}
	ctx := c.session.Context()
	c.background.Go(func() { c.sourceErr = source.Run(ctx) })
	c.background.Go(func() { c.queue.watchSchedules(ctx, c.session.WarnThrottled) })
	c.startRunner()
	return nil
}

func (c *consumer[T]) joinSource() (intake.Source, error) {
	q := c.queue
	if q.partitions == 0 {
		return intake.JoinUnordered(c.session, q.consumerName(sharedConsumer))
	}
	config := keyorder.Config{
		KeyHeader: keyHeader,
		Presence:  keyorder.Consumer{Name: q.consumerName(sharedConsumer), Subject: q.partitionSubject("none")},
	}
	for i := range q.partitions {
		partition := keyorder.Consumer{Name: q.consumerName(partitionConsumer(i)), Subject: q.partitionSubject(strconv.Itoa(i))}
		config.Partitions = append(config.Partitions, partition)
	}
	return keyorder.Join(c.session, config)
}

// prepareDelivery fills in what the task's earlier deliveries mean for this one.
func (c *consumer[T]) prepareDelivery(d *intake.Delivery) {
	d.Isolated = c.needsIsolation(d)
	c.attempts.startLoading(c.session.Context(), d, c.reviewIsolation)
}

// slots returns how many tasks may be in the pool at once.
func (c *consumer[T]) slots(stats pools.Stats) int {
	if c.queue.config.InFlight > 0 {
		return c.queue.config.InFlight
	}
	pool := c.poolWith(c.uncancelled)
	runs := min(stats.Limit, defaultInFlightLimit)
	c.adapts = pool.Adapts()
	if c.adapts {
		// The pool tries another limit only while tasks wait as its runs end, and all of those may end together.
		runs *= 2
	}
	if pool.Keyed() {
		// A task behind the breaker of its key takes a slot, and must not keep other keys from the workers.
		runs += stats.Broken
	}
	// This keeps the product, and twice that, within a 32-bit int.
	const maxBatchSize = math.MaxInt32 / 2 / defaultInFlightLimit
	return min(runs, defaultInFlightLimit) * min(pool.BatchSize(), maxBatchSize)
}

// awaitRunners waits for the tasks that are in the pool. No more will come, so it keeps the pool's
// batches from waiting to fill.
func (c *consumer[T]) awaitRunners() {
	stopFlushing := c.poolWith(c.uncancelled).FlushBatches()
	defer stopFlushing()
	waitCtx, endWait := context.WithCancel(c.uncancelled)
	defer endWait()
	c.background.Go(func() { c.cancelHeldBackTasks(waitCtx) })
	c.runners.Wait()
}

// superviseInterval is shorter for a pool that adapts, since its limit may double each second.
func (c *consumer[T]) superviseInterval() time.Duration {
	if c.adapts {
		return 100 * time.Millisecond
	}
	return time.Second
}

// supervise follows changes to the pool and to the permissions, until the session stops.
func (c *consumer[T]) supervise() {
	for jsapi.Sleep(c.session.Context(), c.superviseInterval()) {
		stats := c.pool.Stats()
		c.session.Tracker.Resize(c.slots(stats))
		if stats.State != pools.Running {
			c.session.Stop(pools.ErrShutdown)
			return
		}
		c.session.StopIfDenied()
	}
}
