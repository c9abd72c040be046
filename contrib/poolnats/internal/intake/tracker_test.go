package intake

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestPrefetchFollowsThroughput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tracker := newTracker(4)
		finish := func(n int) {
			for range n {
				tracker.Add(new(Delivery))
				tracker.Release(tracker.Take())
			}
		}
		expect := func(when string, want int) {
			t.Helper()
			if got, ahead := tracker.awaitRoom(); got != want || ahead != (want > 4) {
				t.Errorf("%s: asks for %d (ahead: %t), want %d", when, got, ahead, want)
			}
		}
		finish(4)
		expect("after a task for each slot", 4)
		finish(96)
		expect("after 100", 100)
		time.Sleep(ThroughputWindow)
		expect("a window later", 100)
		time.Sleep(ThroughputWindow)
		expect("after a lull", 4)
		finish(10_000)
		expect("after a flood", 4+MaxPrefetch)
	})
}
