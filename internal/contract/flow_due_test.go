//go:build withpools

package contract

import (
	"runtime"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// scheduleAt schedules j for what the wall clock will show after delay, unless it is set meanwhile.
func scheduleAt(r *syncRig, j Job, delay time.Duration) *flowpools.BareSyncFuture {
	r.Helper()
	f, err := r.pool.ScheduleAt(background, j, wallNow().Add(delay))
	must(r.T, err)
	return f
}

func TestSubmitterTakesItsDueTimeWithIt(t *testing.T) {
	bubble(t, "whether it came first or later", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		first := schedule(r, job("a1"), sec)
		schedule(r, job("a2"), time.Minute)
		schedule(r, job("b1"), time.Hour)
		later, twin := schedule(r, job("b2"), 2*sec), schedule(r, job("b3"), 3*sec)
		schedule(r, job("b4"), 3*sec)
		first.Cancel()
		later.Cancel()
		twin.Cancel()
		r.wantOrder("b1@3s a1@1m0s")
	})
	bubble(t, "even once that has come", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		r.pool.Pause()
		schedule(r, job("a1"), time.Hour)
		r.submitUnder(within(t, sec), job("a2"))
		r.wantStats("Queued=1 Delayed=0")
		r.until(sec)
		r.wantStats("Queued=1 Delayed=1")
		r.pool.Resume()
		r.wantIdleAt(sec)
		r.wantOrder("a1@1h0m0s")
	})
	bubble(t, "but not that of an Execute", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		r.pool.Pause()
		schedule(r, job("a1"), time.Hour)
		f := r.submit(job("a2"))
		r.execute(job("a3"))
		f.Cancel()
		r.pool.Resume()
		r.wantOrder("a1@0s")
	})
	for when, at := range map[string]time.Duration{"during a run that fails": 500 * ms, "during a back-off": 1500 * ms} {
		bubble(t, when+", after which the task begins afresh", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewBareSyncPool)
			r.pool.Pause()
			now := r.submit(job("a1", takes(sec), fails(1)))
			schedule(r, job("a2"), time.Minute)
			r.pool.Resume()
			r.until(at)
			now.Cancel()
			r.until(1600 * ms)
			r.wantStats("Delayed=1 BackingOff=0")
			r.wantOrder("a1@0s a1@1m0s a1@1m2s")
		})
	}
	bubble(t, "a back-off that ends later stands", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		now := r.submit(job("a1", failsOnceWith(pools.RetryAfter(errFlaky, time.Hour))))
		r.wantStats("Queued=1 BackingOff=1 Delayed=0")
		schedule(r, job("a2"), time.Minute)
		now.Cancel()
		r.wantOrder("a1@0s a1@1h0m0s")
	})
	bubble(t, "after a shutdown, which then drops the task", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		r.pool.PauseKey("a", time.Minute)
		r.submitUnder(within(t, sec), job("a1"))
		later := schedule(r, job("a2"), time.Hour)
		r.wantClosedAt(sec)
		r.wantLost(0, 1, pools.ErrShutdown)
		r.wantOutcome(later, "", pools.ErrShutdown)
	})
	bubble(t, "the times of futures that are gone still count", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		var kept []*flowpools.BareSyncFuture
		for i := range time.Duration(500) {
			kept = append(kept, schedule(r, job("a"), sec+i))
			schedule(r, job("a"), time.Hour-i)
			kept = append(kept, schedule(r, job("a"), day/2+i))
			if i%50 == 0 {
				runtime.GC()
			}
		}
		for _, f := range kept {
			f.Cancel()
		}
		r.wantOrder("a@59m59.999999501s")
	})
}

func TestTimeOfDayMergedWithADelay(t *testing.T) {
	for name, test := range map[string]struct {
		atWall, step time.Duration
		cancels      bool
		starts       string
	}{
		"the time of day is earlier":        {10 * time.Minute, 0, false, "a@10m0s"},
		"and is cancelled":                  {10 * time.Minute, 0, true, "a@1h0m0s"},
		"the delay is earlier":              {2 * time.Hour, 0, false, "a@1h0m0s"},
		"the clock is set forward":          {2 * time.Hour, 90 * time.Minute, false, "a@30m0s"},
		"the clock is set back":             {10 * time.Minute, -5 * time.Minute, false, "a@15m0s"},
		"the clock is set back beyond both": {10 * time.Minute, -2 * time.Hour, false, "a@1h0m0s"},
	} {
		for order, delayFirst := range map[string]bool{", with the delay first": true, ", with the delay last": false} {
			bubble(t, name+order, func(t *testing.T) {
				r := newFlowRig(t, flowpools.NewBareSyncPool)
				if delayFirst {
					schedule(r, job("a"), time.Hour)
				}
				f := scheduleAt(r, job("a"), test.atWall)
				if !delayFirst {
					schedule(r, job("a"), time.Hour)
				}
				r.until(sec)
				stepWallClock(t, test.step)
				if test.cancels {
					f.Cancel()
				}
				r.wantOrder(test.starts)
			})
		}
	}
}
