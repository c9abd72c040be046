//go:build withpools

package poolnats_test

import (
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

func TestOpenRefusesAStreamThatLosesTasks(t *testing.T) {
	r := newRig(t, config{})
	type stream = jetstream.StreamConfig
	for i, c := range []struct {
		stream stream
		want   string // empty if it is safe
	}{
		{stream{MaxBytes: 1000}, "max_bytes"},
		{stream{MaxMsgs: 10}, "max_msgs"},
		{stream{Discard: jetstream.DiscardNew, MaxMsgsPerSubject: 10}, "max_msgs_per_subject"},
		{stream{MaxAge: time.Hour}, "max_age"},
		{stream{Storage: jetstream.MemoryStorage}, "storage"},
		{stream{PersistMode: jetstream.AsyncPersistMode}, "persist_mode"},
		{stream{AllowMsgTTL: true}, "allow_msg_ttl"},
		{stream{AllowRollup: true}, "allow_rollup_hdrs"},
		{stream{NoAck: true}, "no_ack"},
		{stream{}, ""},
		{stream{Discard: jetstream.DiscardNew, MaxBytes: 1000, MaxMsgsPerSubject: 10, DiscardNewPerSubject: true}, ""},
	} {
		name := strconv.Itoa(i)
		c.stream.Name, c.stream.Subjects, c.stream.Retention = "POOLGEN_TASKS_"+name, []string{"poolgen.tasks." + name}, jetstream.WorkQueuePolicy
		_, err := r.js.CreateStream(t.Context(), c.stream)
		check(t, err)
		if _, err = poolnats.Open(t.Context(), r.js, config{Name: name}); c.want == "" {
			check(t, err)
		} else {
			wantError(t, err, "its "+c.want+" ")
		}
	}
}

func TestConsumerIsMadeSafeAndKeepsTheRest(t *testing.T) {
	r, g := newRig(t, config{}), newGate()
	_, err := r.js.CreateConsumer(t.Context(), tasksStream, jetstream.ConsumerConfig{
		Durable: "workers", Metadata: map[string]string{"team": "billing"},
		MaxDeliver: 2, BackOff: []time.Duration{time.Millisecond}, HeadersOnly: true, FilterSubject: "poolgen.tasks.other", MaxAckPending: 1,
		MaxRequestBatch: 2, MaxRequestExpires: 50 * time.Millisecond, MaxRequestMaxBytes: 500,
	})
	check(t, err)
	check(t, r.queue.Publish(t.Context(), job{Key: strings.Repeat("k", 1000)}))
	r.publish(3)
	r.consume(g.handle)
	g.awaitStarts(t, 4)
	consumer, err := r.js.Consumer(t.Context(), tasksStream, "workers")
	check(t, err)
	if c := consumer.CachedInfo().Config; c.Metadata["team"] != "billing" || c.MaxRequestBatch != 2 || c.MaxDeliver != -1 || c.AckWait != time.Hour {
		t.Errorf("got %+v", c)
	}
}

func TestLimitsOfTheServerAndTheAccount(t *testing.T) {
	for name, text := range map[string]string{
		"requests": `jetstream: {limits: {max_request_batch: 2, max_ack_pending: 100}}`,
		"max_bytes_required": `no_auth_user: u
			accounts: {A: {users: [{user: u, password: p}], jetstream: {max_file: 100M, max_bytes_required: true}}}`,
	} {
		for _, keyed := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				r := dialRig(t, configuredServer(t, text), withKeys(config{}, keyed))
				r.publish(100)
				var runs atomic.Int32
				r.consume(count(&runs))
				eventually(t, "all run", func() bool { return runs.Load() == 100 })
			})
		}
	}
}

func TestMissingPermissionEndsConsume(t *testing.T) {
	for _, subject := range []string{"$JS.ACK.", "$JS.API.CONSUMER.MSG.NEXT.", "$JS.API.CONSUMER.CREATE."} {
		t.Run(subject, func(t *testing.T) {
			r := dialRig(t, configuredServer(t, `no_auth_user: u
				authorization: {users: [{user: u, password: p, permissions: {publish: {deny: "`+subject+`>"}}}]}`), config{})
			r.publish(10)
			var runs atomic.Int32
			err := r.consume(count(&runs)).wait()
			if wantError(t, err, subject); !errors.Is(err, nats.ErrPermissionViolation) || runs.Load() > 0 {
				t.Errorf("got %v after %d runs", err, runs.Load())
			}
		})
	}
}

func TestPausedConsumerIsLogged(t *testing.T) {
	log, lines := newLog()
	r := newRig(t, config{Logger: log})
	until := time.Now().Add(time.Hour)
	_, err := r.js.CreateConsumer(t.Context(), tasksStream, jetstream.ConsumerConfig{Durable: "workers", PauseUntil: &until})
	check(t, err)
	r.consume(newGate().handle)
	for !strings.Contains(receive(t, lines), "paused") {
	}
}

func TestDuplicateWindow(t *testing.T) {
	r := newRig(t, config{DuplicateWindow: time.Hour})
	if got := r.stream(tasksStream).CachedInfo().Config.Duplicates; got != time.Hour {
		t.Errorf("got %v", got)
	}
}
