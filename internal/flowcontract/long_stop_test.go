//go:build withpools

package flowcontract

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/flowcontract/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

// A shutdown goes through many timers by their due times, and lets go of the lock now and then. On
// one processor the test gets its turn each time, so it needs no clock to look in between.
func TestLongShutdownStartsATaskAsSoonAsItHasEndedItsBackoff(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const timers = 5000
	for name, timersAhead := range map[string]int{"midway": timers / 2, "at the end": timers} {
		bubble(t, name, func(t *testing.T) {
			r := open(t, testpool.NewBareSyncPool, capacity(2*timers), pools.WithRetry(pools.Unbounded, time.Hour, time.Hour))
			r.execute(job("a", takes(sec), fails(1)))
			r.until(sec)
			for i := range timers {
				delay := time.Minute
				if i >= timersAhead {
					delay = day
				}
				schedule(r, Job{Key: fmt.Sprint(i)}, delay)
			}
			wantError(t, r.pool.Shutdown(within(t, 0)), context.DeadlineExceeded)
			stats := r.pool.Stats()
			for stats.BackingOff > 0 {
				runtime.Gosched()
				stats = r.pool.Stats()
			}
			equal(t, "Active, once the back-off has ended", stats.Active, 1)
			equal(t, "timers are left", stats.Delayed > 0, timersAhead < timers)
			synctest.Wait()
			r.wantClosedAt(2 * sec)
		})
	}
}
