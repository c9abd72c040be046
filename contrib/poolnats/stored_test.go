//go:build withpools

package poolnats_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

// recording is what an earlier commit left on a server. testdata/stored has how it was made.
type recording struct {
	Time    time.Time
	Streams []recordedStream
}

type recordedStream struct {
	Config    jetstream.StreamConfig
	Consumers []struct {
		Config     jetstream.ConsumerConfig
		Deliveries int // of its first message
	}
	Messages []recordedMessage
}

type recordedMessage struct {
	Sequence uint64
	Time     time.Time
	Subject  string
	Header   nats.Header
	Data     string
}

func TestQueuesOfEarlierCommitsRunWhole(t *testing.T) {
	t.Parallel()
	first := []job{{ID: 1, Key: "é"}, {ID: 2}, {ID: 3}, {ID: 4}}
	// Job 5 is due in a year, and job 6 in an hour.
	second := []job{{ID: 1, Key: "é"}, {ID: 2, Key: "a"}, {ID: 3, Key: "a"}, {ID: 4, Key: "b"}, {ID: 6, Key: "a"}}
	for _, c := range []struct {
		commit, queue string
		want          []job
		delayed       uint64
	}{
		{"3721497", "jobs", first, 0},
		{"4f87312", "jobs", second, 1},
		{"4f87312", "keyed", second, 1},
	} {
		for _, domain := range []string{"", "hub"} {
			t.Run(fmt.Sprintf("%s/%s/domain=%s", c.commit, c.queue, domain), func(t *testing.T) {
				t.Parallel()
				r := embedServer(t, fmt.Sprintf("jetstream: {domain: %q}", domain)).dial()
				r.restore("testdata/stored/"+c.commit+".json", time.Hour)
				var err error
				r.keyed = c.queue == "keyed"
				r.queue, err = poolnats.Open(t.Context(), r.js, withKeys(config{Name: c.queue, Attempts: 2, AckWait: 2 * time.Second, Logger: quiet}, r.keyed))
				check(t, err)
				r.wantRecordingToRun(c.want, c.delayed)
			})
		}
	}
}

func (r *rig) wantRecordingToRun(want []job, delayed uint64) {
	letters := r.letters()
	if len(letters) != 1 || letters[0].Task != want[0] || letters[0].Error != "out of stock" || letters[0].Deliveries != 2 {
		r.Fatalf("the dead letters are %+v", letters)
	}
	check(r, r.queue.Replay(r.Context(), letters[0].Seq))
	check(r, r.queue.PublishWithID(r.Context(), "order 3", job{ID: -3})) // a duplicate

	// The queue takes new delayed tasks by the way that the earlier commit laid.
	want = append(slices.Clone(want), job{ID: 7, Key: "c"})
	check(r, r.queue.PublishAt(r.Context(), job{ID: 7, Key: "c"}, time.Now().Add(100*time.Millisecond)))

	ran := make(chan job, 100)
	worker := r.consume(func(_ context.Context, j job) error {
		ran <- j
		return nil
	})
	var got []job
	for range want {
		got = append(got, receive(r, ran))
	}
	r.awaitStats(poolnats.Stats{Delayed: delayed})
	check(r, worker.stop())

	byID := func(a, b job) int { return a.ID - b.ID }
	ofKeyA := slices.DeleteFunc(slices.Clone(got), func(j job) bool { return j.Key != "a" })
	if r.keyed && !slices.IsSortedFunc(ofKeyA, byID) {
		r.Errorf("key a ran in the order %v", ofKeyA)
	}
	slices.SortFunc(got, byID)
	if !slices.Equal(got, want) || len(ran) > 0 {
		r.Errorf("ran %v and %d more, want %v", got, len(ran), want)
	}
}

// restore puts a recording on the server, as if it had been made the given time ago.
func (r *rig) restore(file string, age time.Duration) {
	text, err := os.ReadFile(file)
	check(r, err)
	var recorded recording
	check(r, json.Unmarshal(text, &recorded))
	shift := time.Since(recorded.Time) - age

	// A trial names its task, and a delayed task must come due after the others are queued.
	order := []string{"TASKS", "TRIALS", "DEAD", "DELAYED"}
	rank := func(s recordedStream) int { return slices.Index(order, strings.Split(s.Config.Name, "_")[1]) }
	slices.SortFunc(recorded.Streams, func(a, b recordedStream) int { return rank(a) - rank(b) })

	identities := make(map[string]string) // from the recorded sequence and time of a message to those that it has now
	for _, s := range recorded.Streams {
		config := s.Config
		config.Sources = nil // until their consumers exist
		stream, err := r.js.CreateStream(r.Context(), config)
		check(r, err)
		for _, msg := range s.Messages {
			stored := r.restoreMessage(stream, msg, shift, identities)
			identities[fmt.Sprint(msg.Sequence, "-", msg.Time.UnixNano())] = fmt.Sprint(stored.Sequence, "-", stored.Time.UnixNano())
		}
		for _, consumer := range s.Consumers {
			r.restoreConsumer(stream, consumer.Config, consumer.Deliveries)
		}
	}
	for _, s := range recorded.Streams {
		_, err := r.js.UpdateStream(r.Context(), s.Config)
		check(r, err)
	}
}

func (r *rig) restoreMessage(stream jetstream.Stream, recorded recordedMessage, shift time.Duration, identities map[string]string) *jetstream.RawStreamMsg {
	msg := &nats.Msg{Subject: recorded.Subject, Header: maps.Clone(recorded.Header), Data: []byte(recorded.Data)}
	switch tokens := strings.Split(msg.Subject, "."); tokens[1] {
	case "partition":
		msg.Subject = "poolgen.tasks." + tokens[2] + "." + msg.Header.Get("Poolgen-Key")
	case "trials":
		msg.Subject = "poolgen.trials." + tokens[2] + "." + identities[tokens[3]]
	case "delayed":
		at, err := time.Parse("@at "+time.RFC3339Nano, msg.Header.Get(jetstream.ScheduleHeader))
		check(r, err)
		msg.Header.Set(jetstream.ScheduleHeader, "@at "+at.Add(shift).Format(time.RFC3339Nano))
	}
	ack, err := r.js.PublishMsg(r.Context(), msg)
	check(r, err)
	if stream.CachedInfo().Config.AllowMsgSchedules { // the server may have replaced it already
		return new(jetstream.RawStreamMsg)
	}
	stored, err := stream.GetMsg(r.Context(), ack.Sequence)
	check(r, err)
	return stored
}

// restoreConsumer leaves the first message with a worker that has died.
func (r *rig) restoreConsumer(stream jetstream.Stream, config jetstream.ConsumerConfig, deliveries int) {
	if config.DeliverSubject != "" {
		_, err := stream.CreatePushConsumer(r.Context(), config)
		check(r, err)
		return
	}
	consumer, err := stream.CreateConsumer(r.Context(), config)
	check(r, err)
	options := []jetstream.FetchOpt{jetstream.FetchMaxWait(patience)}
	for _, group := range config.PriorityGroups {
		options = append(options, jetstream.FetchPriorityGroup(group))
	}
	for delivery := 1; delivery <= deliveries; delivery++ {
		msg, err := consumer.Next(options...)
		check(r, err)
		if delivery < deliveries {
			_, err := r.js.Conn().Request(msg.Reply(), []byte("-NAK"), patience)
			check(r, err)
		}
	}
}
