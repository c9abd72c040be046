//go:build withpools

package poolnats_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/runtime/pools"
)

// awaitDeadLetter returns the only one, once the queue is empty.
func (r *rig) awaitDeadLetter(data, inError string) *jetstream.RawStreamMsg {
	r.Helper()
	r.awaitEmpty()
	letters := r.deadLetters()
	if len(letters) != 1 {
		r.Fatalf("%d dead letters", len(letters))
	}
	if got, cause := string(letters[0].Data), letters[0].Header.Get("Poolgen-Error"); got != data || !strings.Contains(cause, inError) {
		r.Errorf("got %s with the error %q, want %s with %q", got, cause, data, inError)
	}
	return letters[0]
}

func TestRetriesAndThenBuries(t *testing.T) {
	const backoff = 100 * time.Millisecond
	log, lines := newLog()
	r := newRig(t, config{Attempts: 3, Backoff: backoff, Logger: log})
	check(t, r.queue.PublishWithID(t.Context(), "first", job{ID: 1}))
	runs := make(chan time.Time, 10)
	r.consume(func(context.Context, job) error {
		runs <- time.Now()
		return errors.New("no disk\r\nNats-Rollup: all\xff")
	})

	letter := r.awaitDeadLetter(`{"ID":1}`, "no disk Nats-Rollup: all?")
	for name, want := range map[string]string{"Poolgen-Format": "1", "Poolgen-Id": "first", "Poolgen-Deliveries": "3"} {
		if got := letter.Header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if len(runs) != 3 || len(lines) != 3 {
		t.Fatalf("%d runs and %d lines in the log, want 3", len(runs), len(lines))
	}
	if first, second, third := <-runs, <-runs, <-runs; second.Sub(first) < backoff || third.Sub(second) < 2*backoff {
		t.Errorf("the delays were %v and %v", second.Sub(first), third.Sub(second))
	}
}

func TestRetryMaySucceed(t *testing.T) {
	r := newRig(t, config{Backoff: time.Millisecond})
	r.publish(1)
	var runs atomic.Int32
	r.consume(func(context.Context, job) error {
		if runs.Add(1) == 1 {
			panic("once")
		}
		return nil
	})
	r.awaitEmpty()
	if dead := r.stored(deadStream); runs.Load() != 2 || dead != 0 {
		t.Errorf("%d runs and %d dead letters", runs.Load(), dead)
	}
}

func TestBackoffHoldsUpNobody(t *testing.T) {
	const failing = 1100 // more than the server lets be pending by default
	r := newRig(t, config{Backoff: time.Hour})
	r.publish(failing + 1)
	last := make(chan job, 1)
	r.consume(func(_ context.Context, j job) error {
		if j.ID == failing {
			last <- j
		}
		return io.EOF
	})
	receive(t, last)
}

func TestUndecodableIsBuriedAtOnce(t *testing.T) {
	panics := config{
		Encode: func(job) ([]byte, error) { return nil, nil },
		Decode: func([]byte) (job, error) { panic("short") },
	}
	for name, c := range map[string]struct {
		config             config
		format, data, want string
	}{
		"not JSON":      {config{}, "1", "{", "decoding the task: unexpected end"},
		"empty":         {config{}, "", "", "decoding the task"},
		"another type":  {config{}, "1", `{"ID":"x"}`, "cannot unmarshal"},
		"not a version": {config{}, "one", "{}", `"one", which is not a version`},
		"a panic":       {panics, "1", "{}", "panic: short"},
	} {
		t.Run(name, func(t *testing.T) {
			c.config.Backoff = time.Hour
			r := newRig(t, c.config)
			r.publishRaw(c.format, c.data)
			r.consume(newGate().handle)
			r.awaitDeadLetter(c.data, c.want)
		})
	}
}

func TestPanicInKeyIsAFailure(t *testing.T) {
	r := newRig(t, config{})
	r.publishRaw("1", "null")
	r.consumeKeyed(func(context.Context, *job) error { return nil })
	r.awaitDeadLetter("null", "nil pointer")
}

func TestANilPointerAsAnErrorIsBuried(t *testing.T) {
	r := newRig(t, config{Attempts: 1})
	r.publish(1)
	r.consume(func(context.Context, job) error { return (*fs.PathError)(nil) })
	r.awaitDeadLetter(`{"ID":0}`, "<nil>")
}

func TestLaterFormatIsKept(t *testing.T) {
	log, lines := newLog()
	r, g := newRig(t, config{AckWait: 100 * time.Millisecond, Attempts: 1, Logger: log}), newGate()
	r.publishRaw("2", "{}")
	r.publishRaw(strings.Repeat("9", 30), "{}")
	r.consume(g.handle)
	// That is more deliveries than any limit allows.
	for line := ""; !strings.Contains(line, "delivery=13"); {
		if line = receive(t, lines); !strings.Contains(line, "needs a later poolnats") {
			t.Fatal(line)
		}
	}
	if queued, dead := r.stored(tasksStream), r.stored(deadStream); queued != 2 || dead != 0 || len(g.started) != 0 {
		t.Errorf("%d are queued, %d are dead and %d ran", queued, dead, len(g.started))
	}
}

func TestStaysQueuedUntilItsDeadLetterIsStored(t *testing.T) {
	log, lines := newLog()
	r := newRig(t, config{Attempts: 1, Backoff: 50 * time.Millisecond, Logger: log})
	r.reconfigure(deadStream, func(c *jetstream.StreamConfig) { c.MaxMsgSize = 1 })
	r.publish(1)
	r.consume(func(context.Context, job) error { return io.EOF })
	for range 2 {
		if line := receive(t, lines); !strings.Contains(line, "cannot be stored") {
			t.Fatal(line)
		}
	}
	r.reconfigure(deadStream, func(c *jetstream.StreamConfig) { c.MaxMsgSize = -1 })
	r.awaitDeadLetter(`{"ID":0}`, "EOF")
}

func TestNullIsNoZeroTask(t *testing.T) {
	r := newRig(t, config{})
	r.publishRaw("1", " null\n")
	r.consume(newGate().handle)
	r.awaitDeadLetter(" null\n", "null, which a testpool.Job cannot be")
}

func TestPermanentAndRetryAfter(t *testing.T) {
	bothWays(t, config{Backoff: time.Hour}, func(t *testing.T, r *rig) {
		r.publish(1)
		attempts := make(chan int, 10)
		r.consume(func(ctx context.Context, _ job) error {
			attempts <- pools.Attempt(ctx)
			if pools.Attempt(ctx) < 3 {
				return fmt.Errorf("later: %w", pools.RetryAfter(io.EOF, time.Millisecond))
			}
			return pools.RetryAfter(pools.Permanent(io.EOF), time.Millisecond)
		})
		letter := r.awaitDeadLetter(`{"ID":0}`, "EOF")
		if got := fmt.Sprint(len(attempts), <-attempts, <-attempts, <-attempts); got != "3 1 2 3" || letter.Header.Get("Poolgen-Deliveries") != "3" {
			t.Errorf("the runs and their attempts are %s, and the letter has %v", got, letter.Header)
		}
	})
}

func TestOnlyTheTaskThatKillsItsProcessIsBuried(t *testing.T) {
	bothWays(t, config{}, func(t *testing.T, r *rig) {
		const tasks = 8
		r.publish(tasks)
		var done [tasks]atomic.Bool
		for crashes := 0; r.stored(tasksStream) > 0; crashes++ {
			if crashes > 20 {
				t.Fatal("the task goes on killing its workers")
			}
			var died atomic.Bool
			worker := spawn(t, func(line string) {
				if id, err := strconv.Atoi(line); err == nil {
					done[id].Store(true)
				} else {
					died.Store(true)
				}
			}, "victim", r.server.ClientURL(), strconv.FormatBool(r.keyed))
			eventually(t, "a crash or the end", func() bool { return died.Load() || r.stored(tasksStream) == 0 })
			worker.kill()
		}
		r.awaitDeadLetter(`{"ID":0}`, "kill its process")
		for id := 1; id < tasks; id++ {
			if !done[id].Load() {
				t.Errorf("task %d never completed", id)
			}
		}
	})
}

func TestTrialThatItsProcessOutlivesDoesNotCount(t *testing.T) {
	for name, c := range map[string]config{
		"no keys": {Attempts: 1},
		"keys":    withKeys(config{Attempts: 1, Partitions: 1}, true),
	} {
		t.Run(name, func(t *testing.T) {
			const trusted, trials = 3, 3 // two trials without an end would bury it
			r, g := newRig(t, c), newGate()
			r.publish(1)
			for delivery := 1; delivery <= trusted+trials; delivery++ {
				pool := r.pool(g.handle)
				s := consume(t, r.queue, pool)
				eventually(t, "it starts or is buried", func() bool { return len(g.started) > 0 || r.stored(deadStream) > 0 })
				if letters := r.letters(); len(letters) > 0 {
					t.Fatalf("buried at delivery %d: %s", delivery, letters[0].Error)
				}
				g.awaitStarts(t, 1)
				pool.ShutdownNow()
				wantError(t, s.wait(), pools.ErrShutdown.Error())
			}
			if records := r.stored("POOLGEN_TRIALS_jobs"); records != 1 {
				t.Errorf("%d tasks have been on trial, want 1", records)
			}
			ran := make(chan int, 10)
			r.consume(record(ran))
			wantRuns(t, ran, 0)
			r.awaitStats(poolnats.Stats{})
		})
	}
}

// playVictim takes the server's URL and whether the queue has keys. Job 0 ends the process, before
// any job that has started with it can finish. It prints the IDs of the others.
func playVictim(ctx context.Context, args []string) error {
	c := config{Name: "jobs", AckWait: 300 * time.Millisecond, Attempts: 1, InFlight: 8, Logger: quiet}
	return work(ctx, args[0], withKeys(c, args[1] == "true"), func(_ context.Context, j job) error {
		if j.ID == 0 {
			fmt.Println("dying")
			os.Exit(3)
		}
		time.Sleep(50 * time.Millisecond)
		_, err := fmt.Println(j.ID)
		return err
	}, pools.WithWorkers(8, 8))
}
