//go:build withpools

package poolnats_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// A count of the consumer's messages restarts none of the server's timers. An owner that took the
// answer for a new lease could start a task just as the server gives it to another.
func TestOwnerStartsNothingUntilTheServerRenewsItsLease(t *testing.T) {
	c := withKeys(config{Partitions: 1, AckWait: time.Second}, true)
	r, g := newRig(t, c), newGate()
	var losing atomic.Bool
	var lostRenewals atomic.Int32
	link := lossyLink(func(m *passing) {
		if !losing.Load() {
			return
		}
		if m.body == "+WPI" {
			m.lose()
		}
		// A renewal is a request that no message fits.
		if m.subject == pullSubject && strings.Contains(m.body, `"max_bytes":1,`) {
			m.lose()
			lostRenewals.Add(1)
		}
	})
	r.publish(2)
	r.via(link, c).consume(g.handle)
	g.awaitStarts(t, 1)
	eventually(t, "it holds both tasks", func() bool { return r.stats().InFlight == 2 })

	losing.Store(true)
	time.Sleep(c.AckWait / 2) // the length of a lease
	g.open()
	eventually(t, "the first task is acknowledged", func() bool { return r.stored(tasksStream) < 2 })
	lostRenewals.Store(0)
	eventually(t, "it has tried several times to renew", func() bool { return lostRenewals.Load() >= 4 || len(g.started) > 0 })
	if len(g.started) > 0 {
		t.Fatalf("task %d started after the lease had lapsed", (<-g.started).ID)
	}

	losing.Store(false)
	next := receive(t, g.started)
	if next.ID != 1 {
		t.Errorf("task %d started under the new lease, want 1", next.ID)
	}
	r.awaitEmpty()
}
