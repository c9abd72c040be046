package poolnats

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
	"github.com/poolgen/poolgen/runtime/pools"
)

// maxRetryDelay keeps the server, which adds the delay to the time, from overflowing.
const maxRetryDelay = 100 * 365 * 24 * time.Hour

// acknowledge takes a task out of the queue, and deletes the record of its failures.
func (c *consumer[T]) acknowledge(d *intake.Delivery) {
	record := d.Failures.RecordSeq
	d.Handle.Ack()
	c.attempts.remove(c.uncancelled, record)
}

// handleFailure has a task run again after its back-off, or makes it a dead letter.
func (c *consumer[T]) handleFailure(d *intake.Delivery, cause error, advice integration.Advice) {
	if advice.Throttled {
		c.pause.extend(advice.Delay)
		if c.countThrottledRun(d) {
			c.session.LogFor(d).Warn("task was throttled, and will be tried again", "delay", advice.Delay, "error", cause)
			d.Handle.Retry(min(advice.Delay, maxRetryDelay))
			return
		}
	}
	config := &c.queue.config
	maxAttempts := uint64(config.Attempts)
	// A last failure needs no record, unless the task has to stay queued.
	if advice.Permanent || d.Attempt() >= maxAttempts {
		moved := c.moveToDeadLetters(d, cause)
		if !moved {
			c.countFailure(d)
			d.Handle.Retry(config.backoffAfter(d.Failures.Count))
		}
		return
	}
	c.countFailure(d)
	// The record may show more failures than were known when the task started.
	if d.Failures.Count >= maxAttempts {
		c.deadLetterOrRetry(d, cause)
		return
	}
	c.session.LogFor(d).Warn("task failed, and will be tried again", "attempt", d.Failures.Count, "error", cause)
	delay := config.backoffAfter(d.Failures.Count)
	if advice.HasDelay {
		delay = min(advice.Delay, maxRetryDelay)
	}
	d.Handle.Retry(delay)
}

func (c *consumer[T]) countFailure(d *intake.Delivery) {
	err := c.attempts.addFailure(c.uncancelled, d)
	if errors.Is(err, errNoRecords) {
		c.session.WarnThrottled("every delivery counts as an attempt, even one without a run", err)
	} else if err != nil {
		c.session.WarnThrottled("cannot record a failure, so its task may get an extra attempt", err)
	}
}

// countThrottledRun reports whether the run spends no attempt.
func (c *consumer[T]) countThrottledRun(d *intake.Delivery) bool {
	isFree, err := c.attempts.addThrottledRun(c.uncancelled, d)
	if err != nil {
		c.session.WarnThrottled("cannot record a throttled run, so its task may get an extra one", err)
	}
	return isFree
}

// reject deals with a message that must not run here. One of a later format stays in the queue, for
// a worker of a later release, and any other becomes a dead letter.
func (c *consumer[T]) reject(d *intake.Delivery, reason error) {
	if !errors.Is(reason, errLaterFormat) {
		c.deadLetterOrRetry(d, reason)
		return
	}
	c.session.LogFor(d).Warn("message needs a later poolnats, and stays queued", "format", d.Header.Get(formatHeader))
	d.Handle.Retry(c.queue.config.AckWait)
}

// deadLetterOrRetry makes a task a dead letter, or has it come again if that cannot be stored.
func (c *consumer[T]) deadLetterOrRetry(d *intake.Delivery, cause error) {
	moved := c.moveToDeadLetters(d, cause)
	if !moved {
		d.Handle.Retry(c.queue.config.backoffAfter(d.Count))
	}
}

// moveToDeadLetters reports whether the task has become a dead letter. If not, it still needs an outcome.
func (c *consumer[T]) moveToDeadLetters(d *intake.Delivery, cause error) bool {
	letter := deadLetterMessage(c.queue.deadSubject(), d, cause)
	// The client's own timeout applies, since the context has none.
	_, err := c.queue.js.PublishMsg(c.uncancelled, letter)
	if err != nil {
		c.session.LogFor(d).Error("task failed, and stays queued since its dead letter cannot be stored", "error", cause, "storing", err)
		return false
	}
	c.session.LogFor(d).Error("task failed, and is now a dead letter", "error", cause)
	c.acknowledge(d)
	return true
}

// giveBackInterrupted gives back a task whose failure may be due to a shutdown, and counts no attempt.
func (c *consumer[T]) giveBackInterrupted(d *intake.Delivery, cause error) {
	if !isShutdownError(cause) {
		c.session.LogFor(d).Warn("task failed during a shutdown, and will be tried again", "error", cause)
	}
	d.Handle.GiveBack()
}

func isShutdownError(err error) bool {
	return errorIs(err, pools.ErrShutdown) || errorIs(err, context.Canceled)
}

// errorIs is errors.Is for a task's error, which may be a nil pointer that panics in Unwrap.
func errorIs(err, target error) bool {
	defer func() { _ = recover() }()
	return errors.Is(err, target)
}
