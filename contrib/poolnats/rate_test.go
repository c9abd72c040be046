//go:build withpools

package poolnats_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/testpool"
	"github.com/poolgen/poolgen/internal/testmod"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
	"github.com/poolgen/poolgen/runtime/pools"
)

// watchedPool shows how Consume divides its rate, so that a test need not measure it.
type watchedPool struct {
	*testpool.RatedPool
	integration.RateShare
	parts atomic.Value // a string such as "2 3", for the rate and the burst
}

func (r *rig) watchedPool(options ...pools.Option) *watchedPool {
	return watch(r, ratedPool(r, count(new(atomic.Int32)), options...))
}

func watch(tb testing.TB, pool *testpool.RatedPool) *watchedPool {
	return &watchedPool{RatedPool: pool, RateShare: shareOf(tb.Context(), pool)}
}

func (w *watchedPool) Divide(rateParts, burstParts int) {
	w.RateShare.Divide(rateParts, burstParts)
	w.parts.Store(fmt.Sprint(rateParts, burstParts))
}

func (w *watchedPool) Release() {
	w.RateShare.Release()
	w.parts.Store("released")
}

func awaitParts(tb testing.TB, want string, watched ...*watchedPool) {
	tb.Helper()
	for _, w := range watched {
		eventually(tb, "the parts are "+want, func() bool { return w.parts.Load() == want })
	}
}

// A loaded machine only slows tasks down, so the bound holds on any.
func TestWorkersKeepOneRateAndBurst(t *testing.T) {
	const rate, burst, workers, tasks = 50, 30, 3, 100
	bothWays(t, config{}, func(t *testing.T, r *rig) {
		for id := range tasks {
			check(t, r.queue.Publish(t.Context(), job{ID: id, Key: strconv.Itoa(id)}))
		}
		var runs atomic.Int32
		start := time.Now()
		for range workers {
			consume(t, r.queue, ratedPool(t, count(&runs), pools.WithRate(rate, time.Second, burst)))
		}
		eventually(t, "all run", func() bool {
			got := runs.Load()
			if most := 1.2*rate*time.Since(start).Seconds() + burst + workers; float64(got) > most {
				t.Fatalf("%d tasks ran in %v", got, time.Since(start))
			}
			return got == tasks
		})
	})
}

func TestPartsFollowJoinsStopsAndDeaths(t *testing.T) {
	r := newRig(t, config{})
	first, second, third := r.watchedPool(), r.watchedPool(), r.watchedPool()
	consume(t, r.queue, first)
	awaitParts(t, "1 1", first)
	stopping := consume(t, r.queue, second)
	dying := dialRig(t, r.server.ClientURL(), config{})
	consume(t, dying.queue, third)
	awaitParts(t, "3 3", first, second, third)

	check(t, stopping.stop())
	if got := second.parts.Load(); got != "released" {
		t.Errorf("Consume has left its pool with the parts %v", got)
	}
	awaitParts(t, "2 2", first, third)
	dying.js.Conn().Close()
	awaitParts(t, "1 1", first)
}

func TestWorkerWithoutTasksLeavesItsRateToTheOthers(t *testing.T) {
	r := newRig(t, withKeys(config{Partitions: 1}, true))
	r.publish(10)
	owner, idle := r.watchedPool(pools.WithRate(1, time.Hour, 1)), r.watchedPool()
	consume(t, r.queue, owner)
	eventually(t, "the owner has run a task", func() bool { return owner.Stats().Completed == 1 })
	consume(t, r.queue, idle)
	awaitParts(t, "1 2", owner)
	awaitParts(t, "2 2", idle)
}

func awaitBusyHeartbeat(t *testing.T, beats *nats.Subscription) {
	t.Helper()
	eventually(t, "a worker says that it is busy", func() bool {
		beat, err := beats.NextMsg(patience)
		check(t, err)
		return bytes.Contains(beat.Data, []byte("busy"))
	})
}

