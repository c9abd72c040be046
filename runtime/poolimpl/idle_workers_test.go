package poolimpl

import (
	"runtime"
	"sync"
	"sync/atomic"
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
			pools.Wait()
			if time.Since(start) != 0 {
				t.Errorf("they took %v", time.Since(start))
			}
		})
	}
}

func expireOverdue(t *testing.T, workers int) {
	var mu sync.Mutex
	pool := &Lifecycle{spec: &Spec{}, ctl: new(atomic.Uint64), Limits: Limits{Max: 1}}
	var idle IdleWorkers
	dismissed := make(chan int)
	idle.Init(pool, func() {}, func() {
		mu.Lock()
		defer mu.Unlock()
		before := pool.Workers()
		idle.Expire(0)
		dismissed <- before - pool.Workers()
	})
	for range workers {
		mu.Lock()
		idle.AddWorker()
		mu.Unlock()
		if n := <-dismissed; n != 1 {
			t.Errorf("%d workers expired", n)
		}
	}
}
