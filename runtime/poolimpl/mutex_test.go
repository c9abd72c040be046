package poolimpl

import (
	"sync"
	"testing"
	"testing/synctest"
)

// A channel of the bubble would make this a fatal error.
func TestALockFromABubbleMayBeContendedOutsideIt(t *testing.T) {
	var m Mutex
	synctest.Test(t, func(*testing.T) { m.Init() })
	m.contention.parallel = false // so that LockContended goes straight to waiting
	var contenders sync.WaitGroup
	count := 0
	for range 8 {
		contenders.Go(func() {
			m.LockContended()
			count++
			m.Unlock()
		})
	}
	contenders.Wait()
	if count != 8 {
		t.Errorf("%d of 8 got the lock", count)
	}
}

func TestALockOutsideABubbleHasATurnstile(t *testing.T) {
	var m Mutex
	m.Init()
	if m.contention.turnstile == nil {
		t.Error("it has none")
	}
}