func TestNewcomerAddsNoBurst(t *testing.T) {
	const burst = 20
	r := newRig(t, config{})
	r.publish(100)
	first, second := r.watchedPool(pools.WithRate(1, time.Hour, burst)), r.watchedPool(pools.WithRate(1, time.Hour, burst))
	beats, err := r.js.Conn().SubscribeSync("poolgen.rate.jobs")
	check(t, err)
	consume(t, r.queue, first)
	eventually(t, "the burst is spent", func() bool { return first.Stats().Completed == burst })
	awaitBusyHeartbeat(t, beats)
	consume(t, r.queue, second)
	eventually(t, "the second waits for a token", func() bool { s := second.Stats(); return s.Queued == s.Max && s.Completed > 0 })
	if got := second.Stats().Completed; got != 1 {
		t.Errorf("the second worker ran %d tasks", got)
	}
}

func TestPoolThatServesTwoCallsCountsOnce(t *testing.T) {
	r := newRig(t, config{})
	first, other := r.watchedPool(), r.watchedPool()
	second := watch(t, first.RatedPool)
	consume(t, r.queue, first)
	consume(t, r.queue, second)
	awaitParts(t, "1 1", first, second)
	consume(t, r.queue, other)
	awaitParts(t, "2 2", first, second, other)
}

func TestWorkersOnAConnectionWithoutEchoFindEachOther(t *testing.T) {
	r := dialRig(t, configuredServer(t, ""), config{}, nats.NoEcho())
	first, second := r.watchedPool(), r.watchedPool()
	consume(t, r.queue, first)
	stopping := consume(t, r.queue, second)
	awaitParts(t, "2 2", first, second)
	check(t, stopping.stop())
	awaitParts(t, "1 1", first)
}

func TestPerProcessLeavesTheRateAlone(t *testing.T) {
	const burst = 10
	r := newRig(t, config{PerProcess: true})
	r.publish(10 * burst)
	var runs atomic.Int32
	for range 3 {
		consume(t, r.queue, ratedPool(t, count(&runs), pools.WithRate(1, time.Hour, burst)))
	}
	eventually(t, "each spends a whole burst", func() bool { return runs.Load() == 3*burst })
}

func TestRateNeedsPermissionForHeartbeats(t *testing.T) {
	for _, action := range []string{"publish", "subscribe"} {
		t.Run(action, func(t *testing.T) {
			r := dialRig(t, configuredServer(t, `no_auth_user: u
				authorization: {users: [{user: u, password: p, permissions: {`+action+`: {deny: "poolgen.rate.>"}}}]}`), config{})
			r.publish(1)
			var runs atomic.Int32
			err := consume(t, r.queue, ratedPool(t, count(&runs))).wait()
			wantError(t, err, "Config.PerProcess")
			if !errors.Is(err, nats.ErrPermissionViolation) || runs.Load() > 0 {
				t.Errorf("got %v after %d runs", err, runs.Load())
			}
		})
	}
}

func TestKeyedPoolNeedsKeyOrPerProcess(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]config{"neither": {}, "Key": withKeys(config{}, true), "PerProcess": {PerProcess: true}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c)
			r.publish(1)
			pool, err := testpool.NewKeyRatedPool(count(new(atomic.Int32)))
			check(t, err)
			defer pool.ShutdownNow()
			s := consume(t, r.queue, pool)
			if name != "neither" {
				r.awaitEmpty()
				check(t, s.stop())
				return
			}
			wantError(t, s.wait(), "Config.Key, or set Config.PerProcess")
			r.awaitStats(poolnats.Stats{Waiting: 1})
		})
	}
}

func TestKeyedPoolWithoutFlowKeysIsRefusedToo(t *testing.T) {
	r := newRig(t, config{})
	queue, err := poolnats.Open(t.Context(), r.js, poolnats.Config[*job]{Name: "jobs", Logger: quiet})
	check(t, err)
	pool, err := testpool.NewKeyedPool(func(context.Context, *job) error { return nil })
	check(t, err)
	defer pool.ShutdownNow()
	wantError(t, queue.Consume(t.Context(), pool), "the pool is keyed")
}

const clusterRate = 60 // a second

// playRatedWorker takes the servers' URLs and whether the queue has keys. It prints each job's ID,
// and when it started.
func playRatedWorker(ctx context.Context, args []string) error {
	js, err := connect(args[0])
	if err != nil {
		return err
	}
	queue, err := poolnats.Open(ctx, js, withKeys(config{Name: "jobs", AckWait: clusterAckWait, Logger: quiet}, args[1] == "true"))
	if err != nil {
		return err
	}
	pool, err := testpool.NewRatedPool(func(_ context.Context, j job) error {
		_, err := fmt.Println(j.ID, time.Now().UnixNano())
		return err
	}, pools.WithRate(clusterRate, time.Second, 6))
	if err != nil {
		return err
	}
	return errors.Join(queue.Consume(ctx, pool), pool.Close())
}

