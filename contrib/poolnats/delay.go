package poolnats

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// atPrefix starts the pattern of a schedule that fires once.
const atPrefix = "@at "

// PublishAt is like Publish, but the task joins the queue only at the given time, by the server's
// clock. The first call makes a stream for delayed tasks, and adds that to the sources of the task stream.
func (q *Queue[T]) PublishAt(ctx context.Context, task T, at time.Time) error {
	return q.wrap(q.publishAt(ctx, task, at))
}

func (q *Queue[T]) publishAt(ctx context.Context, task T, at time.Time) error {
	msg, err := q.taskMessage(ctx, "", task)
	if err != nil {
		return err
	}
	if at.After(time.Now()) {
		if err := q.makeDelayed(ctx, "at", msg, at); err != nil {
			return err
		}
	}
	return q.store(ctx, msg)
}

// makeDelayed turns a task's message into a schedule that fires once, and prepares its stream. Its
// subject is the prefix and a random token, since a schedule replaces any other of its subject.
func (q *Queue[T]) makeDelayed(ctx context.Context, prefix string, msg *nats.Msg, at time.Time) error {
	// The server counts in nanoseconds from 1970, and takes the zero time for no schedule.
	if at.After(time.Unix(0, math.MaxInt64).AddDate(-1, 0, 0)) {
		return fmt.Errorf("the server cannot count up to %v", at)
	}
	if earliest := time.Unix(1, 0); at.Before(earliest) {
		at = earliest
	}
	if err := q.prepareDelays(ctx, msg); err != nil {
		return err
	}
	msg.Subject = q.delaySubject(prefix + "." + rand.Text())
	msg.Header.Set(jetstream.ScheduleHeader, atPrefix+at.UTC().Format(time.RFC3339Nano))
	msg.Header.Set(jetstream.ScheduleTargetHeader, q.dueSubject(msg.Header.Get(keyHeader)))
	return nil
}
