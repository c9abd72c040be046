//go:build withpools

package poolnats_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/runtime/pools"
)

// count returns a handler that counts its runs.
func count(runs *atomic.Int32) handler {
	return func(context.Context, job) error {
		runs.Add(1)
		return nil
	}
}

func TestShutdownFinishesThePoolAndGivesBackTheRest(t *testing.T) {
	const short, long = 1000, 100
	r, g := newRig(t, config{Attempts: 1}), newGate()
	r.publish(short + long)
	// The short tasks make the consumer fetch long ones ahead.
	s := r.consume(func(ctx context.Context, j job) error {
		if j.ID < short {
			return nil
		}
		return g.handle(ctx, j)
	})
	g.awaitStarts(t, 4)
	eventually(t, "the short tasks are gone", func() bool { return r.stored(tasksStream) == long })
	t.Logf("%d messages were fetched ahead", r.lent()-4)

	s.cancel()
	var runs atomic.Int32
	r.consume(count(&runs))
	eventually(t, "another worker gets the rest", func() bool { return runs.Load() == long-4 })
	if len(s.ended) > 0 {
		t.Error("Consume returned with tasks in the pool")
	}
	g.open()
	check(t, s.wait())
	r.awaitEmpty()
	if dead := r.stored(deadStream); runs.Load() != long-4 || len(g.started) != 0 || dead != 0 {
		t.Errorf("%d ran elsewhere, %d more started and %d are dead", runs.Load(), len(g.started), dead)
	}
}

func TestShutdownUnderLoadStrandsNothing(t *testing.T) {
	const tasks = 3000
	r := newRig(t, config{Attempts: 1000})
	r.publish(tasks)
	var runs atomic.Int32
	for stopAt := int32(50); stopAt < tasks; stopAt = runs.Load() + 50 {
		ctx, cancel := context.WithCancel(t.Context())
		check(t, r.queue.Consume(ctx, r.pool(func(context.Context, job) error {
			if runs.Add(1) == stopAt {
				cancel()
			}
			return nil
		})))
		cancel()
	}
	r.consume(count(&runs))
	r.awaitEmpty()
	if runs.Load() != tasks {
		t.Errorf("%d tasks ran %d times", tasks, runs.Load())
	}
}

func TestShutdownDoesNotWaitForRoom(t *testing.T) {
	r, g := newRig(t, config{Attempts: 1}), newGate()
	pool := r.pool(g.handle, pools.WithWorkers(1, 1), pools.WithQueueCapacity(1))
	_, err := pool.ExecuteBatch(t.Context(), make([]job, 2))
	check(t, err)
	r.publish(1)
	s := consume(t, r.queue, pool)
	eventually(t, "the consumer waits", func() bool { return pool.Stats().Blocked == 1 })
	check(t, s.stop())

	var runs atomic.Int32
	r.consume(count(&runs))
	eventually(t, "another worker gets it", func() bool { return runs.Load() == 1 })
}

// wantGivenBack checks that a stop of its pool ends s, and that another worker then runs all the tasks.
func (r *rig) wantGivenBack(s session, tasks int32) {
	r.Helper()
	if err := s.wait(); !errors.Is(err, pools.ErrShutdown) {
		r.Errorf("got %v", err)
	}
	var runs atomic.Int32
	r.consume(count(&runs))
	eventually(r, "another worker gets the tasks", func() bool { return runs.Load() == tasks })
}

func TestShutdownNowGivesBackEveryTask(t *testing.T) {
	r, g := newRig(t, config{Attempts: 1, InFlight: 6}), newGate()
	r.publish(8)
	pool := r.pool(g.handle)
	s := consume(t, r.queue, pool)
	eventually(t, "tasks run and wait", func() bool { return pool.Stats().Queued == 2 })
	pool.ShutdownNow()
	r.wantGivenBack(s, 8)
}

func TestANilPointerAsAnErrorDuringAShutdownGivesBackTheTask(t *testing.T) {
	r := newRig(t, config{Attempts: 1})
	r.publish(1)
	pool := r.pool(func(ctx context.Context, _ job) error {
		<-ctx.Done()
		return (*fs.PathError)(nil)
	})
	s := consume(t, r.queue, pool)
	eventually(t, "the task runs", func() bool { return pool.Stats().Active == 1 })
	pool.ShutdownNow()
	r.wantGivenBack(s, 1)
}

func TestHandlersOwnErrShutdownIsAFailure(t *testing.T) {
	r := newRig(t, config{Attempts: 1})
	r.publish(1)
	s := r.consume(func(context.Context, job) error { return pools.ErrShutdown })
	r.awaitDeadLetter(`{"ID":0}`, "shut down")
	check(t, s.stop())
}

func TestConsumeEndsWithWhatItNeeds(t *testing.T) {
	for name, c := range map[string]struct {
		busy bool // with no request open
		end  func(*rig, io.Closer)
		want error
	}{
		"the pool":       {false, func(r *rig, pool io.Closer) { check(r, pool.Close()) }, pools.ErrShutdown},
		"the connection": {false, func(r *rig, _ io.Closer) { r.js.Conn().Close() }, jetstream.ErrConnectionClosed},
		"the stream":     {true, func(r *rig, _ io.Closer) { check(r, r.js.DeleteStream(r.Context(), tasksStream)) }, jetstream.ErrStreamNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			r, g := newRig(t, config{InFlight: 1}), newGate()
			r.publish(1)
			pool := r.pool(g.handle)
			s := consume(t, r.queue, pool)
			g.awaitStarts(t, 1)
			if c.busy {
				c.end(r, pool)
				g.open()
			} else {
				g.open()
				r.awaitEmpty()
				c.end(r, pool)
			}
			if err := s.wait(); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}
