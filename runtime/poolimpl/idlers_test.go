package poolimpl

import (
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// Under -race, this crashes if an overdue worker's timer is set to a time that has come.
func TestOverdueWorkersOfManyPoolsExpireAtOnceInABubble(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for range 20 {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			var pools sync.WaitGroup
			for range 8 {
				pools.Go(func() { expireOverdue(t, 200) })
			}
			if pools.Wait(); time.Since(start) != 0 {
				t.Errorf("they took %v", time.Since(start))
			}
		})
	}
}

func expireOverdue(t *testing.T, workers int) {
	var mu sync.Mutex
	var idlers IdleWorkers
	dismissed := make(chan int)
	idlers.Init(&Spec{}, Limits{Max: 1}, func() {}, func() {
		mu.Lock()
		defer mu.Unlock()
		dismissed <- idlers.Expire(0)
	})
	for range workers {
		mu.Lock()
		idlers.AddWorker()
		mu.Unlock()
		if n := <-dismissed; n != 1 {
			t.Errorf("%d workers expired", n)
		}
	}
}
