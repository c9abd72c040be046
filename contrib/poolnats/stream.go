package poolnats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// stream is one of a queue's two. Users' messages are stored under these names, so they never change.
type stream struct {
	name, subject string
	retention     jetstream.RetentionPolicy
}

func taskStream(queue string) stream {
	return stream{"POOLGEN_TASKS_" + queue, "poolgen.tasks." + queue, jetstream.WorkQueuePolicy}
}

func deadStream(queue string) stream {
	return stream{"POOLGEN_DEAD_" + queue, "poolgen.dead." + queue, jetstream.LimitsPolicy}
}

// ensure makes the stream if it is missing. It changes none, since an operator may have set limits.
func (s stream) ensure(ctx context.Context, js jetstream.JetStream, replicas int) error {
	found, err := js.Stream(ctx, s.name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		found, err = js.CreateStream(ctx, jetstream.StreamConfig{
			Name:      s.name,
			Subjects:  []string{s.subject},
			Retention: s.retention,
			Storage:   jetstream.FileStorage,
			Discard:   jetstream.DiscardNew, // a full stream refuses a task, rather than lose an older one
			Replicas:  replicas,
		})
	}
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // another process came first
		found, err = js.Stream(ctx, s.name)
	}
	if err != nil {
		return fmt.Errorf("stream %s: %w", s.name, err)
	}
	if config := found.CachedInfo().Config; config.Retention != s.retention || !slices.Contains(config.Subjects, s.subject) {
		return fmt.Errorf("stream %s exists, but needs the subject %s and %v retention", s.name, s.subject, s.retention)
	}
	return nil
}

// join returns the one consumer that all workers share.
func (s stream) join(ctx context.Context, js jetstream.JetStream, ackWait time.Duration) (jetstream.Consumer, error) {
	return js.CreateOrUpdateConsumer(ctx, s.name, jetstream.ConsumerConfig{
		Durable:   "workers",
		AckPolicy: jetstream.AckExplicitPolicy,
		AckWait:   ackWait,
		// At its own limit the server stops delivering, and no dead letter would be written.
		MaxDeliver: -1,
		// Tasks in back-off count as pending, so enough of them would hold up all the others.
		MaxAckPending: -1,
	})
}
