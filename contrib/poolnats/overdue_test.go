//go:build withpools

package poolnats_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/internal/testmod"
)

// eachKind has the ways to make a task join the queue after a delay.
var eachKind = map[string]func(r *rig, j job, delay time.Duration) error{
	"PublishAt": func(r *rig, j job, delay time.Duration) error {
		return r.queue.PublishAt(r.Context(), j, time.Now().Add(delay))
	},
	"ScheduleAt": func(r *rig, j job, delay time.Duration) error {
		return r.queue.ScheduleAt(r.Context(), "id", j, time.Now().Add(delay))
	},
	"ScheduleCron": func(r *rig, j job, delay time.Duration) error {
		return r.queue.ScheduleCron(r.Context(), "id", j, "@every "+delay.String())
	},
}

const smallAccount = "accounts {A {jetstream {max_file: 1MB}, users: [{user: u, password: p}]}}\nno_auth_user: u"

// fillStorage fills the account with a stream that is not the queue's, and returns how to empty it.
func (r *rig) fillStorage() (empty func()) {
	filler, err := r.js.CreateStream(r.Context(), jetstream.StreamConfig{Name: "filler"})
	check(r, err)
	for size := 1 << 18; size > 0; {
		if _, err := r.js.Publish(r.Context(), "filler", make([]byte, size)); err != nil {
			size /= 2
		}
	}
	return func() { check(r, filler.Purge(r.Context())) }
}

func TestATaskThatComesDueOnFullStorageRunsOnceThereIsRoom(t *testing.T) {
	testmod.SkipUnlessSlow(t, "waits for workers to find a stuck schedule")
	t.Parallel()
	for name, schedule := range eachKind {
		for _, keyed := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				logger, lines := newLog()
				r := dialRig(t, configuredServer(t, smallAccount), withKeys(config{Logger: logger}, keyed))
				want := job{ID: 1, Key: strings.Repeat("k", 5000)}
				check(t, schedule(r, want, 4*time.Second))
				ran := make(chan job, 1000)
				for range 3 {
					r.consume(func(_ context.Context, j job) error { ran <- j; return nil })
				}
				empty := r.fillStorage()
				for !strings.Contains(receive(t, lines), "may be late") {
				}
				empty()
				if receive(t, ran) != want {
					t.Error("the task has changed")
				}

				if name == "ScheduleCron" {
					first := time.Now()
					receive(t, ran)
					if gap := time.Since(first); gap < time.Second {
						t.Errorf("the missed slot ran twice, %v apart", gap)
					}
					return
				}
				r.awaitStats(poolnats.Stats{})
				if len(ran) > 0 {
					t.Error("the task ran twice")
				}
			})
		}
	}
}

func TestAScheduleThatHasFiredBeforeOutlastsFullStorage(t *testing.T) {
	testmod.SkipUnlessSlow(t, "waits for a worker to find a stuck schedule")
	r := dialRig(t, configuredServer(t, smallAccount), config{})
	check(t, r.queue.ScheduleCron(t.Context(), "id", job{}, "@every 1s"))
	eventually(t, "it fires", func() bool { return r.stored(tasksStream) > 0 })
	empty := r.fillStorage()
	time.Sleep(3 * time.Second) // nothing shows that the server has dropped a slot
	empty()

	// No worker has seen the storage full.
	before := r.stored(cronStream)
	r.consumeInto()
	eventually(t, "it fires again and again", func() bool { return r.stored(cronStream) >= before+3 })
}

func TestAWorkerLeavesHealthySchedulesAlone(t *testing.T) {
	testmod.SkipUnlessSlow(t, "lets a worker check the schedules three times")
	r := newRig(t, config{})
	check(t, r.queue.ScheduleCron(t.Context(), "often", job{}, "@every 1s"))
	check(t, r.queue.ScheduleCron(t.Context(), "seldom", job{}, "CRON_TZ=Asia/Tokyo 0 0 29 2 *"))
	check(t, r.queue.PublishAt(t.Context(), job{}, time.Now().Add(time.Hour)))
	ran := r.consumeInto()
	for range 10 {
		receive(t, ran)
	}
	for _, name := range []string{cronStream, delayedStream} {
		if state := r.stream(name).CachedInfo().State; state.Msgs != state.LastSeq {
			t.Errorf("a schedule of %s was replaced: %+v", name, state)
		}
	}
}

