//go:build withpools

package poolnats_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/internal/testmod"
	"github.com/poolgen/poolgen/runtime/pools"
)

// These tests are about what an earlier owner of a partition can do to its order.

const pullSubject = "$JS.API.CONSUMER.MSG.NEXT." + tasksStream + ".partition-0"

func record(ran chan<- int) handler {
	return func(_ context.Context, j job) error { ran <- j.ID; return nil }
}

func wantRuns(t *testing.T, ran <-chan int, want ...int) {
	t.Helper()
	var got []int
	for range want {
		got = append(got, receive(t, ran))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%v ran, want %v", got, want)
	}
}

func TestOwnerThatReturnsStartsNothingStale(t *testing.T) {
	c := withKeys(config{Partitions: 1, AckWait: time.Second}, true)
	r, g, link := newRig(t, c), newGate(), &cable{}
	r.publish(3)
	first := r.via(link, c)
	first.consume(g.handle)
	g.awaitStarts(t, 1)
	eventually(t, "it holds all", func() bool { s, err := r.queue.Stats(t.Context()); return err == nil && s.InFlight == 3 })
	link.cut.Store(true)
	check(t, first.js.Conn().ForceReconnect())

	ran := make(chan int, 10)
	successor := r.consume(record(ran))
	wantRuns(t, ran, 0, 1, 2)
	check(t, successor.stop())

	requests, err := r.js.Conn().SubscribeSync(pullSubject)
	check(t, err)
	link.cut.Store(false)
	for range 4 { // by which time it has tried to renew its lease
		_, err := requests.NextMsg(patience)
		check(t, err)
	}
	g.open()
	time.Sleep(200 * time.Millisecond)
	check(t, r.queue.Publish(t.Context(), job{ID: 3}))
	if next := receive(t, g.started); next.ID != 3 {
		t.Errorf("%d ran again, after 2", next.ID)
	}
}

func TestOwnerWhoseLinkIsTooSlowForItsLeaseSaysSo(t *testing.T) {
	c := withKeys(config{Partitions: 1, AckWait: time.Second}, true)
	r, link, ran := newRig(t, c), &slowLink{}, make(chan int, 10)
	var lines logLines
	c.Logger, lines = newLog()
	r.via(link, c).consume(record(ran))
	r.publish(1)
	wantRuns(t, ran, 0)
	r.awaitEmpty()

	link.delay.Store(int64(c.AckWait / 3))
	for !strings.Contains(receive(t, lines), "a quarter of AckWait") {
	}
	link.delay.Store(0)
	check(t, r.queue.Publish(t.Context(), job{ID: 1}))
	wantRuns(t, ran, 1)
}

func TestLateCopyDoesNotRun(t *testing.T) {
	r, ran := newRig(t, withKeys(config{Partitions: 1}, true)), make(chan int, 10)
	conn := r.js.Conn()
	requests, err := conn.SubscribeSync(pullSubject)
	check(t, err)
	r.consume(record(ran))
	request, err := requests.NextMsg(patience)
	check(t, err)
	deliveries, err := conn.SubscribeSync(request.Reply[:strings.LastIndex(request.Reply, ".")] + ".*")
	check(t, err)
	r.publish(2)
	wantRuns(t, ran, 0, 1)
	r.awaitEmpty()

	var late *nats.Msg
	for late == nil || late.Reply == "" {
		late, err = deliveries.NextMsg(patience)
		check(t, err)
	}
	tokens := strings.Split(late.Reply, ".")
	numbers := tokens[slices.Index(tokens, "partition-0")+1:]
	numbers[0], numbers[2] = "2", "3" // the task's second delivery, and the consumer's third
	tokens[0] = "late"                // since only the server may name its own subjects
	check(t, conn.PublishMsg(&nats.Msg{Subject: request.Reply, Reply: strings.Join(tokens, "."), Header: late.Header, Data: late.Data}))
	check(t, r.queue.Publish(t.Context(), job{ID: 2}))
	wantRuns(t, ran, 2)
}

func TestLateAcknowledgementHidesNoMissingTask(t *testing.T) {
	r, ran := newRig(t, withKeys(config{Partitions: 1}, true)), make(chan int, 10)
	maker := r.consume(record(ran))
	r.awaitRequest()
	eventually(t, "the partition exists", func() bool { _, err := r.js.Consumer(t.Context(), tasksStream, "partition-0"); return err == nil })
	check(t, maker.stop())
	for id, key := range []string{"a", "b", "b"} {
		check(t, r.queue.Publish(t.Context(), job{ID: id, Key: key}))
	}
	source, err := r.js.Consumer(t.Context(), tasksStream, "partition-0")
	check(t, err)
	batch, err := source.Fetch(2, jetstream.FetchPriorityGroup("owners"))
	check(t, err)
	finished, missing := receive(t, batch.Messages()), receive(t, batch.Messages())
	check(t, r.stream(tasksStream).UnpinConsumer(t.Context(), "partition-0", "owners"))
	check(t, r.js.Conn().Publish(finished.Reply(), []byte("-NAK")))

	r.consume(record(ran))
	eventually(t, "the successor has two", func() bool { info, err := source.Info(t.Context()); return err == nil && info.Delivered.Consumer == 4 })
	check(t, finished.DoubleAck(t.Context()))
	time.Sleep(time.Second) // in which it counts several times
	check(t, missing.Nak())
	wantRuns(t, ran, 1, 2)
}

