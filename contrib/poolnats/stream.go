package poolnats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

func (q *Queue[T]) streamConfig(name, subject string, retention jetstream.RetentionPolicy) jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name:      name,
		Subjects:  []string{subject},
		Retention: retention,
		Storage:   jetstream.FileStorage,
		Discard:   jetstream.DiscardNew, // a full stream refuses a task, rather than lose an older one
		Replicas:  cmp.Or(q.replicas, q.config.Replicas, defaultReplicas),
	}
}

func (q *Queue[T]) deadConfig() jetstream.StreamConfig {
	return q.streamConfig(q.deadStream(), q.deadSubject(), jetstream.LimitsPolicy)
}

func (q *Queue[T]) tasksConfig() jetstream.StreamConfig {
	config := q.streamConfig(q.taskStream(), q.taskSubject(q.anyToken()), jetstream.WorkQueuePolicy)
	config.Duplicates = q.config.DuplicateWindow
	if q.config.Key != nil {
		// The key leaves the subject, or the server would keep an index entry for each.
		config.SubjectTransform = &jetstream.SubjectTransformConfig{Source: config.Subjects[0], Destination: q.partitionTransform(q.config.Partitions)}
		// This replaces the server's default limit, and makes it refuse the stream if the account's is lower.
		config.MaxConsumers = consumersFor(q.config.Partitions)
	}
	return config
}

// anyToken returns the key token that matches every task of the queue.
func (q *Queue[T]) anyToken() string {
	if q.config.Key != nil {
		return "*"
	}
	return ""
}

// partitionsOf returns how many partitions the task stream was made with.
func (q *Queue[T]) partitionsOf(config jetstream.StreamConfig) (n int, err error) {
	transform := config.SubjectTransform
	if transform != nil && transform.Source == q.taskSubject("*") {
		_, err := fmt.Sscanf(transform.Destination, q.partitionSubject(partitionFunction), &n)
		if err == nil && n > 0 {
			return n, nil
		}
	}
	return 0, fmt.Errorf("stream %s needs a subject_transform from %s to %s", config.Name, q.taskSubject("*"), q.partitionTransform(q.config.Partitions))
}

// ensureStream makes a stream for tasks if it is missing, and refuses one that could lose them. It
// never changes a stream, since an operator may have set limits.
func (q *Queue[T]) ensureStream(ctx context.Context, want jetstream.StreamConfig) (*jetstream.StreamInfo, error) {
	found, err := q.openStream(ctx, want)
	if err != nil {
		return nil, fmt.Errorf("stream %s: %w", want.Name, err)
	}
	info := found.CachedInfo()
	if err := checkStreamServer(info.Config); err != nil {
		return nil, fmt.Errorf("stream %s: %w", want.Name, err)
	}
	if problem := q.streamProblem(info.Config, want); problem != "" {
		return nil, fmt.Errorf("stream %s exists, but %s", want.Name, problem)
	}
	q.warnOfFewReplicas(info)
	return info, nil
}

// retryLookup repeats a call that fails as it would in an election, or while a cluster's servers are
// still finding each other.
func retryLookup(ctx context.Context, call func() (jetstream.Stream, error)) (jetstream.Stream, error) {
	const tries = 3
	for try := 1; ; try++ {
		stream, err := call()
		isTransient := jsapi.IsTransient(err) || jsapi.HasCode(err, jsapi.NoSuitablePeers)
		if !isTransient || try == tries {
			return stream, err
		}
		if !jsapi.Sleep(ctx, jsapi.RetryPause) {
			return stream, err
		}
	}
}

// withLookupTimeout gives a lookup a time limit of its own, since during an election the servers drop requests.
func withLookupTimeout(ctx context.Context, js jetstream.JetStream) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, max(js.Options().DefaultTimeout, jsapi.CallTimeout))
}

func findStream(ctx context.Context, js jetstream.JetStream, name string) (jetstream.Stream, error) {
	ctx, cancel := withLookupTimeout(ctx, js)
	defer cancel()
	return js.Stream(ctx, name)
}

