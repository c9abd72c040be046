package poolnats

import (
	"context"
	"math"
	"runtime/debug"
	"sync/atomic"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
	"github.com/poolgen/poolgen/runtime/pools"
)

// runner takes one delivery after another through the pool, and reports their outcomes. There is one
// for each slot in use, and one more that waits for the next delivery. Each keeps its goroutine and
// its context, since new ones for every task would cost more than a short task does.
type runner[T any] struct {
	*consumer[T]
	ctx        context.Context // governs its tasks, and ends if a stop finds it waiting for room, or its task held back
	cancel     context.CancelFunc
	submitting atomic.Bool
}

func (c *consumer[T]) startRunner() {
	c.idleRunners.Add(1)
	c.runners.Go(func() {
		r := &runner[T]{consumer: c}
		r.ctx, r.cancel = context.WithCancel(c.tasksCtx)
		defer r.cancel()
		stopWatching := context.AfterFunc(c.submitCtx, r.abandonSubmission)
		defer stopWatching()
		for r.runNext() {
			c.idleRunners.Add(1)
		}
	})
}

// abandonSubmission leaves a task alone that is already in the pool.
func (r *runner[T]) abandonSubmission() {
	if r.submitting.Load() {
		r.cancel()
	}
}

// runNext takes the next delivery to its outcome. It returns false if no more will come.
func (r *runner[T]) runNext() bool {
	r.submitOrder.Lock()
	d := r.takeDelivery()
	if d == nil {
		r.submitOrder.Unlock()
		return false
	}
	stillIdle := r.idleRunners.Add(-1)
	if stillIdle == 0 {
		r.startRunner()
	}
	// The stop has cut short the loading of the task's failures, so its attempt is not known.
	if !d.Failures.Known && r.session.Context().Err() != nil {
		r.submitOrder.Unlock()
		d.Handle.GiveBack()
		return true
	}

	task, err := r.queue.decode(d.Header, d.Data)
	if err == nil && d.Isolated {
		err = r.beginTrial(d)
	}
	if err != nil {
		r.submitOrder.Unlock()
		r.reject(d, err)
		return true
	}

	submitted, err := r.submit(d, task)
	r.submitOrder.Unlock()
	var advice integration.Advice
	if err == nil {
		advice, err = submitted.Wait()
	}
	if advice.Expired {
		advice, err = r.resubmit(d, task)
	}
	if d.Isolated {
		r.endTrial(d)
	}
	r.reportOutcome(d, err, advice)
	return true
}

// takeDelivery returns a delivery that may start, or nil if no more will come.
func (r *runner[T]) takeDelivery() *intake.Delivery {
	for {
		d := r.session.Tracker.Take()
		if d == nil {
			return nil
		}
		// This wait comes first, since the answer of Begin holds only for the moment.
		d.Failures.AwaitLoaded()
		if d.Handle.Begin() {
			return d
		}
	}
}

// submit gives task to the pool, unless the session stops while it waits for room.
func (r *runner[T]) submit(d *intake.Delivery, task T) (submitted integration.Task, err error) {
	r.submitting.Store(true)
	defer r.submitting.Store(false)
	if r.submitCtx.Err() != nil {
		r.cancel() // abandonSubmission may have run before submitting was set
	}
	attempt := int(min(d.Attempt(), math.MaxInt32))
	// The user's code runs here: Config.Extract, and the spec's queue.by.
	err = catchPanic(func() error {
		submitted = r.poolWith(r.taskContext(d)).Submit(task, attempt)
		return nil
	})
	return submitted, err
}

// taskContext returns the runner's context, with the values that Config.Extract finds in the headers.
func (r *runner[T]) taskContext(d *intake.Delivery) context.Context {
	extract := r.queue.config.Extract
	if extract == nil {
		return r.ctx
	}
	extracted := extract(r.uncancelled, userHeaders(d.Header))
	if extracted == nil {
		return r.ctx
	}
	return &extractedContext{Context: r.ctx, extracted: context.WithoutCancel(extracted)}
}

// reportOutcome acts on the result of a task that was given to the pool.
func (r *runner[T]) reportOutcome(d *intake.Delivery, err error, advice integration.Advice) {
	switch {
	case err == nil:
		r.acknowledge(d)
	case err == errTakenBack: //nolint:errorlint // It is never wrapped.
		// The source has the delivery again, and expects no outcome.
	case r.pool.Stats().State != pools.Running:
		r.session.Stop(pools.ErrShutdown)
		r.giveBackInterrupted(d, err)
	case r.ctx.Err() != nil, err == errStoppedUnrun: //nolint:errorlint // It is never wrapped.
		r.giveBackInterrupted(d, err)
	default:
		r.handleFailure(d, err, advice)
	}
}

// catchPanic returns a panic of f as an error. A message that makes the user's code panic would
// otherwise end one worker process after another.
func catchPanic(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &pools.PanicError{Value: value, Stack: debug.Stack()}
		}
	}()
	return f()
}
