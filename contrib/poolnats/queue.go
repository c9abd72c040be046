package poolnats

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Queue holds tasks of type T on the server. Any goroutines may share it, and it has
// nothing to close.
type Queue[T any] struct {
	js          jetstream.JetStream
	config      Config[T]
	tasks, dead stream
}

// Open returns the named queue, and makes its two streams on the server unless they exist.
func Open[T any](ctx context.Context, js jetstream.JetStream, config Config[T]) (*Queue[T], error) {
	q := &Queue[T]{js, config.withDefaults(), taskStream(config.Name), deadStream(config.Name)}
	if err := config.validate(); err != nil {
		return nil, q.wrap(err)
	}
	for _, s := range []stream{q.dead, q.tasks} {
		if err := s.ensure(ctx, js, config.Replicas); err != nil {
			return nil, q.wrap(err)
		}
	}
	return q, nil
}

// Publish returns once the server has stored task. After an error such as a timeout the task
// may have been stored all the same, so use PublishWithID if you will try again.
//
// A task that is too large for the server gives an error that wraps [nats.ErrMaxPayload].
func (q *Queue[T]) Publish(ctx context.Context, task T) error {
	return q.PublishWithID(ctx, "", task)
}

// PublishWithID is like Publish, but succeeds without storing task if one with the same id
// was stored within the stream's duplicate window, two minutes by default. An empty id is none.
func (q *Queue[T]) PublishWithID(ctx context.Context, id string, task T) error {
	data, err := q.config.Encode(task)
	if err != nil {
		return q.wrap(fmt.Errorf("encoding the task: %w", err))
	}
	msg := taskMessage(q.tasks.subject, id, data)
	// The limit is 0 until the first connection.
	if size, limit := sizeAsDeadLetter(msg), q.js.Conn().MaxPayload(); limit > 0 && size > limit {
		return q.wrap(fmt.Errorf("a task of %d bytes needs %d with its headers, and the server's max_payload is %d: %w",
			len(data), size, limit, nats.ErrMaxPayload))
	}
	_, err = q.js.PublishMsg(ctx, msg)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == exceedsStreamSize {
		err = fmt.Errorf("a task of %d bytes is over the max_msg_size of stream %s: %w", len(data), q.tasks.name, nats.ErrMaxPayload)
	}
	return q.wrap(err)
}

// exceedsStreamSize is the server's JSStreamMessageExceedsMaximumErr.
const exceedsStreamSize jetstream.ErrorCode = 10054

func (q *Queue[T]) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("poolnats: queue %q: %w", q.config.Name, err)
}
