//go:build withpools

package poolnats_test

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

func TestStoredFormat(t *testing.T) {
	r := newRig(t, config{})
	check(t, r.queue.PublishWithID(t.Context(), "order 7", job{ID: 7, Key: "é"}))
	msg, err := r.stream(tasksStream).GetMsg(t.Context(), 1)
	check(t, err)
	got := strings.Join([]string{msg.Subject, msg.Header.Get("Poolgen-Format"), msg.Header.Get("Nats-Msg-Id"), string(msg.Data)}, " ")
	if want := `poolgen.tasks.jobs 1 order%207 {"ID":7,"Key":"é"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyEqualIDsAreDuplicates(t *testing.T) {
	r := newRig(t, config{})
	distinct := []string{"a", "a ", " a", "a\n", "a b", "a\nb", "a%20b", "a\r\nNats-Rollup: all"}
	for _, id := range append(distinct, "") {
		for range 2 {
			check(t, r.queue.PublishWithID(t.Context(), id, job{}))
		}
	}
	if got, want := r.stored(tasksStream), len(distinct)+2; got != want {
		t.Errorf("%d tasks are stored, want %d", got, want)
	}
}

func TestSizeLimit(t *testing.T) {
	r := newRig(t, config{Attempts: 1})
	id := strings.Repeat("i", 3000)
	largest := job{Key: strings.Repeat("k", int(r.js.Conn().MaxPayload())-2048-len(id)-len(`{"ID":0,"Key":""}`))}
	err := r.queue.PublishWithID(t.Context(), id, job{Key: largest.Key + "k"})
	if !errors.Is(err, nats.ErrMaxPayload) || !strings.Contains(err.Error(), "max_payload is 1048576") {
		t.Errorf("got %v", err)
	}

	// Whatever is accepted must fit in a dead letter too.
	check(t, r.queue.PublishWithID(t.Context(), id, largest))
	r.consume(func(_ context.Context, j job) error { return errors.New(j.Key) })
	r.awaitEmpty()
	if n := r.stored(deadStream); n != 1 {
		t.Errorf("%d dead letters", n)
	}

	r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.MaxMsgSize = 1000 })
	if err := r.queue.Publish(t.Context(), largest); !errors.Is(err, nats.ErrMaxPayload) || !strings.Contains(err.Error(), "max_msg_size") {
		t.Errorf("got %v", err)
	}
}

func TestFullStreamRefuses(t *testing.T) {
	r := newRig(t, config{})
	r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.MaxMsgs = 1 })
	r.publish(1)
	if r.open(config{}).Publish(t.Context(), job{}) == nil {
		t.Error("the older task was dropped, or Open undid the limit")
	}
}

func TestCodec(t *testing.T) {
	r := newRig(t, config{
		Encode: func(j job) ([]byte, error) { return []byte("#" + strconv.Itoa(j.ID)), nil },
		Decode: func(data []byte) (j job, err error) {
			j.ID, err = strconv.Atoi(string(data[1:]))
			return j, err
		},
	})
	check(t, r.queue.Publish(t.Context(), job{ID: 12, Key: "not encoded"}))
	g := newGate()
	r.consume(g.handle)
	if got := receive(t, g.started); got != (job{ID: 12}) {
		t.Errorf("got %v", got)
	}

	floats, err := poolnats.Open(t.Context(), r.js, poolnats.Config[float64]{Name: "floats"})
	check(t, err)
	if err := floats.Publish(t.Context(), math.NaN()); err == nil || !strings.Contains(err.Error(), "encoding the task") {
		t.Errorf("got %v", err)
	}
}

func TestOpenRefuses(t *testing.T) {
	r := newRig(t, config{})
	_, err := r.js.CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "POOLGEN_TASKS_foreign", Subjects: []string{"poolgen.tasks.foreign"}, Retention: jetstream.InterestPolicy,
	})
	check(t, err)
	for _, c := range []struct {
		config config
		want   string
	}{
		{config{}, "Config.Name"},
		{config{Name: "a.>"}, "Config.Name"},
		{config{Name: "a", Decode: func([]byte) (job, error) { return job{}, nil }}, "set together"},
		{config{Name: "a", InFlight: -1}, "not be negative"},
		{config{Name: "a", AckWait: 30}, "AckWait is 30ns"},
		{config{Name: "a", Backoff: 2 * time.Hour}, "Backoff is 2h"},
		{config{Name: "a", Partitions: 4}, "needs Config.Key"},
		{withKeys(config{Name: "jobs"}, true), "made without Config.Key"},
		{config{Name: "jobs", Replicas: 3}, "num_replicas is 1"},
		{config{Name: "a", Replicas: 3}, "replicas"},
		{config{Name: "foreign"}, "WorkQueue retention"},
	} {
		if _, err := poolnats.Open(t.Context(), r.js, c.config); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestManyOpenAtOnce(t *testing.T) {
	r := newRig(t, config{})
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if _, err := poolnats.Open(t.Context(), r.js, config{Name: "new"}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}
