package poolnats

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// join returns a consumer of the task stream, once that has the settings which a worker needs and
// those of adjust. It outlasts an election.
func (w *worker) join(ctx context.Context, name string, adjust func(*jetstream.ConsumerConfig)) (jetstream.Consumer, error) {
	name = w.consumerName(name)
	for {
		source, err := w.tryJoin(ctx, name, adjust)
		if err == nil {
			return source, nil
		} else if denial := w.permissions.denied(".CONSUMER."); denial != nil {
			return nil, denial
		} else if !isPassing(err) || !pause(ctx, callPause) {
			return nil, fmt.Errorf("consumer %s: %w", name, err)
		}
		w.complain("the server does not answer", err)
	}
}

func (w *worker) tryJoin(ctx context.Context, name string, adjust func(*jetstream.ConsumerConfig)) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	found := jetstream.ConsumerConfig{Durable: name}
	source, err := w.js.Consumer(ctx, w.taskStream(), name)
	if err == nil {
		found = source.CachedInfo().Config
	} else if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return nil, err
	}

	// The rest, such as metadata and the limits on requests, is the operator's.
	want := found
	want.AckPolicy, want.ReplayPolicy = jetstream.AckExplicitPolicy, jetstream.ReplayInstantPolicy
	want.AckWait, want.BackOff = w.ackWait, nil
	// At its own limit the server stops delivering, and no dead letter would be written.
	want.MaxDeliver = -1
	// Tasks in back-off count as pending, so enough of them would hold up all the others.
	want.MaxAckPending = -1
	want.HeadersOnly, want.InactiveThreshold = false, 0
	want.FilterSubject, want.FilterSubjects = "", nil
	want.PriorityPolicy, want.PriorityGroups, want.PinnedTTL = jetstream.PriorityPolicyNone, nil, 0
	adjust(&want)
	if err == nil && reflect.DeepEqual(want, found) {
		return source, nil
	}
	for {
		source, err = w.js.CreateOrUpdateConsumer(ctx, w.taskStream(), want)
		if !hasCode(err, exceedsAckPending) || want.MaxAckPending <= 1 {
			return source, err
		}
		want.MaxAckPending /= 2
	}
}

// complain logs a trouble that may mend, but not too often.
func (w *worker) complain(trouble string, err error) {
	const interval = 10 * time.Second
	now := time.Now()
	if last, ok := w.complaints.Load(trouble); !ok || now.Sub(last.(time.Time)) > interval {
		w.complaints.Store(trouble, now)
		w.log.Warn(trouble, "error", err)
	}
}
