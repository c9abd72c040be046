//go:build withpools

package poolnats_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/internal/testmod"
)

const cronStream = "POOLGEN_CRON_jobs"

// consumeInto starts a worker that sends each job that it runs.
func (r *rig) consumeInto() <-chan job {
	ran := make(chan job, 1000)
	r.consume(func(_ context.Context, j job) error { ran <- j; return nil })
	return ran
}

func (r *rig) wantUnschedule(id string, want bool) {
	r.Helper()
	found, err := r.queue.Unschedule(r.Context(), id)
	if found != want || err != nil {
		r.Errorf("Unschedule(%.20q) returned %v, %v, want %v", id, found, err, want)
	}
}

func (r *rig) wantDelayed(want uint64) {
	r.Helper()
	r.wantStats(poolnats.Stats{Delayed: want})
}

func TestScheduleAtReplacesWhatWaits(t *testing.T) {
	bothWays(t, config{}, func(t *testing.T, r *rig) {
		ctx, later := t.Context(), time.Now().Add(time.Hour)
		check(t, r.queue.ScheduleAt(ctx, "a", job{ID: 1, Key: "x"}, later))
		check(t, r.queue.ScheduleAt(ctx, "a", job{ID: 2, Key: "y"}, later))
		wantError(t, r.queue.ScheduleAt(ctx, "a", job{}, later.AddDate(300, 0, 0)), "cannot count")
		r.wantDelayed(1)

		ran := r.consumeInto()
		for i, past := range []time.Time{time.Now().Add(-time.Hour), {}, time.Now()} {
			want := job{ID: 3 + i, Key: "z"}
			check(t, r.queue.ScheduleAt(ctx, "a", want, past))
			if got := receive(t, ran); got != want {
				t.Errorf("%+v ran, want %+v", got, want)
			}
		}
		r.awaitStats(poolnats.Stats{})
		r.wantUnschedule("a", false)
	})
}

func TestAnIDIsAnyText(t *testing.T) {
	bothWays(t, config{}, func(t *testing.T, r *rig) {
		ids := []string{"", " ", "a", "A", "a ", "a.b", "*", ">", "a\r\nb", "\xff", "\xfe", "日本", strings.Repeat("long", 1<<20)}
		r.wantUnschedule("a", false)
		if _, err := r.js.Stream(t.Context(), delayedStream); err == nil {
			t.Error("Unschedule made a stream")
		}
		at := func(id string) error { return r.queue.ScheduleAt(t.Context(), id, job{}, time.Now().Add(time.Hour)) }
		every := func(id string) error { return r.queue.ScheduleCron(t.Context(), id, job{}, "@every 1h") }
		// Each kind replaces the other.
		for _, kinds := range [][]func(string) error{{at, every}, {every, at}} {
			for _, schedule := range kinds {
				for _, id := range ids {
					check(t, schedule(id))
				}
				r.wantDelayed(uint64(len(ids)))
			}
			for _, id := range ids {
				r.wantUnschedule(id, true)
				r.wantUnschedule(id, false)
			}
			r.wantDelayed(0)
		}
	})
}

