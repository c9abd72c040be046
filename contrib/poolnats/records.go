package poolnats

import (
	"context"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
)

// openRecordStream returns one of the streams that keep records about tasks: ids, attempts or trials.
// One that a deleted queue has left may have the subjects of another domain, and gets this queue's.
func (q *Queue[T]) openRecordStream(ctx context.Context, want jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := q.openStream(ctx, want)
	if err != nil {
		return nil, err
	}
	q.warnOfFewReplicas(stream.CachedInfo())
	config := stream.CachedInfo().Config
	if slices.Contains(config.Subjects, want.Subjects[0]) {
		return stream, nil
	}
	config.Subjects = want.Subjects
	return q.js.UpdateStream(ctx, config)
}
