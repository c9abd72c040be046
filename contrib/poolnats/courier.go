package poolnats

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/poolgen/poolgen/runtime/pools"
)

// admissionGrace tells a submission that waits for room from one that is about to succeed.
const admissionGrace = 50 * time.Millisecond

// courier sees one delivery after another through the pool. There is one for each slot in use,
// and one that waits for the next delivery. Each keeps its goroutine and its context, since new
// ones for every task would cost more than a short task does.
type courier[T any] struct {
	*consumer[T]
	ctx        context.Context // ends if a shutdown finds the courier waiting for room
	cancel     context.CancelFunc
	submitting atomic.Bool
}

// hire starts a courier.
func (c *consumer[T]) hire() {
	c.free.Add(1)
	c.couriers.Go(func() {
		k := &courier[T]{consumer: c}
		k.ctx, k.cancel = context.WithCancel(c.values)
		defer k.cancel()
		defer context.AfterFunc(c.impatient, k.giveUpSubmitting)()
		for k.carry() {
			c.free.Add(1)
		}
	})
}

func (k *courier[T]) giveUpSubmitting() {
	if k.submitting.Load() {
		k.cancel()
	}
}

// carry takes the next delivery to its outcome. It returns false if no more will come.
func (k *courier[T]) carry() bool {
	k.turn.Lock()
	d := k.next()
	if d == nil {
		k.turn.Unlock()
		return false
	}
	if k.free.Add(-1) == 0 {
		k.hire()
	}
	if !d.failures.known && k.intake.Err() != nil { // the stop has cut the reading short
		k.turn.Unlock()
		d.lender.giveBack(d)
		return true
	}
	task, unfit := k.queue.decode(d.Header, d.Data)
	if unfit == nil && d.suspect {
		unfit = k.openTrial(d)
	}
	var group *pools.Group[T]
	var err error
	ctx := &feed{Context: k.ctx, attempt: d.attempt()}
	if unfit == nil {
		group, err = k.submit(ctx, d, task)
	}
	k.turn.Unlock()

	switch {
	case errors.Is(unfit, errLaterFormat):
		k.keep(d)
	case unfit != nil:
		k.bury(d, unfit)
	default:
		if err == nil {
			err = group.Wait()
		}
		if d.suspect {
			k.closeTrial(d)
		}
		k.settle(d, err, ctx.advice)
	}
	return true
}

// next returns a delivery that may start, or nil if no more will come.
func (k *courier[T]) next() *delivery {
	for {
		d := k.ledger.take()
		if d == nil {
			return nil
		}
		// The wait comes first, since a partition's leave to begin holds only for the moment.
		d.failures.awaitReading()
		if d.lender.begin(d) {
			return d
		}
	}
}

// submit gives task to the pool, unless a shutdown comes while it waits for room.
func (k *courier[T]) submit(ctx *feed, d *delivery, task T) (group *pools.Group[T], err error) {
	k.submitting.Store(true)
	defer k.submitting.Store(false)
	if k.impatient.Err() != nil {
		k.cancel() // giveUpSubmitting may have come too early
	}
	// Extract is the user's, and so is queue.by, which the pool evaluates here.
	err = recovering(func() error {
		if extract := k.queue.config.Extract; extract != nil {
			if extracted := extract(k.values, userHeaders(d.Header)); extracted != nil {
				ctx.extracted = context.WithoutCancel(extracted)
			}
		}
		group = k.pool.Group(ctx)
		group.Go(task)
		return nil
	})
	return group, err
}

func (k *courier[T]) settle(d *delivery, err error, advice advice) {
	switch {
	case err == nil:
		k.finish(d)
	case k.pool.Stats().State != pools.Running:
		k.stop(pools.ErrShutdown)
		k.interrupted(d, err)
	case k.ctx.Err() != nil:
		k.interrupted(d, err)
	default:
		k.fail(d, err, advice)
	}
}

// decode returns the task of a message, or why it has none.
func (q *Queue[T]) decode(header nats.Header, data []byte) (task T, err error) {
	err = recovering(func() (err error) {
		if err = checkFormat(header); err != nil {
			return err
		}
		task, err = q.config.Decode(data)
		return err
	})
	if err != nil {
		return task, fmt.Errorf("decoding the task: %w", err)
	}
	return task, nil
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
