package poolnats

import (
	"math"
	"testing"
	"testing/synctest"
	"time"
)

func TestBackoffDoublesUpToAnHour(t *testing.T) {
	c := Config[int]{}.withDefaults()
	for delivery, want := range map[uint64]time.Duration{1: time.Second, 4: 8 * time.Second, 13: time.Hour, math.MaxUint64: time.Hour} {
		if got := c.backoffAfter(delivery); got != want {
			t.Errorf("after delivery %d: got %v, want %v", delivery, got, want)
		}
	}
}

func TestLeadFollowsThePace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLedger(4)
		finish := func(n int) {
			for range n {
				l.add(new(delivery))
				l.release(l.take())
			}
		}
		expect := func(when string, want int) {
			t.Helper()
			if got, ahead := l.awaitRoom(); got != want || ahead != (want > 4) {
				t.Errorf("%s: asks for %d (ahead: %t), want %d", when, got, ahead, want)
			}
		}
		finish(4)
		expect("after a task for each slot", 4)
		finish(96)
		expect("after 100", 100)
		time.Sleep(paceWindow)
		expect("a window later", 100)
		time.Sleep(paceWindow)
		expect("after a lull", 4)
		finish(10_000)
		expect("after a flood", 4+longestLead)
	})
}
