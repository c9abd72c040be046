package poolnats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

const (
	// delayRoom is more than the server adds to a scheduled task's headers.
	delayRoom = 1024

	// maxUnconfirmed is how many due tasks the task stream takes before it confirms them. It confirms
	// fewer only after a second without one, so each further task could add a second to the time for
	// which a crash repeats them.
	maxUnconfirmed = 2

	// slotsKept is how many tasks of a repeating schedule stay in its stream. The last one says when the
	// next is due, and the others are for a task stream that cannot take them for a while.
	slotsKept = 64
)

// route describes how tasks get from a stream of schedules to the task stream.
// Schedules need streams of their
// own, since the server keeps none in a stream that refuses messages when it is full.
type route struct {
	stream      jetstream.StreamConfig
	schedules   string // matches the subjects of the schedules
	due         string // matches the subjects to which the server copies a task when it is due
	destination string // the task's subject, in terms of due's wildcards
	consumer    jetstream.StreamConsumerSource
}

// routeState is what a Queue knows of its routes.
type routeState struct {
	delayReady, cronReady atomic.Bool  // the route is known to exist
	maxMsgSize            atomic.Int32 // the task stream's max_msg_size
}

// delayRoute is for schedules that fire once. Nothing stays of a task that has joined the queue.
func (q *Queue[T]) delayRoute() route {
	r := route{
		stream:      q.scheduleConfig(q.delayStream(), q.delaySubject(">"), jetstream.WorkQueuePolicy),
		schedules:   q.delaySubject(">"),
		due:         q.dueSubject(q.anyToken()),
		destination: q.taskSubject(""),
		consumer:    jetstream.StreamConsumerSource{Name: q.consumerName(dueConsumer), DeliverSubject: q.dueDeliverSubject()},
	}
	if q.config.Key != nil {
		r.destination = q.taskSubject("{{wildcard(1)}}")
	}
	return r
}

// cronRoute is for schedules that repeat. Their tasks stay after they have joined the queue, since
// nothing else shows whether the server still fires a schedule.
func (q *Queue[T]) cronRoute() route {
	r := route{
		stream:      q.scheduleConfig(q.cronStream(), q.cronSubject(">"), jetstream.LimitsPolicy),
		schedules:   q.lineSubject("*"),
		due:         q.slotSubject("*", "*"),
		destination: q.taskSubject(""),
		consumer:    jetstream.StreamConsumerSource{Name: q.consumerName(dueConsumer), DeliverSubject: q.dueDeliverSubject() + ".cron"},
	}
	r.stream.MaxMsgsPerSubject = slotsKept
	if q.config.Key != nil {
		r.destination = q.taskSubject("{{wildcard(2)}}")
	}
	return r
}

func (q *Queue[T]) scheduleConfig(name, subject string, retention jetstream.RetentionPolicy) jetstream.StreamConfig {
	config := q.streamConfig(name, subject, retention)
	config.Discard = jetstream.DiscardOld
	config.AllowMsgSchedules = true
	config.AllowRollup = true
	return config
}

// isSourceOf reports whether the task stream takes the route's tasks.
func (r route) isSourceOf(tasks jetstream.StreamConfig) bool {
	return slices.ContainsFunc(tasks.Sources, func(s *jetstream.StreamSource) bool { return s.Name == r.stream.Name })
}

// prepareDelays makes sure that msg can join the queue from the stream of delayed tasks.
func (q *Queue[T]) prepareDelays(ctx context.Context, msg *nats.Msg) error {
	if !q.routes.delayReady.Load() {
		if err := q.createRoute(ctx, q.delayRoute(), q.cronRoute()); err != nil {
			return err
		}
		q.routes.delayReady.Store(true)
	}
	return q.checkScheduledSize(msg)
}

// prepareCron makes sure that msg can join the queue from the stream of repeating schedules.
func (q *Queue[T]) prepareCron(ctx context.Context, msg *nats.Msg) error {
	if !q.routes.cronReady.Load() {
		if err := q.createRoute(ctx, q.cronRoute(), q.delayRoute()); err != nil {
			return err
		}
		q.routes.cronReady.Store(true)
	}
	return q.checkScheduledSize(msg)
}

// checkScheduledSize refuses a task that is too large for the task stream. It would hold up all the
// tasks that are due after it.
func (q *Queue[T]) checkScheduledSize(msg *nats.Msg) error {
	limit := int(q.routes.maxMsgSize.Load())
	if limit > 0 && msg.Size()+delayRoom > limit {
		return q.tooLarge(msg)
	}
	return nil
}

// createRoute makes what is missing of r. Any number of processes may do so at once, for either route.
func (q *Queue[T]) createRoute(ctx context.Context, r, other route) error {
	_, err := q.ensureStream(ctx, r.stream)
	if jsapi.HasCode(err, jsapi.MaxBytesRequired) {
		return fmt.Errorf("delays and schedules cannot work under max_bytes_required, since a full stream of schedules drops the oldest: %w", err)
	}
	if err != nil {
		return err
	}
	if err := q.ensureDueConsumer(ctx, r); err != nil {
		return err
	}
	added, err := q.addSource(ctx, r)
	if err != nil || !added {
		return err
	}

	// An update replaces the whole list of sources, so it may have undone another process's.
	_, err = q.js.PushConsumer(ctx, other.stream.Name, other.consumer.Name)
	if jsapi.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = q.addSource(ctx, other)
	return err
}

// ensureDueConsumer makes the consumer through which the task stream reads the route, so that a due task
// counts as sent only once it is stored there. If that exists, its max_ack_pending is lowered as needed.
func (q *Queue[T]) ensureDueConsumer(ctx context.Context, r route) error {
	config := jetstream.ConsumerConfig{
		Durable:        r.consumer.Name,
		DeliverSubject: r.consumer.DeliverSubject,
		FilterSubject:  r.due,
		AckPolicy:      jetstream.AckFlowControlPolicy,
	}
	found, err := q.js.PushConsumer(ctx, r.stream.Name, r.consumer.Name)
	if err == nil {
		config = found.CachedInfo().Config
		if config.MaxAckPending <= maxUnconfirmed {
			return nil
		}
	}
	if err == nil || errors.Is(err, jetstream.ErrConsumerNotFound) {
		config.MaxAckPending = maxUnconfirmed
		_, err = q.js.CreateOrUpdatePushConsumer(ctx, r.stream.Name, config)
	}
	if jsapi.HasCode(err, jsapi.ExceedsAckPending) {
		config.MaxAckPending = 1
		_, err = q.js.CreateOrUpdatePushConsumer(ctx, r.stream.Name, config)
	}
	if err != nil {
		return fmt.Errorf("consumer %s of stream %s: %w", r.consumer.Name, r.stream.Name, err)
	}
	return nil
}

// addSource adds r to the sources of the task stream, unless it is there.
func (q *Queue[T]) addSource(ctx context.Context, r route) (added bool, err error) {
	tasks, err := q.js.Stream(ctx, q.taskStream())
	if err != nil {
		return false, err
	}
	config := tasks.CachedInfo().Config
	q.routes.maxMsgSize.Store(config.MaxMsgSize)
	if r.isSourceOf(config) {
		return false, nil
	}
	config.Sources = append(config.Sources, &jetstream.StreamSource{
		Name:              r.stream.Name,
		Consumer:          &r.consumer,
		SubjectTransforms: []jetstream.SubjectTransformConfig{{Source: r.due, Destination: r.destination}},
	})
	_, err = q.js.UpdateStream(ctx, config)
	return err == nil, err
}