// runLog has the runs that rated workers have printed.
type runLog struct {
	mu     sync.Mutex
	starts []time.Time
	ran    map[int]bool
}

func (l *runLog) add(line string) {
	var id int
	var nanos int64
	if _, err := fmt.Sscan(line, &id, &nanos); err != nil {
		return // the task then counts as lost
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.starts = append(l.starts, time.Unix(0, nanos))
	l.ran[id] = true
}

const rateWindow = 10 * time.Second

// rateFrom returns the runs a second in the window that starts then.
func (l *runLog) rateFrom(from time.Time) float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	runs := 0
	for _, start := range l.starts {
		if !start.Before(from) && start.Sub(from) < rateWindow {
			runs++
		}
	}
	return float64(runs) / rateWindow.Seconds()
}

// awaitClusterLeader asks for a stream that does not exist, since only the cluster's leader answers that.
func (r *rig) awaitClusterLeader() {
	r.Helper()
	eventually(r, "the cluster has a leader", func() bool {
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		_, err := r.js.Stream(ctx, "NO_SUCH_STREAM")
		return errors.Is(err, jetstream.ErrStreamNotFound)
	})
}

func TestClusterKeepsOneRateWithAWorkerAndTheLeaderKilled(t *testing.T) {
	testmod.SkipUnlessSlow(t, "runs three servers and three workers for half a minute")
	t.Run("no keys", func(t *testing.T) { testClusterRate(t, config{}) })
	t.Run("keys", func(t *testing.T) { testClusterRate(t, withKeys(config{Partitions: 6}, true)) })
}

func testClusterRate(t *testing.T, c config) {
	const tasks = 40 * clusterRate
	c.AckWait = clusterAckWait
	r, nodes, url := spawnCluster(t, c)
	for id := range tasks {
		check(t, r.queue.Publish(t.Context(), job{ID: id, Key: strconv.Itoa(id % 100)}))
	}
	log := &runLog{ran: make(map[int]bool)}
	var workers [3]process
	var byWorker [3]atomic.Int32
	for i := range workers {
		workers[i] = spawn(t, func(line string) { log.add(line); byWorker[i].Add(1) }, "rated worker", url, strconv.FormatBool(r.keyed))
	}
	eventually(t, "all are at work", func() bool { return min(byWorker[0].Load(), byWorker[1].Load(), byWorker[2].Load()) > 0 })
	allAtWork := time.Now()
	time.Sleep(rateWindow)

	leader := r.stream(tasksStream).CachedInfo().Cluster.Leader
	killed := time.Now()
	workers[0].kill()
	nodes[leader].kill()
	// No task is delivered during an election. A worker runs more than it held only after that.
	const held = 30
	for i := 1; i < len(workers); i++ {
		before := byWorker[i].Load()
		eventually(t, "the others go on", func() bool { return byWorker[i].Load() > before+held })
	}
	// The killed server may also have led the whole cluster, which is another election. Until that is over, a
	// worker that gets a task of the killed one asks in vain for its failures, and waits for the timeout.
	r.awaitClusterLeader()
	resumed := time.Now().Add(jsapi.CallTimeout)
	r.awaitSettled()
	check(t, errors.Join(workers[1].stop(), workers[2].stop()))

	if len(log.ran) != tasks {
		t.Errorf("%d of %d tasks ran", len(log.ran), tasks)
	}
	highest := 0.0
	for _, start := range log.starts {
		highest = max(highest, log.rateFrom(start))
	}
	before, after := log.rateFrom(allAtWork), log.rateFrom(resumed)
	t.Logf("tasks a second: %.1f before, %.1f from the kills, %.1f from %v later, and at most %.1f",
		before, log.rateFrom(killed), after, resumed.Sub(killed).Round(100*time.Millisecond), highest)
	if min(before, after) < 0.8*clusterRate || highest > 1.2*clusterRate {
		t.Errorf("the rate is not within 20%% of %d", clusterRate)
	}
}
