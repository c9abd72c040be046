package poolnats

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Each delivery ends in one of these. If the server does not hear of it, it delivers the message
// again after the ack wait, so no failure here loses a task.

func (c *consumer[T]) acknowledge(d *delivery) {
	c.ledger.release(d)
	c.succeeded <- d
}

// sendAcks sends a lone acknowledgement at once, and a stream of them in bursts. The client would
// make a system call for nearly each, and the server another.
func (c *consumer[T]) sendAcks() {
	for d := range c.succeeded {
		c.told(d, d.Ack())
		if len(c.succeeded) == 0 {
			time.Sleep(ackInterval)
		}
	}
}

const ackInterval = time.Millisecond

// fail has the task delivered again after its back-off, or buries it.
func (c *consumer[T]) fail(d *delivery, cause error) {
	if d.NumDelivered >= uint64(c.config.Attempts) {
		c.bury(d, cause)
		return
	}
	c.log(d).Warn("task failed, and will be tried again", "error", cause)
	c.retry(d)
}

func (c *consumer[T]) retry(d *delivery) {
	c.ledger.release(d)
	c.told(d, d.NakWithDelay(c.config.backoffAfter(d.NumDelivered)))
}

// bury moves the message to the dead-letter stream.
func (c *consumer[T]) bury(d *delivery, cause error) {
	// The client's own timeout applies, since the context has none.
	if _, err := c.js.PublishMsg(c.values, deadLetter(c.dead.subject, d, cause)); err != nil {
		c.log(d).Error("task failed, and stays queued since its dead letter cannot be stored", "error", cause, "storing", err)
		c.retry(d)
		return
	}
	c.log(d).Error("task failed, and is now a dead letter", "error", cause)
	c.acknowledge(d)
}

// keep leaves the message in the queue, for a worker of a later release. Each time counts as a
// delivery, so that release must not bury messages of its own format for their count alone.
func (c *consumer[T]) keep(d *delivery) {
	c.log(d).Warn("message needs a later poolnats, and stays queued", "format", d.Headers().Get(formatHeader))
	c.ledger.release(d)
	c.told(d, d.NakWithDelay(c.config.AckWait))
}

// interrupted gives back a task whose failure may be due to a shutdown.
func (c *consumer[T]) interrupted(d *delivery, cause error) {
	if !errors.Is(cause, pools.ErrShutdown) && !errors.Is(cause, context.Canceled) {
		c.log(d).Warn("task failed during a shutdown, and will be tried again", "error", cause)
	}
	c.giveBack(d)
}

// giveBack offers the message to other workers without delay. The intake must have ended.
func (c *consumer[T]) giveBack(d *delivery) {
	<-c.pulled // or it could come straight back
	c.ledger.release(d)
	c.told(d, d.Nak())
}

func (c *consumer[T]) told(d *delivery, err error) {
	if err != nil {
		c.log(d).Warn("cannot tell the server of a task's outcome, so it will come again", "error", err)
	}
}

func (c *consumer[T]) log(d *delivery) *slog.Logger {
	return c.config.Logger.With("sequence", d.Sequence.Stream, "delivery", d.NumDelivered)
}
