package poolnats

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// defaultReplicas is the fewest replicas that keep a queue working while one server is down.
const defaultReplicas = 3

// openStream returns a stream, and makes it if it is missing. Unless Config.Replicas demands a number, a new
// one gets as many of want.Replicas as the servers and the account allow.
func (q *Queue[T]) openStream(ctx context.Context, want jetstream.StreamConfig) (jetstream.Stream, error) {
	for {
		stream, err := retryLookup(ctx, func() (jetstream.Stream, error) { return findOrCreate(ctx, q.js, want) })
		if q.config.Replicas > 0 || want.Replicas <= 1 || !mayFitFewerReplicas(err) {
			return stream, err
		}
		want.Replicas--
	}
}

// mayFitFewerReplicas reports whether a stream was refused for a reason that depends on its replicas.
// An account may have separate limits for each number of them, or none for some.
func mayFitFewerReplicas(err error) bool {
	for _, code := range []jetstream.ErrorCode{jsapi.NotClustered, jsapi.NoSuitablePeers, jsapi.NoLimitsForTier, jsapi.ExceedsStreamCount, jsapi.ExceedsStorage} {
		if jsapi.HasCode(err, code) {
			return true
		}
	}
	return errors.Is(err, errNothingToReserve)
}

// warnOfFewReplicas says how to raise the replicas of a stream in a cluster, if it has too few.
func (q *Queue[T]) warnOfFewReplicas(stream *jetstream.StreamInfo) {
	// A lone leaf node reports a cluster that has its own name.
	inCluster := stream.Cluster != nil && stream.Cluster.Name != "" && stream.Cluster.Name != stream.Cluster.Leader
	enough := cmp.Or(q.config.Replicas, defaultReplicas)
	if !inCluster || stream.Config.Replicas >= enough {
		return
	}
	q.config.Logger.Warn("a stream has too few replicas to outlast the loss of a server; raise them, or set Config.Replicas to accept that",
		"stream", stream.Config.Name, "replicas", stream.Config.Replicas,
		"raise", fmt.Sprintf("nats stream edit %s --replicas %d", stream.Config.Name, enough))
}