func TestACrashRepeatsOnlyTheLastDueTasks(t *testing.T) {
	testmod.SkipUnlessSlow(t, "lets tasks come due for some seconds")
	t.Parallel()
	const count, pace = 16, 400 * time.Millisecond // with no idle second, in which the server confirms anyway
	dir := t.TempDir()
	start := func(dir string) *rig {
		s, err := startServer(dir, server.RANDOM_PORT)
		check(t, err)
		t.Cleanup(func() { stopServer(s) })
		return dialRig(t, s.ClientURL(), config{})
	}
	r := start(dir)
	ran := r.consumeInto()
	first := time.Now().Add(time.Second)
	for id := range count {
		check(t, r.queue.PublishAt(t.Context(), job{ID: id}, first.Add(time.Duration(id)*pace)))
	}
	for range count - 4 {
		receive(t, ran)
	}
	if got := r.stats(); got.Delayed > 4+4 {
		t.Errorf("all but four have run, and the stats are %+v", got)
	}

	crashed := t.TempDir()
	check(t, os.CopyFS(crashed, os.DirFS(dir)))
	r = start(crashed)
	ran = r.consumeInto()
	r.awaitSettled()
	for len(ran) > 0 {
		if j := <-ran; j.ID < count/3 {
			t.Errorf("task %d ran again, seconds after it had finished", j.ID)
		}
	}
}

func TestTheLimitOnUnconfirmedTasksReachesAnExistingQueue(t *testing.T) {
	r := newRig(t, config{})
	check(t, r.queue.PublishAt(t.Context(), job{}, time.Now().Add(time.Hour)))
	due := func() jetstream.ConsumerConfig {
		consumer, err := r.js.PushConsumer(t.Context(), delayedStream, "due")
		check(t, err)
		return consumer.CachedInfo().Config
	}
	for who, use := range map[string]func(){
		"a publisher": func() { check(t, r.open(config{}).PublishAt(t.Context(), job{}, time.Now().Add(time.Hour))) },
		"a worker":    func() { r.consumeInto() },
	} {
		old := due()
		old.MaxAckPending = 1000 // the server's default, which earlier releases left
		_, err := r.js.UpdatePushConsumer(t.Context(), delayedStream, old)
		check(t, err)
		use()
		eventually(t, who+" lowers the limit", func() bool { return due().MaxAckPending == 2 })
	}
}

func TestABurstOfDueTasksJoinsTheQueueOnACluster(t *testing.T) {
	testmod.SkipUnlessSlow(t, "runs three servers")
	t.Parallel()
	const count = 2000 // far more than the task stream takes before it confirms them
	r, _, _ := spawnCluster(t, config{})
	// The consumer is paused, so that all are due before the first goes on.
	check(t, r.queue.PublishAt(t.Context(), job{}, time.Now().Add(time.Hour)))
	_, err := r.js.PauseConsumer(t.Context(), delayedStream, "due", time.Now().Add(time.Hour))
	check(t, err)
	for id := range count {
		check(t, r.queue.PublishAt(t.Context(), job{ID: id}, time.Now().Add(time.Second)))
	}
	eventually(t, "all are due", func() bool { return r.stream(delayedStream).CachedInfo().State.NumSubjects == 2 })
	_, err = r.js.ResumeConsumer(t.Context(), delayedStream, "due")
	check(t, err)
	start := time.Now()
	r.awaitStats(poolnats.Stats{Waiting: count, Delayed: 1})
	t.Logf("%d tasks joined in %v", count, time.Since(start))
}
