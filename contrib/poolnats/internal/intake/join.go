package intake

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// Join returns a puller for the named consumer of the task stream. It makes or updates the consumer,
// so that it has the settings which every worker needs, and then those that adjust makes. It tries
// again during an election, until the session stops.
func (s *Session) Join(name string, adjust func(*jetstream.ConsumerConfig)) (*Puller, error) {
	for {
		consumer, err := s.ensureConsumer(name, adjust)
		if err == nil {
			return newPuller(s, consumer.CachedInfo()), nil
		}
		if denial := s.permissions.Denied(".CONSUMER."); denial != nil {
			return nil, denial
		}
		if jsapi.IsTransient(err) && jsapi.Sleep(s.ctx, jsapi.RetryPause) {
			s.WarnThrottled("the server does not answer", err)
			continue
		}
		return nil, fmt.Errorf("consumer %s: %w", name, err)
	}
}

func (s *Session) ensureConsumer(name string, adjust func(*jetstream.ConsumerConfig)) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(s.ctx, jsapi.CallTimeout)
	defer cancel()
	consumer, err := s.JS.Consumer(ctx, s.Stream, name)
	exists := err == nil
	if !exists && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return nil, err
	}
	found := jetstream.ConsumerConfig{Durable: name}
	if exists {
		found = consumer.CachedInfo().Config
	}

	want := s.withRequiredSettings(found)
	adjust(&want)
	if exists && reflect.DeepEqual(want, found) {
		return consumer, nil
	}
	// An account may limit max_ack_pending, so halve that until the server accepts it.
	for {
		consumer, err = s.JS.CreateOrUpdateConsumer(ctx, s.Stream, want)
		if !jsapi.HasCode(err, jsapi.ExceedsAckPending) || want.MaxAckPending <= 1 {
			return consumer, err
		}
		want.MaxAckPending /= 2
	}
}

// withRequiredSettings leaves the other settings, such as metadata and the limits on requests, to the operator.
func (s *Session) withRequiredSettings(config jetstream.ConsumerConfig) jetstream.ConsumerConfig {
	config.AckPolicy = jetstream.AckExplicitPolicy
	config.ReplayPolicy = jetstream.ReplayInstantPolicy
	config.AckWait = s.AckWait
	config.BackOff = nil
	// At its own limit the server stops delivering, and no dead letter would be written.
	config.MaxDeliver = -1
	// Tasks in back-off count as pending, so enough of them would hold up all the others.
	config.MaxAckPending = -1
	config.HeadersOnly = false
	config.InactiveThreshold = 0
	config.FilterSubject = ""
	config.FilterSubjects = nil
	config.PriorityPolicy = jetstream.PriorityPolicyNone
	config.PriorityGroups = nil
	config.PinnedTTL = 0
	return config
}
