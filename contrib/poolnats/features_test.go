//go:build withpools

package poolnats_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

func (r *rig) letters() (all []poolnats.DeadLetter[job]) {
	for letter, err := range r.queue.DeadLetters(r.Context()) {
		check(r, err)
		all = append(all, letter)
	}
	return all
}

type traceKey struct{}

func traced(c config) config {
	c.Inject = func(ctx context.Context, h nats.Header) {
		h.Set("traceparent", fmt.Sprint(ctx.Value(traceKey{})))
		h.Set("Nats-Msg-Id", "would make every task a duplicate")
	}
	c.Extract = func(ctx context.Context, h nats.Header) context.Context {
		ctx, cancel := context.WithCancel(context.WithValue(ctx, traceKey{}, h.Get("traceparent")))
		cancel() // only the values count
		return ctx
	}
	return c
}

func TestListReplayAndDelete(t *testing.T) {
	bothWays(t, traced(config{Attempts: 1, InFlight: 1}), func(t *testing.T, r *rig) {
		ctx := context.WithValue(t.Context(), traceKey{}, "trace")
		for id := range 3 {
			check(t, r.queue.PublishWithID(ctx, fmt.Sprint(id), job{ID: id, Key: "k"}))
		}
		r.awaitStats(poolnats.Stats{Waiting: 3})
		var mended atomic.Bool
		ran := make(chan string, 10)
		r.consume(func(ctx context.Context, j job) error {
			if !mended.Load() {
				return io.EOF
			}
			ran <- fmt.Sprint(j.ID, pools.Attempt(ctx), ctx.Err(), ctx.Value(traceKey{}))
			return nil
		})
		r.awaitStats(poolnats.Stats{Dead: 3})
		check(t, r.queue.Delete(ctx, 2))
		letters := r.letters()
		if len(letters) != 2 || letters[0].Task.ID != 0 {
			t.Fatalf("got %+v", letters)
		}
		if l := letters[1]; l.Seq != 3 || l.Task.ID != 2 || string(l.Body) != `{"ID":2,"Key":"k"}` || l.Error != "EOF" || l.Deliveries != 1 || l.Time.IsZero() {
			t.Errorf("got %+v", l)
		}

		// A loop that replays ends, though the letters come back.
		for letter, err := range r.queue.DeadLetters(ctx) {
			check(t, errors.Join(err, r.queue.Replay(ctx, letter.Seq)))
			r.awaitStats(poolnats.Stats{Dead: 2})
		}
		mended.Store(true)
		check(t, r.queue.Replay(ctx, 5))
		if got := receive(t, ran); got != "2 1 <nil>trace" {
			t.Errorf("got %s", got)
		}
		for _, err := range []error{r.queue.Replay(ctx, 5), r.queue.Delete(ctx, 5), r.queue.Delete(ctx, 0)} {
			if !errors.Is(err, jetstream.ErrMsgNotFound) {
				t.Errorf("got %v", err)
			}
		}
	})
}

// bury leaves a dead letter in an empty queue.
func (r *rig) bury(j job) {
	r.Helper()
	check(r, r.queue.Publish(r.Context(), j))
	s := r.consume(func(context.Context, job) error { return pools.Permanent(io.EOF) })
	r.awaitEmpty()
	check(r, s.stop())
}

func TestRepeatedReplayQueuesTheTaskOnce(t *testing.T) {
	bothWays(t, config{}, func(t *testing.T, r *rig) {
		r.bury(job{ID: 7})
		cannotDelete := r.via(lossyLink(func(m *passing) {
			if strings.HasPrefix(m.subject, "$JS.API.STREAM.MSG.DELETE.") {
				m.misdirect()
			}
		}), withKeys(config{}, r.keyed))
		for range 2 {
			wantError(t, cannotDelete.queue.Replay(t.Context(), 1), "dead letter 1")
			if queued, dead := r.stored(tasksStream), r.stored(deadStream); queued != 1 || dead != 1 {
				t.Fatalf("%d are queued and %d are dead, want 1 and 1", queued, dead)
			}
		}

		// The server remembers the task after it has run.
		ran := make(chan int, 10)
		s := r.consume(record(ran))
		wantRuns(t, ran, 7)
		r.awaitEmpty()
		check(t, errors.Join(s.stop(), r.queue.Replay(t.Context(), 1)))
		if queued, dead := r.stored(tasksStream), r.stored(deadStream); queued != 0 || dead != 0 {
			t.Errorf("%d are queued and %d are dead, want none", queued, dead)
		}
	})
}

