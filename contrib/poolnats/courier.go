package poolnats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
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

var errNoOutcome = errors.New("delivered too often without an outcome; this task or one beside it may be killing its process")

// courier sees one delivery after another through the pool. There is one for each slot in use,
// and one that waits for the next delivery. Each keeps its goroutine and its group, since new
// ones for every task would cost more than a short task does.
type courier[T any] struct {
	*consumer[T]
	ctx        context.Context // ends if a shutdown finds the courier waiting for room
	cancel     context.CancelFunc
	submitting atomic.Bool
	group      *pools.Group[T]
}

// hire starts a courier.
func (c *consumer[T]) hire() {
	c.free.Add(1)
	c.couriers.Go(func() {
		k := &courier[T]{consumer: c}
		k.ctx, k.cancel = context.WithCancel(c.values)
		defer k.cancel()
		defer context.AfterFunc(c.impatient, k.giveUpSubmitting)()
		k.group = c.pool.Group(k.ctx)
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
	d := k.ledger.take()
	if d == nil {
		k.turn.Unlock()
		return false
	}
	if k.free.Add(-1) == 0 {
		k.hire()
	}
	task, unfit := k.decode(d)
	var err error
	if unfit == nil {
		err = k.submit(task)
	}
	k.turn.Unlock()

	if errors.Is(unfit, errLaterFormat) {
		k.keep(d)
	} else if unfit != nil {
		k.bury(d, unfit)
	} else {
		k.settle(d, cmp.Or(err, k.group.Wait()))
	}
	return true
}

// submit gives task to the pool, unless a shutdown comes while it waits for room.
func (k *courier[T]) submit(task T) error {
	k.submitting.Store(true)
	defer k.submitting.Store(false)
	if k.impatient.Err() != nil {
		k.cancel() // giveUpSubmitting may have come too early
	}
	// The pool evaluates queue.by here.
	return recovering(func() error { k.group.Go(task); return nil })
}

func (k *courier[T]) settle(d *delivery, err error) {
	if err == nil {
		k.acknowledge(d)
		return
	}
	k.group = k.pool.Group(k.ctx) // a group stays failed
	switch {
	case k.pool.Stats().State != pools.Running:
		k.stop(pools.ErrShutdown)
		k.interrupted(d, err)
	case k.ctx.Err() != nil:
		k.interrupted(d, err)
	default:
		k.fail(d, err)
	}
}

// decode returns the task of d, or why it must not run.
func (c *consumer[T]) decode(d *delivery) (task T, err error) {
	err = recovering(func() (err error) {
		if err = checkFormat(d.Headers()); err != nil {
			return err
		}
		task, err = c.config.Decode(d.Data())
		return err
	})
	if err != nil {
		return task, fmt.Errorf("decoding the task: %w", err)
	} else if d.NumDelivered > uint64(c.config.Attempts)+spareDeliveries {
		return task, errNoOutcome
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
