//go:build withpools

package poolnats_test

import (
	"context"
	"io"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

// order checks that the jobs of each key run one at a time, by rising ID.
type order struct {
	testing.TB
	mu      sync.Mutex
	last    map[string]int
	running map[string]bool
}

func newOrder(tb testing.TB) *order {
	return &order{TB: tb, last: make(map[string]int), running: make(map[string]bool)}
}

func (o *order) start(j job) (end func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.running[j.Key] || j.ID < o.last[j.Key] {
		o.Errorf("%v starts after %d (still running: %t)", j, o.last[j.Key], o.running[j.Key])
	}
	o.last[j.Key], o.running[j.Key] = j.ID, true
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.running[j.Key] = false
	}
}

func TestKeysKeepTheirOrderAsWorkersComeAndGo(t *testing.T) {
	c := withKeys(config{Partitions: 4, Attempts: 100, Backoff: time.Millisecond}, true)
	r, o := newRig(t, c), newOrder(t)
	var failed, done sync.Map
	var completed atomic.Int32
	join := func() (session, *atomic.Int32) {
		var runs atomic.Int32
		return dialRig(t, r.server.ClientURL(), c).consume(func(_ context.Context, j job) error {
			defer o.start(j)()
			time.Sleep(time.Millisecond)
			if _, again := failed.LoadOrStore(j.ID, true); !again && j.ID%50 == 0 {
				return io.EOF
			}
			if _, again := done.LoadOrStore(j.ID, true); again {
				t.Errorf("%v ran twice", j)
			}
			runs.Add(1)
			completed.Add(1)
			return nil
		}), &runs
	}
	published := 0
	publishUntil := func(what string, runs *atomic.Int32) {
		eventually(t, what, func() bool {
			for ; published-int(completed.Load()) < 200 && runs.Load() <= 200; published++ {
				check(t, r.queue.Publish(t.Context(), job{ID: published, Key: "any text. * " + strconv.Itoa(published%37)}))
			}
			return runs.Load() > 200
		})
	}

	first, runs := join()
	publishUntil("the first works", runs)
	second, runs := join()
	publishUntil("the second gets a share", runs)
	check(t, first.stop())
	_, runs = join()
	publishUntil("the third gets a share", runs)
	check(t, second.stop())
	eventually(t, "all complete", func() bool { return int(completed.Load()) == published })
}

func TestFailingKeyHoldsUpOnlyItself(t *testing.T) {
	r := newRig(t, withKeys(config{Partitions: 1, Backoff: time.Hour}, true))
	for id := range 100 {
		check(t, r.queue.Publish(t.Context(), job{ID: id, Key: "bad"}))
	}
	check(t, r.queue.Publish(t.Context(), job{Key: "good"}))
	ran := make(chan job, 200)
	fail := func(_ context.Context, j job) error { ran <- j; return io.EOF }
	s := r.consume(fail)
	got := map[job]bool{receive(t, ran): true, receive(t, ran): true}
	if check(t, s.stop()); !got[job{Key: "bad"}] || !got[job{Key: "good"}] || len(ran) > 0 {
		t.Errorf("%v ran, and %d more", got, len(ran))
	}
}

func TestSuccessorWaitsForWhatTheLastOwnerHeld(t *testing.T) {
	c := withKeys(config{Partitions: 1, AckWait: 2 * time.Second}, true)
	r, g := newRig(t, c), newGate()
	r.publish(1)
	doomed := dialRig(t, r.server.ClientURL(), c)
	doomed.consume(g.handle)
	g.awaitStarts(t, 1)
	doomed.js.Conn().Close()
	// An election, too, ends a pin before the owner's messages time out.
	check(t, r.stream(tasksStream).UnpinConsumer(t.Context(), "partition-0", "owners"))
	check(t, r.queue.Publish(t.Context(), job{ID: 1}))
	ran := make(chan int, 10)
	r.consume(func(_ context.Context, j job) error { ran <- j.ID; return nil })
	if first, second := receive(t, ran), receive(t, ran); first != 0 || second != 1 {
		t.Errorf("%d ran before %d", first, second)
	}
}

func TestLongTaskKeepsItsKey(t *testing.T) {
	r, g := newRig(t, withKeys(config{Partitions: 1, AckWait: time.Second}, true)), newGate()
	r.publish(50)
	r.consume(g.handle)
	g.awaitStarts(t, 1)
	r.consume(g.handle)
	time.Sleep(3 * time.Second)
	g.open()
	if r.awaitEmpty(); len(g.started) != 49 {
		t.Errorf("49 tasks were left, and %d ran", len(g.started))
	}
}

func TestKeysAndPartitionsAreFixed(t *testing.T) {
	r := newRig(t, withKeys(config{Partitions: 3}, true))
	_, err := poolnats.Open(t.Context(), r.js, config{Name: "jobs"})
	wantError(t, err, "made with Config.Key")
	for id := range 50 {
		check(t, r.queue.Publish(t.Context(), job{Key: strconv.Itoa(id)}))
	}
	consume(t, r.open(withKeys(config{Partitions: 1}, true)), r.pool(count(new(atomic.Int32))))
	r.awaitEmpty()
}
