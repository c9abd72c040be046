package poolnats

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// Queue holds tasks of type T on the server. Any goroutines may share it, and it has
// nothing to close.
type Queue[T any] struct {
	js     jetstream.JetStream
	config Config[T]
	names
	partitions int // the number that the queue was made with, or 0 without Config.Key
	replicas   int // those of the task stream, which the queue's other streams are made with
	routes     routeState
	ids        idRecords
}

// Open returns the named queue, and makes its streams on the server unless they exist.
//
// It refuses a server before nats-server 2.14.6. It checks the leaders of the streams for tasks and
// dead letters, and the connected server if that is part of the queue's JetStream.
//
// It refuses a stream with a setting that could lose a task: a limit that drops old messages, max_age (except
// on dead letters), memory storage, persist_mode async, allow_msg_ttl, allow_rollup_hdrs or no_ack.
// In an account with max_bytes_required, it gives each new stream an eighth of the free storage, up to 1 GiB.
//
// With Config.Key, the task stream's max_consumers is one more than its partitions, and Open fails if the
// account allows fewer. Open changes an existing stream only to set a missing max_consumers, if the
// stream has 1,000 or more partitions.
func Open[T any](ctx context.Context, js jetstream.JetStream, config Config[T]) (*Queue[T], error) {
	q := &Queue[T]{js: js, config: config.withDefaults(), names: names(config.Name)}
	if err := config.validate(); err != nil {
		return nil, q.wrap(err)
	}
	if err := checkConnectedServer(js); err != nil {
		return nil, q.wrap(err)
	}
	if err := q.openStreams(ctx); err != nil {
		return nil, q.wrap(err)
	}
	return q, nil
}

func (q *Queue[T]) openStreams(ctx context.Context) error {
	found, exists, err := findNames(ctx, q.js, q.config.Name)
	if err != nil {
		return err
	}
	q.names = found
	if err := q.checkNamesAreUnique(ctx, exists); err != nil {
		return err
	}

	tasks, err := q.ensureStream(ctx, q.tasksConfig())
	if jsapi.HasCode(err, jsapi.ExceedsConsumerCount) {
		return fmt.Errorf("Config.Partitions is %d, which takes %d consumers, and the account allows fewer: %w",
			q.config.Partitions, consumersFor(q.config.Partitions), err)
	}
	if err != nil {
		return err
	}
	q.replicas = tasks.Config.Replicas
	if q.config.Key != nil {
		q.partitions, err = q.partitionsOf(tasks.Config)
		if err != nil {
			return err
		}
		if err := q.makeRoomForPartitions(ctx, tasks); err != nil {
			return err
		}
	}
	_, err = q.ensureStream(ctx, q.deadConfig())
	return err
}

// wrap adds the queue's name to an error. It returns nil for nil.
func (q *Queue[T]) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("poolnats: queue %q: %w", q.config.Name, err)
}
