package poolnats

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	// spareDeliveries is how far past Attempts a task may get with no final failure. The server
	// also counts deliveries that were given back, or lost with a process that something else killed.
	spareDeliveries = 10
	// admissionGrace tells a submission that waits for room from one that is about to succeed.
	admissionGrace = 50 * time.Millisecond
)

var errNoOutcome = errors.New("delivered too often without an outcome; the task may be killing its process")

// dispatch submits from one goroutine, so that the pool gets tasks in their order of arrival.
func (c *consumer[T]) dispatch() {
	impatient, giveUp := context.WithCancel(c.values)
	defer giveUp()
	context.AfterFunc(c.intake, func() { time.AfterFunc(admissionGrace, giveUp) })

	for d := c.ledger.take(); d != nil; d = c.ledger.take() {
		c.busy.Go(c.start(impatient, d))
	}
}

// start gives the task of d to the pool, unless impatient ends while it waits for room. It returns
// what remains to be done, which may take long.
func (c *consumer[T]) start(impatient context.Context, d *delivery) (rest func()) {
	task, err := c.decode(d)
	if errors.Is(err, errLaterFormat) {
		return func() { c.keep(d) }
	} else if err != nil {
		return func() { c.bury(d, fmt.Errorf("decoding the task: %w", err)) }
	} else if d.NumDelivered > uint64(c.config.Attempts)+spareDeliveries {
		return func() { c.bury(d, errNoOutcome) }
	}

	ctx, cancel := context.WithCancel(c.values)
	group := c.pool.Group(ctx)
	admitted := context.AfterFunc(impatient, cancel)
	// The pool evaluates queue.by here.
	err = recovering(func() error { group.Go(task); return nil })
	admitted()

	return func() {
		defer cancel()
		if err == nil {
			err = group.Wait()
		}
		switch {
		case err == nil:
			c.acknowledge(d)
		case c.pool.Stats().State != pools.Running:
			c.stop(pools.ErrShutdown)
			c.interrupted(d, err)
		case ctx.Err() != nil:
			c.interrupted(d, err)
		default:
			c.fail(d, err)
		}
	}
}

func (c *consumer[T]) decode(d *delivery) (task T, err error) {
	if err := checkFormat(d.Headers()); err != nil {
		return task, err
	}
	err = recovering(func() (err error) {
		task, err = c.config.Decode(d.Data())
		return err
	})
	return task, err
}

// recovering keeps a message that makes f panic from ending one worker process after another.
func recovering(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &pools.PanicError{Value: value, Stack: debug.Stack()}
		}
	}()
	return f()
}
