package poolnats

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// delays is what a Queue knows of its stream of delayed tasks. They need one of their own, since the
// server keeps no schedules in a stream that refuses messages when it is full.
type delays struct {
	ready   atomic.Bool
	largest atomic.Int32 // the task stream's max_msg_size
}

// delayRoom is more than the server adds to a delayed task's headers.
const delayRoom = 1024

// PublishAt is like Publish, but the task joins the queue only at the given time, by the server's
// clock. The first call makes a stream for delayed tasks, and adds that to the sources of the task stream.
func (q *Queue[T]) PublishAt(ctx context.Context, task T, at time.Time) error {
	return q.wrap(q.publishAt(ctx, task, at))
}

func (q *Queue[T]) publishAt(ctx context.Context, task T, at time.Time) error {
	if at.After(time.Unix(0, math.MaxInt64).AddDate(-1, 0, 0)) {
		return fmt.Errorf("the server cannot count up to %v", at) // it would wrap around, and run the task now
	}
	msg, err := q.taskMessage(ctx, "", task)
	if err != nil {
		return err
	} else if !at.After(time.Now()) {
		return q.store(ctx, msg)
	}
	if !q.delays.ready.Load() {
		if err := q.prepareDelays(ctx); err != nil {
			return err
		}
		q.delays.ready.Store(true)
	}
	// A task that the task stream refuses would hold up all that are due after it.
	if largest := int(q.delays.largest.Load()); largest > 0 && msg.Size()+delayRoom > largest {
		return q.tooLarge(msg)
	}
	msg.Subject = q.delaySubject("at." + rand.Text()) // a schedule replaces any other of its subject
	msg.Header.Set(jetstream.ScheduleHeader, "@at "+at.UTC().Format(time.RFC3339Nano))
	msg.Header.Set(jetstream.ScheduleTargetHeader, q.dueSubject(msg.Header.Get(keyHeader)))
	return q.store(ctx, msg)
}

// prepareDelays lays the way from a schedule to the task stream. Any number of processes may do so at once.
func (q *Queue[T]) prepareDelays(ctx context.Context) error {
	config := q.streamConfig(q.delayStream(), q.delaySubject(">"), jetstream.WorkQueuePolicy)
	config.Discard, config.AllowMsgSchedules, config.AllowRollup = jetstream.DiscardOld, true, true
	if _, err := q.ensure(ctx, config); hasCode(err, maxBytesRequired) {
		return fmt.Errorf("PublishAt cannot work under max_bytes_required, since a full stream of schedules drops the oldest: %w", err)
	} else if err != nil {
		return err
	}

	// With this consumer a due task is removed only once the task stream has stored it.
	due := q.dueSubject(q.anyToken())
	consumer := jetstream.StreamConsumerSource{Name: q.consumerName(dueConsumer), DeliverSubject: q.dueDeliverSubject()}
	_, err := q.js.PushConsumer(ctx, q.delayStream(), consumer.Name)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		_, err = q.js.CreateOrUpdatePushConsumer(ctx, q.delayStream(), jetstream.ConsumerConfig{
			Durable: consumer.Name, DeliverSubject: consumer.DeliverSubject, FilterSubject: due, AckPolicy: jetstream.AckFlowControlPolicy,
		})
	}
	if err != nil {
		return fmt.Errorf("consumer %s: %w", consumer.Name, err)
	}

	tasks, err := q.js.Stream(ctx, q.taskStream())
	if err != nil {
		return err
	}
	config = tasks.CachedInfo().Config
	q.delays.largest.Store(config.MaxMsgSize)
	if slices.ContainsFunc(config.Sources, func(s *jetstream.StreamSource) bool { return s.Name == q.delayStream() }) {
		return nil
	}
	transform := jetstream.SubjectTransformConfig{Source: due, Destination: q.taskSubject("")}
	if q.config.Key != nil {
		transform.Destination = q.taskSubject("{{wildcard(1)}}")
	}
	config.Sources = append(config.Sources, &jetstream.StreamSource{
		Name: q.delayStream(), Consumer: &consumer, SubjectTransforms: []jetstream.SubjectTransformConfig{transform},
	})
	_, err = q.js.UpdateStream(ctx, config)
	return err
}