// firstMessageFrom returns the first message that matches filter, and has a sequence of at least seq.
func firstMessageFrom(ctx context.Context, stream jetstream.Stream, seq uint64, filter string) (*jetstream.RawStreamMsg, error) {
	return stream.GetMsg(ctx, seq, jetstream.WithGetMsgSubject(filter))
}

func findOrCreate(ctx context.Context, js jetstream.JetStream, want jetstream.StreamConfig) (jetstream.Stream, error) {
	ctx, cancel := withLookupTimeout(ctx, js)
	defer cancel()
	found, err := js.Stream(ctx, want.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		found, err = js.CreateStream(ctx, want)
	}
	// Only a stream that refuses new messages can have a limit, since any other would drop tasks at it.
	if jsapi.HasCode(err, jsapi.MaxBytesRequired) && want.Discard == jetstream.DiscardNew {
		want.MaxBytes, err = chooseMaxBytes(ctx, js, want.Replicas)
		if err == nil {
			found, err = js.CreateStream(ctx, want)
		}
	}
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // another process came first
		found, err = js.Stream(ctx, want.Name)
	}
	return found, err
}

var errNothingToReserve = errors.New("the account requires max_bytes, and has no storage left to reserve")

// chooseMaxBytes returns a max_bytes for an account that requires one. It leaves room for other queues.
func chooseMaxBytes(ctx context.Context, js jetstream.JetStream, replicas int) (int64, error) {
	account, err := js.AccountInfo(ctx)
	if err != nil {
		return 0, err
	}
	tier, tiered := account.Tiers[fmt.Sprint("R", replicas)]
	if !tiered {
		tier = account.Tier
	}
	size := int64(1 << 30)
	if limit := tier.Limits.MaxStore; limit > 0 {
		unreserved := max(limit-int64(tier.ReservedStore), 0)
		size = min(size, unreserved/int64(8*replicas))
	}
	if limit := tier.Limits.StoreMaxStreamBytes; limit > 0 {
		size = min(size, limit)
	}
	if size == 0 {
		return 0, errNothingToReserve
	}
	return size, nil
}

// streamProblem says why the queue cannot use a stream, or returns nothing if it can.
func (q *Queue[T]) streamProblem(got, want jetstream.StreamConfig) string {
	subject := want.Subjects[0]
	hasSubject := slices.Contains(got.Subjects, subject)
	dropsOldest := got.Discard == jetstream.DiscardOld
	switch {
	case !hasSubject && slices.Contains(got.Subjects, subject+".*"):
		return "was made with Config.Key"
	case !hasSubject && slices.Contains(got.Subjects, strings.TrimSuffix(subject, ".*")):
		return "was made without Config.Key"
	case !hasSubject || got.Retention != want.Retention:
		return fmt.Sprintf("needs the subject %s and %v retention", subject, want.Retention)
	case got.Replicas < q.config.Replicas:
		return fmt.Sprintf("its num_replicas is %d, and Config.Replicas is %d", got.Replicas, q.config.Replicas)
	case dropsOldest && got.MaxBytes > 0:
		return `its max_bytes drops the oldest tasks, since discard is not "new"`
	case dropsOldest && got.MaxMsgs > 0:
		return `its max_msgs drops the oldest tasks, since discard is not "new"`
	case got.MaxMsgsPerSubject > 0 && want.MaxMsgsPerSubject == 0 && !got.DiscardNewPerSubject:
		return "its max_msgs_per_subject drops the oldest tasks, since it lacks discard_new_per_subject"
	case got.MaxAge > 0 && got.Name != q.deadStream(): // an operator may choose to let dead letters expire
		return "its max_age drops tasks that have not run"
	case got.Storage != jetstream.FileStorage:
		return "its storage is memory, so a restart drops tasks"
	case got.PersistMode == jetstream.AsyncPersistMode:
		return "its persist_mode confirms tasks before they are written"
	case got.AllowMsgTTL:
		return "its allow_msg_ttl lets tasks expire"
	case got.AllowRollup && !want.AllowRollup:
		return "its allow_rollup_hdrs lets one message delete the others"
	case got.NoAck:
		return "its no_ack leaves tasks unconfirmed"
	case got.Sealed:
		return "is sealed"
	}
	return ""
}