// Replay deletes the letter of what the server takes for a duplicate, so a false one would be lost.
func TestReplayIsNoDuplicateOfAnother(t *testing.T) {
	wantReplayed := func(t *testing.T, r *rig, id int) {
		check(t, r.queue.Replay(t.Context(), 1))
		if queued := r.stored(tasksStream); queued != 1 {
			t.Fatalf("%d are queued, want 1", queued)
		}
		ran := make(chan int, 10)
		s := r.consume(record(ran))
		wantRuns(t, ran, id)
		r.awaitEmpty()
		check(t, s.stop())
	}
	t.Run("that a full stream refused", func(t *testing.T) {
		r := newRig(t, config{})
		r.bury(job{ID: 7})
		r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.MaxMsgs = 1 })
		r.publish(1)
		wantError(t, r.queue.Replay(t.Context(), 1), "maximum messages")
		check(t, r.stream(tasksStream).Purge(t.Context()))
		wantReplayed(t, r, 7)
	})
	t.Run("with its number in an earlier stream", func(t *testing.T) {
		r := newRig(t, config{})
		for id := range 2 {
			r.bury(job{ID: id})
			wantReplayed(t, r, id)
			check(t, r.js.DeleteStream(t.Context(), deadStream))
			r.queue = r.open(config{})
		}
	})
}

func TestPublishAt(t *testing.T) {
	bothWays(t, traced(config{}), func(t *testing.T, r *rig) {
		ctx := context.WithValue(t.Context(), traceKey{}, "trace")
		// The task stream is full when the tasks are due.
		r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.MaxMsgs = 2 })
		check(t, r.queue.PublishAt(ctx, job{Key: "k"}, time.Time{}))
		check(t, r.queue.PublishAt(ctx, job{}, time.Now().Add(time.Hour)))
		wantError(t, r.queue.PublishAt(ctx, job{}, time.Now().AddDate(300, 0, 0)), "cannot count")
		r.awaitStats(poolnats.Stats{Waiting: 1, Delayed: 1})
		at := time.Now().Add(1500 * time.Millisecond)
		for id := 1; id < 4; id++ {
			check(t, r.queue.PublishAt(ctx, job{ID: id, Key: "k"}, at))
		}
		eventually(t, "one is due", func() bool { return r.stored(tasksStream) == 2 })
		if early := time.Until(at); early > 0 {
			t.Errorf("a task came %v early", early)
		}
		var runs atomic.Int32
		r.consume(func(ctx context.Context, _ job) error {
			if ctx.Value(traceKey{}) == "trace" {
				runs.Add(1)
			}
			return nil
		})
		eventually(t, "all run", func() bool { return runs.Load() == 4 })
		r.awaitStats(poolnats.Stats{Delayed: 1})
		eventually(t, "the schedules are gone", func() bool { return r.stored("POOLGEN_DELAYED_jobs") == 1 })
	})
}

func TestBatchesFill(t *testing.T) {
	r := newRig(t, config{Backoff: time.Millisecond})
	batches, opened := make(chan string, 10), make(chan struct{})
	pool, err := testpool.NewBatchedPool(func(ctx context.Context, jobs []job) error {
		batches <- fmt.Sprint(len(jobs), pools.Attempt(ctx))
		if <-opened; pools.Attempt(ctx) == 1 {
			return io.EOF
		}
		return nil
	})
	check(t, err)
	defer pool.ShutdownNow()
	consume(t, r.queue, pool)
	r.publish(10)
	got := []string{receive(t, batches), receive(t, batches)} // both workers have one at once
	close(opened)
	if got = append(got, receive(t, batches), receive(t, batches)); fmt.Sprint(got) != "[5 1 5 1 5 2 5 2]" {
		t.Errorf("the sizes and attempts are %q", got)
	}
	r.awaitEmpty()
}

