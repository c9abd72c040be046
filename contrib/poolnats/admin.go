package poolnats

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/admin"
)

func init() { admin.Attach = attach }

// adminQueue is a queue whose tasks are never decoded.
type adminQueue struct{ *Queue[struct{}] }

// attach reads from the task stream what Open would take from Config. It accepts a stream or a server that
// Open would refuse, since that is when someone needs to look.
func attach(ctx context.Context, js jetstream.JetStream, name string) (admin.Queue, error) {
	if !validName.MatchString(name) {
		return nil, fmt.Errorf("poolnats: %q cannot be a queue's name, which has 1 to 200 ASCII letters, digits, - or _", name)
	}
	q := &Queue[struct{}]{js: js, config: Config[struct{}]{Name: name}.withDefaults(), names: names(name)}
	// For a task that it cannot decode, Replay takes the key that is stored with the letter.
	q.config.Decode = func([]byte) (struct{}, error) { return struct{}{}, errors.ErrUnsupported }

	tasks, err := js.Stream(ctx, q.taskStream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, q.wrap(errors.New("there is no such queue in this account and domain"))
	}
	if err != nil {
		return nil, q.wrap(err)
	}
	config := tasks.CachedInfo().Config
	q.names = namesIn(config, name)
	q.replicas = config.Replicas
	if slices.Contains(config.Subjects, q.taskSubject("*")) {
		q.config.Key = func(struct{}) string { return "" }
		q.partitions, err = q.partitionsOf(config)
	}
	return adminQueue{q}, q.wrap(err)
}

func (q adminQueue) Stats(ctx context.Context) (admin.Stats, error) {
	stats, err := q.Queue.Stats(ctx)
	return admin.Stats(stats), err
}

func (q adminQueue) DeadLetters(ctx context.Context) iter.Seq2[admin.DeadLetter, error] {
	return func(yield func(admin.DeadLetter, error) bool) {
		for msg, err := range q.storedLetters(ctx) {
			if err != nil {
				yield(admin.DeadLetter{}, q.wrap(err))
				return
			}
			if !yield(q.describe(msg), nil) {
				return
			}
		}
	}
}

func (q adminQueue) describe(msg *jetstream.RawStreamMsg) admin.DeadLetter {
	id, err := url.PathUnescape(msg.Header.Get(idHeader))
	if err != nil { // another program has published it, with an id that is not escaped
		id = msg.Header.Get(idHeader)
	}
	letter := q.readLetter(msg)
	return admin.DeadLetter{
		Seq: letter.Seq, Time: letter.Time, Deliveries: letter.Deliveries, ID: id, Error: letter.Error,
		Header: userHeaders(msg.Header), Body: letter.Body,
	}
}
