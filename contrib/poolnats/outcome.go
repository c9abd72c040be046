package poolnats

import (
	"context"
	"errors"

	"github.com/poolgen/poolgen/runtime/pools"
)

// finish takes a task out of the queue.
func (c *consumer[T]) finish(d *delivery) {
	record := d.failures.record
	d.lender.acknowledge(d)
	c.attempts.remove(c.values, record)
}

// fail has the task run again after its back-off, or buries it.
func (c *consumer[T]) fail(d *delivery, cause error, advice advice) {
	attempts := uint64(c.queue.config.Attempts)
	// A last failure needs no record, unless the task has to stay.
	if advice.permanent || d.attempt() >= attempts {
		if !c.storeLetter(d, cause) {
			c.countFailure(d)
			d.lender.retry(d, c.queue.config.backoffAfter(d.failures.count))
		}
		return
	}
	c.countFailure(d)
	if d.failures.count >= attempts { // it had more failures than were known when it started
		c.bury(d, cause)
		return
	}
	c.logOf(d).Warn("task failed, and will be tried again", "attempt", d.failures.count, "error", cause)
	delay := c.queue.config.backoffAfter(d.failures.count)
	if advice.hasDelay {
		delay = advice.delay
	}
	d.lender.retry(d, delay)
}

func (c *consumer[T]) countFailure(d *delivery) {
	if err := c.attempts.addFailure(c.values, d); errors.Is(err, errNoRecords) {
		c.complain("every delivery counts as an attempt, even one without a run", err)
	} else if err != nil {
		c.complain("cannot record a failure, so its task may get an extra attempt", err)
	}
}

// bury moves the message to the dead-letter stream, or else has it come again.
func (c *consumer[T]) bury(d *delivery, cause error) {
	if !c.storeLetter(d, cause) {
		d.lender.retry(d, c.queue.config.backoffAfter(d.count))
	}
}

// storeLetter reports whether the task has become a dead letter. If not, it still needs an outcome.
func (c *consumer[T]) storeLetter(d *delivery, cause error) bool {
	// The client's own timeout applies, since the context has none.
	if _, err := c.js.PublishMsg(c.values, deadLetter(c.deadSubject(), d, cause)); err != nil {
		c.logOf(d).Error("task failed, and stays queued since its dead letter cannot be stored", "error", cause, "storing", err)
		return false
	}
	c.logOf(d).Error("task failed, and is now a dead letter", "error", cause)
	c.finish(d)
	return true
}

// keep leaves the message in the queue, for a worker of a later release.
func (c *consumer[T]) keep(d *delivery) {
	c.logOf(d).Warn("message needs a later poolnats, and stays queued", "format", d.Header.Get(formatHeader))
	d.lender.retry(d, c.ackWait)
}

// interrupted gives back a task whose failure may be due to a shutdown.
func (c *consumer[T]) interrupted(d *delivery, cause error) {
	if !blamesShutdown(cause) {
		c.logOf(d).Warn("task failed during a shutdown, and will be tried again", "error", cause)
	}
	d.lender.giveBack(d)
}

func blamesShutdown(err error) bool {
	// A nil pointer that a task returned as its error may panic in Unwrap.
	defer func() { _ = recover() }()
	return errors.Is(err, pools.ErrShutdown) || errors.Is(err, context.Canceled)
}
