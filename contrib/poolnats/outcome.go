package poolnats

import (
	"context"
	"errors"

	"github.com/poolgen/poolgen/runtime/pools"
)

// fail has the task run again after its back-off, or buries it.
func (c *consumer[T]) fail(d *delivery, cause error, advice advice) {
	if advice.permanent || d.count >= uint64(c.queue.config.Attempts) {
		c.bury(d, cause)
		return
	}
	c.logOf(d).Warn("task failed, and will be tried again", "error", cause)
	delay := c.queue.config.backoffAfter(d.count)
	if advice.hasDelay {
		delay = advice.delay
	}
	d.lender.retry(d, delay)
}

// bury moves the message to the dead-letter stream.
func (c *consumer[T]) bury(d *delivery, cause error) {
	// The client's own timeout applies, since the context has none.
	if _, err := c.js.PublishMsg(c.values, deadLetter(c.deadSubject(), d, cause)); err != nil {
		c.logOf(d).Error("task failed, and stays queued since its dead letter cannot be stored", "error", cause, "storing", err)
		d.lender.retry(d, c.queue.config.backoffAfter(d.count))
		return
	}
	c.logOf(d).Error("task failed, and is now a dead letter", "error", cause)
	d.lender.acknowledge(d)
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
