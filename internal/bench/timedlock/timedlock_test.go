package timedlock

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyTheTimeUnderTheLockCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Mutex
		m.Lock()
		time.Sleep(time.Second)
		if m.TryLock() {
			t.Fatal("TryLock took a lock that is held")
		}
		time.Sleep(time.Second)
		m.Unlock()
		time.Sleep(time.Hour)
		if !m.TryLock() {
			t.Fatal("TryLock failed on a free lock")
		}
		time.Sleep(time.Second)
		m.Unlock()

		if count, held := Take(); count != 2 || held != 3*time.Second {
			t.Errorf("got %d holds in %v, want 2 in 3s", count, held)
		}
		if count, held := Take(); count != 0 || held != 0 {
			t.Errorf("Take left %d holds and %v", count, held)
		}
	})
}