func TestShutdownDoesNotWaitForABatchToFill(t *testing.T) {
	r := newRig(t, config{})
	pool, err := testpool.NewBatchedPool(func(context.Context, []job) error { return nil })
	check(t, err)
	defer pool.ShutdownNow()
	r.publish(2)
	s := consume(t, r.queue, pool)
	eventually(t, "both wait", func() bool { return pool.Stats().Queued == 2 })
	check(t, s.stop())
	r.awaitEmpty()
}

func TestPoolWithRetryCountsItsOwnAttempts(t *testing.T) {
	r := newRig(t, config{Attempts: 2, Backoff: time.Millisecond})
	var attempts atomic.Int32 // a digit for each
	pool, err := testpool.NewRetryingPool(func(ctx context.Context, _ job) error {
		attempts.Store(attempts.Load()*10 + int32(pools.Attempt(ctx)))
		return io.EOF
	}, pools.WithLogger(quiet))
	check(t, err)
	defer pool.ShutdownNow()
	r.publish(1)
	consume(t, r.queue, pool)
	if r.awaitDeadLetter(`{"ID":0}`, "EOF"); attempts.Load() != 1212 {
		t.Errorf("got %d", attempts.Load())
	}
}

func TestQueueHearsTheMarksThatItsOwnPoolObeyed(t *testing.T) {
	retrying := func(t *testing.T, h handler) *testpool.RetryingPool {
		pool, err := testpool.NewRetryingPool(h, pools.WithLogger(quiet))
		check(t, err)
		t.Cleanup(func() { pool.ShutdownNow() })
		return pool
	}
	permanent := pools.Permanent(io.EOF)
	for name, test := range map[string]struct {
		failure    error
		nested     bool
		backoff    time.Duration // the queue's own, which is an hour where it must not apply
		runs       int32
		deliveries string
	}{
		"Permanent":                  {permanent, false, time.Hour, 1, "1"},
		"RetryAfter":                 {pools.RetryAfter(io.EOF, time.Millisecond), false, time.Hour, 4, "2"},
		"an inner pool's Permanent":  {permanent, true, time.Millisecond, 4, "2"},
		"an inner pool's RetryAfter": {pools.RetryAfter(permanent, time.Hour), true, time.Millisecond, 4, "2"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, config{Attempts: 2, Backoff: test.backoff})
			var runs atomic.Int32
			pool := retrying(t, func(context.Context, job) error {
				runs.Add(1)
				return test.failure
			})
			if test.nested {
				pool = retrying(t, pool.Call)
			}
			r.publish(1)
			consume(t, r.queue, pool)
			deliveries := r.awaitDeadLetter(`{"ID":0}`, "EOF").Header.Get("Poolgen-Deliveries")
			if runs.Load() != test.runs || deliveries != test.deliveries {
				t.Errorf("%d runs in %s deliveries, want %d in %s", runs.Load(), deliveries, test.runs, test.deliveries)
			}
		})
	}
}

func TestAttemptReachesHooksButNotOtherTasks(t *testing.T) {
	seen := make(chan string, 10)
	note := func(ctx context.Context, who string) { seen <- fmt.Sprint(who, pools.Attempt(ctx)) }
	r := newRig(t, config{Attempts: 2, Backoff: time.Millisecond, Extract: func(ctx context.Context, _ nats.Header) context.Context {
		return context.WithValue(ctx, testpool.AfterKey{}, func(ctx context.Context) { note(ctx, "after") })
	}})
	inner := r.pool(func(ctx context.Context, _ job) error { note(ctx, "inner"); return io.EOF })
	pool, err := testpool.NewHookedPool(func(ctx context.Context, j job) error {
		note(ctx, "handler")
		group := inner.Group(ctx)
		group.Go(j)
		return group.Wait()
	})
	check(t, err)
	defer pool.ShutdownNow()
	r.publish(1)
	consume(t, r.queue, pool)
	for _, want := range []string{"handler1", "inner1", "after1", "handler2", "inner1", "after2"} {
		if got := receive(t, seen); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
