//go:build withpools

package poolnats_test

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/internal/testmod"
	"github.com/poolgen/poolgen/runtime/pools"
)

const attemptsStream = "POOLGEN_ATTEMPTS_jobs"

// wantAttempts runs a worker on which the job with the given ID always fails, until that is a dead letter.
func (r *rig) wantAttempts(id int, want ...int) {
	r.Helper()
	var got []int
	s := r.consume(func(ctx context.Context, j job) error {
		if j.ID != id {
			return nil
		}
		got = append(got, pools.Attempt(ctx))
		return io.EOF
	})
	r.awaitStats(poolnats.Stats{Dead: 1})
	check(r, s.stop())
	if !slices.Equal(got, want) {
		r.Errorf("the attempts were %v, want %v", got, want)
	}
}

func onePartitionOrNone(t *testing.T, c config, test func(*testing.T, *rig)) {
	t.Parallel()
	t.Run("no keys", func(t *testing.T) { test(t, newRig(t, c)) })
	keyed := withKeys(c, true)
	keyed.Partitions = 1
	t.Run("keys", func(t *testing.T) { test(t, newRig(t, keyed)) })
}

func TestStopsSpendNoAttemptsOfWaitingOrCutOffTasks(t *testing.T) {
	const tasks = 3
	for id, name := range []string{"cut off", "waiting"} {
		t.Run(name, func(t *testing.T) {
			onePartitionOrNone(t, config{Attempts: 3, InFlight: tasks, Backoff: time.Millisecond}, func(t *testing.T, r *rig) {
				r.publish(tasks)
				for range 3 {
					g := newGate()
					pool := r.pool(g.handle, pools.WithWorkers(1, 1))
					s := consume(t, r.queue, pool)
					g.awaitStarts(t, 1)
					r.awaitStats(poolnats.Stats{InFlight: tasks})
					s.cancel()
					pool.ShutdownNow()
					_ = s.wait() // it may report either of the two
				}
				r.wantAttempts(id, 1, 2, 3)
				if n := r.stored(attemptsStream); n != 0 {
					t.Errorf("%d records have outlasted their tasks", n)
				}
			})
		})
	}
}

// lendInVain has the server deliver the first task so often to workers that give it back, as do
// those that have fetched it ahead, died with it, or cannot read its format.
func (r *rig) lendInVain(times int) {
	source, err := r.js.CreateConsumer(r.Context(), tasksStream, jetstream.ConsumerConfig{Durable: "workers"})
	check(r, err)
	for range times {
		msg, err := source.Next()
		check(r, err)
		check(r, msg.Nak())
	}
}

func TestDeliveriesWithoutARunLengthenNoBackoff(t *testing.T) {
	r := newRig(t, config{Attempts: 2, Backoff: 10 * time.Millisecond})
	r.publish(1)
	r.lendInVain(30) // as many doublings would make the back-off an hour
	r.wantAttempts(0, 1, 2)
}

func TestFailuresOutlastTheirWorker(t *testing.T) {
	onePartitionOrNone(t, config{Attempts: 4, Backoff: time.Millisecond}, func(t *testing.T, r *rig) {
		r.publish(1)
		g := newGate()
		pool := r.pool(func(ctx context.Context, j job) error {
			if pools.Attempt(ctx) < 3 {
				return io.EOF
			}
			return g.handle(ctx, j)
		})
		s := consume(t, r.queue, pool)
		g.awaitStarts(t, 1)
		pool.ShutdownNow()
		wantError(t, s.wait(), pools.ErrShutdown.Error())
		r.wantAttempts(0, 3, 4)
	})
}

func TestSuccessRemovesTheRecord(t *testing.T) {
	bothWays(t, config{Backoff: time.Millisecond}, func(t *testing.T, r *rig) {
		r.publish(10)
		s := r.consume(func(ctx context.Context, _ job) error {
			if pools.Attempt(ctx) < 3 {
				return io.EOF
			}
			return nil
		})
		r.awaitEmpty()
		check(t, s.stop())
		if state := r.stream(attemptsStream).CachedInfo().State; state.Msgs != 0 || state.LastSeq != 20 {
			t.Errorf("%d of %d records are left, want 0 of 20", state.Msgs, state.LastSeq)
		}
	})
}

func TestDeliveriesCountWhereTheServerKeepsNoRecords(t *testing.T) {
	for name, text := range map[string]string{
		"no more streams": `no_auth_user: u
			accounts: {A: {users: [{user: u, password: p}], jetstream: {max_streams: 2}}}`,
		"no permission": `no_auth_user: u
			authorization: {users: [{user: u, password: p, permissions: {publish: {deny: "poolgen.attempts.>"}}}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			if name == "no permission" {
				testmod.SkipUnlessSlow(t, "waits for a request to time out")
			}
			log, lines := newLog()
			r := dialRig(t, configuredServer(t, text), config{Attempts: 3, Backoff: time.Millisecond, Logger: log})
			r.publish(1)
			r.wantAttempts(0, 1, 2, 3)
			for !strings.Contains(receive(t, lines), "every delivery counts") {
			}
		})
	}
}

func TestFullStreamOfRecordsRetriesNoTaskForever(t *testing.T) {
	r := newRig(t, config{Attempts: 3, Backoff: time.Millisecond})
	_, err := r.js.CreateStream(t.Context(), jetstream.StreamConfig{
		Name: attemptsStream, Subjects: []string{"poolgen.attempts.jobs.*"}, Discard: jetstream.DiscardNew, MaxBytes: 1,
	})
	check(t, err)
	r.publish(1)
	r.wantAttempts(0, 1, 2, 3)
}
