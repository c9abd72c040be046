package poolnats

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// Queue holds tasks of type T on the server. Any goroutines may share it, and it has
// nothing to close.
type Queue[T any] struct {
	js     jetstream.JetStream
	config Config[T]
	names
	partitions int // as the queue was made; 0 without Key
	delays     delays
}

// Open returns the named queue, and makes its streams on the server unless they exist. It refuses
// a stream with a setting that could lose a task.
func Open[T any](ctx context.Context, js jetstream.JetStream, config Config[T]) (*Queue[T], error) {
	q := &Queue[T]{js: js, config: config.withDefaults(), names: names(config.Name)}
	if err := config.validate(); err != nil {
		return nil, q.wrap(err)
	}
	if err := checkConnectedServer(js); err != nil {
		return nil, q.wrap(err)
	}
	if _, err := q.ensure(ctx, q.deadConfig()); err != nil {
		return nil, q.wrap(err)
	}
	tasks, err := q.ensure(ctx, q.tasksConfig())
	if err == nil && config.Key != nil {
		q.partitions, err = q.partitionsOf(tasks)
	}
	if err != nil {
		return nil, q.wrap(err)
	}
	return q, nil
}

func (q *Queue[T]) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("poolnats: queue %q: %w", q.config.Name, err)
}
