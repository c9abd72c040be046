//go:build withpools

package contract

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

func (r *rig) timings(count uint64, waited, ran float64) {
	r.t.Helper()
	got := r.stats().Timings
	equalSlices(r.t, "counts", []uint64{got.Wait.Count, got.Run.Count}, []uint64{count, count})
	equalSlices(r.t, "seconds waited and run", []float64{got.Wait.Sum, got.Run.Sum}, []float64{waited, ran})
}

func TestTimingsAreNilUnlessTheSpecAsks(t *testing.T) {
	each(t, not(allHooks), fixed(1, 1), func(r *rig) { equal(r.t, "timings", r.Stats().Timings, (*pools.Timings)(nil)) })
}

func TestTimingsCountCompletedTasksFromTheirAdmission(t *testing.T) {
	each(t, and(allHooks, queues, policy(variant.Block)), fixed(1, 2), func(r *rig) {
		time.Sleep(time.Hour)
		ctx, cancel := context.WithCancel(background)
		_, err := r.ExecuteBatch(background, r.tasks(1, 2))
		must(r.t, err)
		r.submit(ctx, 3)
		r.beginExecute(4).blocks()
		cancel()
		time.Sleep(time.Second)
		r.finish(1)
		early := r.stats().Timings
		time.Sleep(10 * time.Second)
		r.explode(2)
		time.Sleep(100 * time.Second)
		r.finish(4)
		if r.Flow { // which withdraws task 3 as its ctx ends, and so admits task 4 a second sooner
			r.timings(3, 0+1+11, 1+10+100)
		} else {
			r.timings(3, 0+1+10, 1+10+100)
		}
		equal(r.t, "count of an earlier snapshot", early.Run.Count, 1)
	})
}

func TestAScheduledTaskWaitsFromItsDueTime(t *testing.T) {
	each(t, and(allHooks, scheduled), fixed(1, 2), func(r *rig) {
		r.execute(1)
		r.schedule(2, time.Minute)
		time.Sleep(time.Minute + 5*time.Second)
		r.finish(1, 2)
		r.timings(2, 5, 65)
	})
}
