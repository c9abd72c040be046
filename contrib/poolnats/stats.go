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
	notDue := minusOrZero(info.State.Msgs, copies)
	consumer := due.CachedInfo()
	// A task that was sent may not have arrived, as in an election. The task stream confirms it within a second.
	sent := uint64(consumer.NumAckPending)
	unsent := undelivered(consumer.NumPending, minusOrZero(copies, sent), minusOrZero(info.State.LastSeq, consumer.Delivered.Stream))
	stats.Delayed = notDue + unsent + sent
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
	consumers := tasks.ListConsumers(ctx)
	found := 0
	var lastDelivered uint64
	for info := range consumers.Info() {
		stats.Waiting += info.NumPending
		stats.InFlight += uint64(info.NumAckPending)
		if info.Delivered.Consumer > 0 { // One that has delivered nothing may have skipped the tasks of the others.
			lastDelivered = max(lastDelivered, info.Delivered.Stream)
		}
		found++
	}
	state := tasks.CachedInfo().State
	notInFlight := minusOrZero(state.Msgs, stats.InFlight)
	if found < consumersFor(q.partitions) {
		stats.Waiting = notInFlight // since no worker has made all the consumers yet
	} else {
		stats.Waiting = undelivered(stats.Waiting, notInFlight, minusOrZero(state.LastSeq, lastDelivered))
	}
	return consumers.Err()
}

// undelivered returns how many messages wait for their first delivery. counted is what the consumers say,
// stored is how many the stream has that are not in flight, and newer is how many it has taken since the
// newest one that was delivered.
//
// counted alone can be too low, since the server counts a message for a consumer only a moment after it has
// stored the message or made the consumer. stored alone can be too high, since a server that stops in the
// middle of an acknowledgement can keep the message. Such a message was delivered, so it is not among the newer.
func undelivered(counted, stored, newer uint64) uint64 { return max(counted, min(stored, newer)) }

func minusOrZero(a, b uint64) uint64 { return a - min(a, b) }

func (q *Queue[T]) countDead(ctx context.Context, stats *Stats) error {
	dead, err := q.js.Stream(ctx, q.deadStream())
	if err == nil {
		stats.Dead = dead.CachedInfo().State.Msgs
	}
	return err
}
