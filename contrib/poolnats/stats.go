package poolnats

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// Stats counts a queue's tasks, for all processes. The numbers are not of one instant, and a task
// that has just joined the queue may count as delayed too, for about a second.
type Stats struct {
	Waiting  uint64 // not yet given to any worker
	InFlight uint64 // given to a worker and not finished, with those that wait out a back-off
	Delayed  uint64 // of PublishAt and ScheduleAt and not yet in the queue, and one for each repeating schedule
	Dead     uint64
}

// Stats asks the server for the queue's counts.
func (q *Queue[T]) Stats(ctx context.Context) (Stats, error) {
	var stats Stats
	// The counts follow the order in which tasks move, so that one on its way is counted twice rather than missed.
	for _, count := range []func(context.Context, *Stats) error{q.countDelayed, q.countRepeating, q.countQueued, q.countDead} {
		if err := count(ctx, &stats); err != nil {
			return Stats{}, q.wrap(err)
		}
	}
	return stats, nil
}

func (q *Queue[T]) countDelayed(ctx context.Context, stats *Stats) error {
	delayed, err := q.js.Stream(ctx, q.delayStream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	info, err := delayed.Info(ctx, jetstream.WithSubjectFilter(q.dueSubject(q.anyToken())))
	if err != nil {
		return err
	}
	stats.Delayed = info.State.Msgs
	due, err := delayed.PushConsumer(ctx, q.consumerName(dueConsumer))
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	var copies uint64 // of the tasks that are due
	for _, n := range info.State.Subjects {
		copies += n
	}
	notDue := info.State.Msgs - min(copies, info.State.Msgs)
	unsent := undelivered(due.CachedInfo(), info.State, copies)
	// A task that was sent may not have arrived, as in an election. The task stream confirms it within a second.
	unconfirmed := uint64(due.CachedInfo().NumAckPending)
	stats.Delayed = notDue + unsent + unconfirmed
	return nil
}

func (q *Queue[T]) countRepeating(ctx context.Context, stats *Stats) error {
	// The user of a queue without such schedules may have no permission to ask about their stream.
	route := q.cronRoute()
	tasks, err := q.js.Stream(ctx, q.taskStream())
	if err != nil || !route.isSourceOf(tasks.CachedInfo().Config) {
		return err
	}
	stream, err := q.js.Stream(ctx, route.stream.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(route.schedules))
	if err != nil {
		return err
	}
	due, err := stream.PushConsumer(ctx, route.consumer.Name)
	if err != nil {
		return err
	}
	stats.Delayed += uint64(len(info.State.Subjects)) + due.CachedInfo().NumPending + uint64(due.CachedInfo().NumAckPending)
	return nil
}

func (q *Queue[T]) countQueued(ctx context.Context, stats *Stats) error {
	tasks, err := q.js.Stream(ctx, q.taskStream())
	if err != nil {
		return err
	}
	lister := tasks.ListConsumers(ctx)
	var consumers []*jetstream.ConsumerInfo
	for consumer := range lister.Info() {
		consumers = append(consumers, consumer)
		stats.InFlight += uint64(consumer.NumAckPending)
	}
	if err := lister.Err(); err != nil {
		return err
	}
	// This comes after the list, so that a task which has finished meanwhile hides no later one from undelivered.
	info, err := tasks.Info(ctx, jetstream.WithSubjectFilter(">"))
	if err != nil {
		return err
	}
	state := info.State
	// The stream's size is used only until a worker has made all the consumers, since a server that
	// stops in the middle of an acknowledgement can keep the message.
	if len(consumers) < consumersFor(q.partitions) {
		stats.Waiting = state.Msgs - min(stats.InFlight, state.Msgs)
		return nil
	}
	for _, consumer := range consumers {
		stored := state.Msgs
		if subject := consumer.Config.FilterSubject; subject != "" {
			stored = state.Subjects[subject]
		}
		stats.Waiting += undelivered(consumer, state, stored)
	}
	return nil
}

// undelivered returns how many messages a consumer has yet to deliver. stored is how many messages in
// the stream match its filter.
//
// The consumer's own count can be too low, since the server counts a message for it only a moment after
// storing the message or making the consumer. That must not make a queue look empty, so all the stored
// messages count if the consumer has yet to reach the oldest.
func undelivered(consumer *jetstream.ConsumerInfo, stream jetstream.StreamState, stored uint64) uint64 {
	if consumer.Delivered.Stream < stream.FirstSeq {
		return max(consumer.NumPending, stored)
	}
	return consumer.NumPending
}

func (q *Queue[T]) countDead(ctx context.Context, stats *Stats) error {
	dead, err := q.js.Stream(ctx, q.deadStream())
	if err == nil {
		stats.Dead = dead.CachedInfo().State.Msgs
	}
	return err
}