func TestFailingKeyHoldsUpOnlyItselfInABusyPool(t *testing.T) {
	const others = 400
	r := newRig(t, withKeys(config{Partitions: 4, Backoff: time.Hour}, true))
	for id := range 5 {
		check(t, r.queue.Publish(t.Context(), job{ID: id, Key: "bad"}))
	}
	for id := range others {
		check(t, r.queue.Publish(t.Context(), job{ID: id, Key: strconv.Itoa(id)}))
	}
	ran := make(chan int, others)
	consume(t, r.queue, r.pool(func(_ context.Context, j job) error {
		if j.Key == "bad" {
			return io.EOF
		}
		time.Sleep(30 * time.Millisecond) // too slow to be fetched ahead
		ran <- j.ID
		return nil
	}, pools.WithWorkers(1, 1)))
	// Each partition has some of the first 20, and far more than that are left in the others.
	for early, runs := 0, 0; early < 20; runs++ {
		if receive(t, ran) < 20 {
			early++
		} else if runs > others/2 {
			t.Fatalf("%d tasks have run, but only %d of the first 20", runs, early)
		}
	}
}

func TestLongTaskCallsOffAHandover(t *testing.T) {
	c := withKeys(config{Partitions: 2, AckWait: time.Second}, true)
	r, g, ran := newRig(t, c), newGate(), make(chan int, 100)
	defer g.open()
	const keys = 10 // enough for both partitions
	work := func(ctx context.Context, j job) error {
		if j.Key[0] == 'l' {
			return g.handle(ctx, j)
		}
		return record(ran)(ctx, j)
	}
	publish := func(kind string) {
		for id := range keys {
			check(t, r.queue.Publish(t.Context(), job{Key: kind + strconv.Itoa(id)}))
		}
	}
	publish("long")
	consume(t, r.queue, r.pool(work, pools.WithWorkers(2*keys, 2*keys)))
	g.awaitStarts(t, keys)
	r.consume(work)
	time.Sleep(time.Second) // in which a handover begins
	publish("short")
	wantRuns(t, ran, make([]int, keys)...)
}

func TestReplayKeepsTheKeyOfALetterThatItCannotDecode(t *testing.T) {
	c := withKeys(config{
		Encode: func(job) ([]byte, error) { return nil, nil },
		Decode: func([]byte) (job, error) { return job{}, errors.ErrUnsupported },
	}, true)
	r := newRig(t, c)
	check(t, r.queue.Publish(t.Context(), job{Key: "a"}))
	original, err := r.stream(tasksStream).GetMsg(t.Context(), 1)
	check(t, err)
	s := r.consume(record(nil))
	r.awaitEmpty()
	check(t, s.stop())
	check(t, r.queue.Replay(t.Context(), 1))
	replayed, err := r.stream(tasksStream).GetMsg(t.Context(), 2)
	if check(t, err); replayed.Subject != original.Subject {
		t.Errorf("it was published to %s, and replayed to %s", original.Subject, replayed.Subject)
	}
}

func TestALateAcknowledgementOfATaskThatBacksOffStallsNothing(t *testing.T) {
	testmod.SkipUnlessSlow(t, "waits for ack waits to pass")
	r, ran := newRig(t, withKeys(config{Partitions: 1, AckWait: 4 * time.Second}, true)), make(chan int, 100)
	maker := r.consume(record(ran))
	r.awaitRequest()
	eventually(t, "the consumer exists", func() bool {
		_, err := r.js.Consumer(t.Context(), tasksStream, "partition-0")
		return err == nil
	})
	check(t, maker.stop())
	check(t, r.queue.Publish(t.Context(), job{ID: 0, Key: "a"}))
	source, err := r.js.Consumer(t.Context(), tasksStream, "partition-0")
	check(t, err)
	batch, err := source.Fetch(1, jetstream.FetchPriorityGroup("owners"))
	check(t, err)
	earlier, conn := receive(t, batch.Messages()), r.js.Conn()
	check(t, r.stream(tasksStream).UnpinConsumer(t.Context(), "partition-0", "owners"))
	check(t, conn.Publish(earlier.Reply(), []byte("-NAK")))

	var failed atomic.Bool
	consume(t, r.queue, r.pool(func(_ context.Context, j job) error {
		if j.ID == 0 && !failed.Swap(true) {
			return pools.RetryAfter(io.EOF, 4*time.Second)
		}
		ran <- j.ID
		return nil
	}, pools.WithWorkers(1, 1)))
	eventually(t, "the first task fails", failed.Load)
	check(t, earlier.DoubleAck(t.Context()))

	// A request in the owner's name loses it one delivery.
	info, err := source.Info(t.Context())
	check(t, err)
	lost, err := conn.SubscribeSync(conn.NewInbox())
	check(t, err)
	request := `{"batch":1,"group":"owners","expires":3000000000,"id":"` + info.PriorityGroups[0].PinnedClientID + `"}`
	check(t, conn.PublishRequest(pullSubject, lost.Subject, []byte(request)))
	for id := 1; id <= 4; id++ {
		check(t, r.queue.Publish(t.Context(), job{ID: id, Key: "a"}))
		time.Sleep(30 * time.Millisecond)
	}
	_, err = lost.NextMsg(5 * time.Second)
	check(t, err)

	var got []int
	for stalled := time.After(40 * time.Second); !slices.Contains(got, 4); {
		select {
		case id := <-ran:
			got = append(got, id)
		case <-stalled:
			t.Fatalf("the partition stalled after %v", got)
		}
	}
	if got = slices.DeleteFunc(got, func(id int) bool { return id == 0 }); !slices.Equal(got, []int{1, 2, 3, 4}) {
		t.Errorf("ran %v after the acknowledged task, want 1 to 4", got)
	}
}
