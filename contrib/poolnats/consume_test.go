//go:build withpools

package poolnats_test

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestAcknowledgesAfterSuccess(t *testing.T) {
	r, g := newRig(t, config{}), newGate()
	r.publishRaw("1", `{"ID":1,"Key":"k"}`)
	r.publishRaw("", `{"ID":1,"Key":"k"}`)
	s := r.consume(g.handle)
	for range 2 {
		if got := receive(t, g.started); got != (job{ID: 1, Key: "k"}) {
			t.Errorf("got %v", got)
		}
	}
	if stored, lent := r.stored(tasksStream), r.lent(); stored != 2 || lent != 2 {
		t.Errorf("%d running tasks are stored and %d unacknowledged, want 2", stored, lent)
	}
	g.open()
	r.awaitEmpty()
	check(t, s.stop())
}

func TestTakesOnlyWhatItCanStart(t *testing.T) {
	for name, c := range map[string]struct{ inFlight, max, want int }{
		"the pool's max":   {0, 3, 3},
		"more than max":    {5, 3, 5},
		"less than max":    {2, 3, 2},
		"an unbounded max": {0, pools.Unbounded, 1024},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, config{InFlight: c.inFlight})
			r.publish(c.want + 10)
			pool := r.pool(newGate().handle, pools.WithWorkers(c.max, c.max))
			consume(t, r.queue, pool)
			eventually(t, "a full pool", func() bool { return pool.Stats().Accepted >= uint64(c.want) })

			var others atomic.Int32
			r.consume(func(context.Context, job) error { others.Add(1); return nil })
			eventually(t, "another worker gets the rest", func() bool { return others.Load() == 10 })
			if got := pool.Stats().Accepted; got != uint64(c.want) {
				t.Errorf("the pool got %d tasks, want %d", got, c.want)
			}
		})
	}
}

func TestFollowsThePoolsSize(t *testing.T) {
	r, g := newRig(t, config{}), newGate()
	r.publish(10)
	pool := r.pool(g.handle)
	consume(t, r.queue, pool)
	g.awaitStarts(t, 4)
	check(t, pool.Configure(pools.WithWorkers(10, 10)))
	g.awaitStarts(t, 6)
}

func TestLongTaskRunsOnce(t *testing.T) {
	const ackWait = time.Second
	r, g := newRig(t, config{AckWait: ackWait, InFlight: 2}), newGate()
	r.publish(2)
	// One task runs, and one waits in the pool's queue.
	pool := r.pool(g.handle, pools.WithWorkers(1, 1))
	s := consume(t, r.queue, pool)
	eventually(t, "both are in the pool", func() bool { return pool.Stats().Accepted == 2 })
	r.consume(g.handle)

	s.cancel() // progress is reported during a shutdown too
	time.Sleep(3*ackWait + ackWait/2)
	g.open()
	check(t, s.wait())
	r.awaitEmpty()
	if n := len(g.started); n != 2 {
		t.Errorf("2 tasks ran %d times", n)
	}
}

func TestPolicyLosesNothing(t *testing.T) {
	r := newRig(t, config{InFlight: 8, Attempts: 1})
	r.publish(200)
	pool, err := testpool.NewLossyPool(func(context.Context, job) (string, error) { return "dropped", nil })
	check(t, err)
	defer pool.ShutdownNow()
	consume(t, r.queue, pool)
	r.awaitEmpty()
	if done, dead := pool.Stats().Completed, r.stored(deadStream); done != 200 || dead != 0 {
		t.Errorf("%d of 200 completed, and %d are dead", done, dead)
	}
}

func (r *rig) consumeKeyed(h func(context.Context, *job) error) {
	queue, err := poolnats.Open(r.Context(), r.js, poolnats.Config[*job]{Name: "jobs", PerProcess: true, InFlight: 32, Attempts: 1, Logger: quiet})
	check(r, err)
	pool, err := testpool.NewKeyedPool(h)
	check(r, err)
	r.Cleanup(func() { pool.ShutdownNow() })
	consume(r, queue, pool)
}

func TestKeyedOrderHoldsInOneProcess(t *testing.T) {
	r := newRig(t, config{})
	for id := range 600 {
		check(t, r.queue.Publish(t.Context(), job{ID: id, Key: strconv.Itoa(id % 3)}))
	}
	var mu sync.Mutex
	order := make(map[string][]int)
	r.consumeKeyed(func(_ context.Context, j *job) error {
		mu.Lock()
		defer mu.Unlock()
		order[j.Key] = append(order[j.Key], j.ID)
		return nil
	})
	r.awaitEmpty()
	mu.Lock()
	defer mu.Unlock()
	for _, key := range []string{"0", "1", "2"} {
		if ids := order[key]; len(ids) != 200 || !slices.IsSorted(ids) {
			t.Errorf("key %s ran %v", key, ids)
		}
	}
}

func TestTasksFetchedAheadAreKeptInProgress(t *testing.T) {
	const short, long, ackWait = 500, 20, time.Second
	r, g := newRig(t, config{AckWait: ackWait}), newGate()
	r.publish(short + long)
	r.consume(func(ctx context.Context, j job) error {
		if j.ID < short {
			return nil
		}
		return g.handle(ctx, j)
	})
	g.awaitStarts(t, 4)
	consume(t, r.queue, r.pool(g.handle, pools.WithWorkers(2*long, 2*long)))
	time.Sleep(3 * ackWait)
	g.open()
	r.awaitEmpty()
	if c, err := r.js.Consumer(t.Context(), tasksStream, "workers"); err != nil || c.CachedInfo().Delivered.Consumer != short+long {
		t.Errorf("some tasks were delivered again (%v)", err)
	}
}

// Writing the consumer again can lose the requests of the workers that started just before.
func TestAWorkerLeavesAFittingConsumerAlone(t *testing.T) {
	bothWays(t, config{}, func(t *testing.T, r *rig) {
		ran := make(chan job, 1)
		work := func() {
			s := r.consume(func(_ context.Context, j job) error { ran <- j; return nil })
			r.publish(1)
			receive(t, ran)
			check(t, s.stop())
		}
		work()
		writes, err := r.js.Conn().SubscribeSync("$JS.API.CONSUMER.CREATE.>")
		check(t, err)
		work()
		check(t, r.js.Conn().Flush())
		if n, _, _ := writes.Pending(); n > 0 {
			t.Errorf("the second worker wrote %d consumers", n)
		}
	})
}