func TestConcurrentCallsLeaveOneSchedule(t *testing.T) {
	r := newRig(t, config{})
	var calls sync.WaitGroup
	for i := range 8 {
		queue := r.open(config{})
		calls.Go(func() {
			var err error
			if i%2 == 0 {
				err = queue.ScheduleAt(t.Context(), "once", job{ID: i}, time.Now().Add(time.Hour))
			} else {
				err = queue.ScheduleCron(t.Context(), "hourly", job{}, "@every 1h")
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	r.wantDelayed(2)
	if writes := r.stream(cronStream).CachedInfo().State.LastSeq; writes != 1 {
		t.Errorf("equal calls of ScheduleCron wrote %d times", writes)
	}
	if sources := r.stream(tasksStream).CachedInfo().Config.Sources; len(sources) != 2 {
		t.Errorf("the task stream has %d sources, want both", len(sources))
	}
}

func TestScheduleCronWritesOnlyAChange(t *testing.T) {
	var encodings atomic.Int32
	c := traced(config{
		Encode: func(j job) ([]byte, error) { // never the same bytes twice
			data, err := json.Marshal(j)
			return append(data, strings.Repeat(" ", int(encodings.Add(1)))...), err
		},
		Decode: func(data []byte) (j job, err error) { return j, json.Unmarshal(data, &j) },
	})
	r := newRig(t, c)
	for i, call := range []struct {
		line   string
		task   job
		writes uint64
	}{
		{"@every 1h", job{}, 1},
		{"@every 60m", job{}, 1},
		{"@every 1h", job{ID: 1}, 2},
		{"0 4 29 2 7", job{ID: 1}, 3},
		{"0 4 29 feb sun", job{ID: 1}, 3},
		{"CRON_TZ=Asia/Tokyo 0 4 29 2 7", job{ID: 1}, 4},
	} {
		check(t, r.queue.ScheduleCron(context.WithValue(t.Context(), traceKey{}, i), "id", call.task, call.line))
		if writes := r.stream(cronStream).CachedInfo().State.LastSeq; writes != call.writes {
			t.Errorf("after call %d there are %d writes, want %d", i, writes, call.writes)
		}
	}
	wantError(t, r.queue.ScheduleCron(t.Context(), "id", job{}, "0 24 * * *"), `cron line "0 24 * * *": hour`)
	wantError(t, r.queue.ScheduleCron(t.Context(), "id", job{}, "CRON_TZ=Europe/Berlin 30 2 * * *"), "another time, or UTC")
	r.wantDelayed(1)
}

func TestScheduleCronRepeatsUntilUnscheduled(t *testing.T) {
	bothWays(t, traced(config{}), func(t *testing.T, r *rig) {
		want := job{ID: 7, Key: "k"}
		check(t, r.queue.ScheduleCron(context.WithValue(t.Context(), traceKey{}, "trace"), "id", want, "@every 1s"))
		ran := make(chan string, 1000)
		r.consume(func(ctx context.Context, j job) error { ran <- fmt.Sprint(j, ctx.Value(traceKey{})); return nil })
		for range 2 {
			if got := receive(t, ran); got != fmt.Sprint(want, "trace") {
				t.Errorf("got %s", got)
			}
		}
		r.wantUnschedule("id", true)
		r.awaitStats(poolnats.Stats{})
	})
}

// playScheduler takes the servers' URLs, and keeps scheduling the same task, as a service that is
// deployed again and again would.
func playScheduler(ctx context.Context, args []string) error {
	js, err := connect(args[0])
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		// A call may fail during the election.
		queue, err := poolnats.Open(ctx, js, config{Name: "jobs", Logger: quiet})
		if err == nil && queue.ScheduleCron(ctx, "tick", job{}, "@every 2s") == nil {
			fmt.Println()
		}
		time.Sleep(300 * time.Millisecond)
	}
	return nil
}

func TestThreeSchedulersGetOneTaskForEachSlot(t *testing.T) {
	testmod.SkipUnlessSlow(t, "runs three servers and three schedulers")
	t.Parallel()
	t.Run("the schedule's leader dies", func(t *testing.T) { testSchedulers(t, cronStream) })
	t.Run("the task stream's leader dies", func(t *testing.T) { testSchedulers(t, tasksStream) })
}

func testSchedulers(t *testing.T, leaderOf string) {
	const interval = 2 * time.Second
	r, nodes, url := spawnCluster(t, config{})
	var calls [3]atomic.Int32
	for i := range calls {
		spawn(t, func(string) { calls[i].Add(1) }, "scheduler", url)
	}
	// No worker runs, so the task stream has every task that joined it. While a stream has no leader, this returns nil.
	messages := func(name string) (all []*jetstream.RawStreamMsg) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		stream, err := r.js.Stream(ctx, name)
		if err != nil {
			return nil
		}
		for seq := range stream.CachedInfo().State.LastSeq {
			msg, err := stream.GetMsg(ctx, seq+1)
			if err != nil {
				return nil
			}
			all = append(all, msg)
		}
		return all
	}
	awaitMore := func() {
		for i := range calls {
			before := calls[i].Load()
			eventually(t, "each process schedules", func() bool { return calls[i].Load() > before })
		}
		var before int
		eventually(t, "there is a task", func() bool { before = len(messages(tasksStream)); return before > 0 })
		eventually(t, "more slots pass", func() bool { time.Sleep(200 * time.Millisecond); return len(messages(tasksStream)) >= before+3 })
	}
	awaitMore()
	nodes[r.stream(leaderOf).CachedInfo().Cluster.Leader].kill()
	awaitMore()

	var fired, tasks []*jetstream.RawStreamMsg
	eventually(t, "each slot has one task", func() bool {
		fired, tasks = messages(cronStream), messages(tasksStream)
		return len(tasks) > 0 && len(tasks) == len(fired)-1 // the first is the schedule
	})
	nextSlot := func(header nats.Header) time.Time {
		next, err := time.Parse(time.RFC3339Nano, header.Get(jetstream.ScheduleNextHeader))
		check(t, err)
		return next
	}
	gaps := 0
	for i := 1; i < len(tasks); i++ {
		step := nextSlot(tasks[i].Header).Sub(nextSlot(tasks[i-1].Header))
		if step < interval {
			t.Errorf("tasks %d and %d are for slots %v apart", i, i+1, step)
		}
		if step > interval {
			gaps++
		}
	}
	// The slots that pass while the schedule has no leader get one task between them.
	if gaps > 1 {
		t.Errorf("slots were missed %d times, in one election", gaps)
	}
	t.Logf("%d tasks, %d gaps", len(tasks), gaps)
}

func TestSchedulesFireInADomain(t *testing.T) {
	r := dialRig(t, configuredServer(t, "jetstream {domain: hub}"), withKeys(config{}, true))
	check(t, r.queue.ScheduleAt(t.Context(), "once", job{ID: 1}, time.Now()))
	check(t, r.queue.ScheduleCron(t.Context(), "often", job{ID: 2}, "@every 1s"))
	ran := r.consumeInto()
	for seen := make(map[int]bool); !seen[1] || !seen[2]; {
		seen[receive(t, ran).ID] = true
	}
}

func TestConcurrentCallsOfBothKindsLeaveOneSchedule(t *testing.T) {
	r := newRig(t, config{})
	later := time.Now().Add(time.Hour)
	for round := range 40 {
		errs := make(chan error, 2)
		go func() { errs <- r.queue.ScheduleAt(t.Context(), "id", job{}, later) }()
		go func() { errs <- r.queue.ScheduleCron(t.Context(), "id", job{}, "@every 24h") }()
		check(t, receive(t, errs))
		check(t, receive(t, errs))
		if n := r.stats().Delayed; n != 1 {
			t.Fatalf("in round %d, the id has %d schedules", round, n)
		}
	}
}

func TestRefusedScheduleAtLeavesTheRepeatingSchedule(t *testing.T) {
	r := newRig(t, config{})
	check(t, r.queue.ScheduleCron(t.Context(), "id", job{}, "@every 24h"))
	wantError(t, r.queue.ScheduleAt(t.Context(), "id", job{}, time.Now().AddDate(1000, 0, 0)), "cannot count")
	if n := r.stats().Delayed; n != 1 {
		t.Errorf("the id has %d schedules", n)
	}
}
