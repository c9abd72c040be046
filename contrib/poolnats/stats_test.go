//go:build withpools

package poolnats_test

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

// An election leaves the server in this state until the task stream's new leader asks again.
func TestStatsCountADueTaskThatWasSentButNotStored(t *testing.T) {
	r := newRig(t, config{})
	check(t, r.queue.PublishAt(t.Context(), job{}, time.Now().Add(time.Hour)))
	r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.Sources = nil })
	sent, err := r.js.Conn().SubscribeSync("poolgen.due.jobs")
	check(t, err)
	check(t, r.queue.PublishAt(t.Context(), job{}, time.Now().Add(500*time.Millisecond)))
	for due := new(nats.Msg); len(due.Data) == 0; { // heartbeats have none
		due, err = sent.NextMsg(patience)
		check(t, err)
	}
	r.wantStats(poolnats.Stats{Delayed: 2})
}

func TestStatsCountTasksInFlight(t *testing.T) {
	r := newRig(t, config{})
	r.publish(10)
	r.consume(newGate().handle)
	r.awaitStats(poolnats.Stats{Waiting: 6, InFlight: 4})
}

func TestStatsCountTasksThatTheConsumersHaveYetToCount(t *testing.T) {
	bothWays(t, config{}, func(t *testing.T, r *rig) {
		worker := r.consume(count(new(atomic.Int32)))
		r.publishWithOwnKeys(2)
		r.awaitStats(poolnats.Stats{})
		check(t, worker.stop())

		r.publishWithOwnKeys(3)
		r.withLateCounts().wantStats(poolnats.Stats{Waiting: 3})
	})
}

func TestStatsCountADueTaskThatItsConsumerHasYetToCount(t *testing.T) {
	r := newRig(t, config{})
	check(t, r.queue.PublishAt(t.Context(), job{}, time.Now().Add(time.Hour)))
	r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.Sources = nil })
	dueConsumer := func() *jetstream.ConsumerInfo {
		due, err := r.js.PushConsumer(t.Context(), delayedStream, "due")
		check(t, err)
		return due.CachedInfo()
	}
	eventually(t, "nothing takes due tasks", func() bool { return !dueConsumer().PushBound })
	check(t, r.queue.PublishAt(t.Context(), job{}, time.Now().Add(500*time.Millisecond)))
	eventually(t, "the task is due", func() bool { return dueConsumer().NumPending == 1 })
	r.withLateCounts().wantStats(poolnats.Stats{Delayed: 2})
}

func TestStatsAreNeverZeroWhileAWorkerJoins(t *testing.T) {
	onePartitionOrNone(t, config{}, func(t *testing.T, r *rig) {
		for round := range 20 {
			c := withKeys(config{Name: "jobs" + strconv.Itoa(round), Logger: quiet}, r.keyed)
			if r.keyed {
				c.Partitions = 1
			}
			queue, err := poolnats.Open(t.Context(), r.js, c)
			check(t, err)
			check(t, queue.Publish(t.Context(), job{}))
			g := newGate()
			worker := consume(t, queue, r.pool(g.handle))
			for len(g.started) == 0 {
				stats, err := queue.Stats(t.Context())
				check(t, err)
				if stats == (poolnats.Stats{}) {
					t.Fatalf("the queue looks empty in round %d", round)
				}
			}
			g.open()
			check(t, worker.stop())
		}
	})
}

// withLateCounts returns a rig for the same queue, to which every consumer says that no message is pending.
// A real server says so only for a moment.
func (r *rig) withLateCounts() *rig {
	late := &rig{TB: r.TB, js: lateJetStream{r.js}, keyed: r.keyed}
	late.queue = late.open(withKeys(config{}, r.keyed))
	return late
}

type lateJetStream struct{ jetstream.JetStream }

func (js lateJetStream) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	stream, err := js.JetStream.Stream(ctx, name)
	return lateStream{stream}, err
}

type lateStream struct{ jetstream.Stream }

func (s lateStream) PushConsumer(ctx context.Context, name string) (jetstream.PushConsumer, error) {
	consumer, err := s.Stream.PushConsumer(ctx, name)
	if err == nil {
		consumer.CachedInfo().NumPending = 0
	}
	return consumer, err
}

func (s lateStream) ListConsumers(ctx context.Context) jetstream.ConsumerInfoLister {
	return lateLister{s.Stream.ListConsumers(ctx)}
}

type lateLister struct{ jetstream.ConsumerInfoLister }

func (l lateLister) Info() <-chan *jetstream.ConsumerInfo {
	infos := make(chan *jetstream.ConsumerInfo)
	go func() {
		defer close(infos)
		for info := range l.ConsumerInfoLister.Info() {
			info.NumPending = 0
			infos <- info
		}
	}()
	return infos
}
