//go:build withpools

package contract

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestWeight(t *testing.T) {
	bubble(t, "the submitter evaluates it once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithWeightLimit(10))
		weighed := 0
		j := job("a", weighs(6), takes(sec), fails(1))
		j.Weighed = &weighed
		_, err := r.pool.ExecuteBatch(background, []Job{j, j})
		must(t, err)
		r.wantIdleAt(6 * sec)
		equal(t, "evaluations", weighed, 2)
	})
	bubble(t, "the queued and active tasks stay within the limit", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithWeightLimit(10))
		r.execute(jobs("a b", weighs(4), takes(sec))...)
		r.wantStats("Weight=8")
		r.wantFull(job("c", weighs(3)))
		r.wantRoom(job("c", weighs(2)))
		r.wantRoom(job("d"))
		r.until(sec)
		r.wantStats("Weight=6")
	})
	bubble(t, "a back-off keeps it, and every end frees it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		f := r.submit(job("a", weighs(1), alwaysFails))
		r.execute(job("b", weighs(2), alwaysFails), job("c", weighs(4), calls(func() { panic("boom") })))
		r.wantStats("Weight=3")
		f.Cancel()
		r.wantStats("Weight=2")
		r.wantIdleAt(3 * sec)
		r.wantStats("Weight=0")
	})
	bubble(t, "a task that can never fit is refused at once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithWeightLimit(64<<20))
		for _, size := range []int64{64<<20 + 1, -5, math.MinInt64, math.MaxInt64} {
			err := r.pool.Execute(background, job("a", weighs(size)))
			wantError(t, err, pools.ErrTooHeavy)
			wantText(t, err, fmt.Sprint(size), "67108864")
			equal(t, "it is ErrRejected", errors.Is(err, pools.ErrRejected), false)
		}
		r.wantStats("Rejected=4 Accepted=0")
		r.wantRoom(job("a", weighs(64<<20)))
	})
	bubble(t, "so is a blocked one when the limit falls below it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithWeightLimit(10))
		r.execute(job("a", weighs(4), takes(time.Hour)))
		heavy, light := r.block(job("b", weighs(8))), r.block(job("c", weighs(1)))
		r.configure(pools.WithWeightLimit(7))
		r.wantAnswer(heavy, 0, pools.ErrTooHeavy)
		wantText(t, heavy.err, "8", "7")
		r.wantAnswer(light, 0, nil)
		r.wantStats("Rejected=1 Weight=5")
	})
	bubble(t, "a sum does not overflow", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(job("a", weighs(math.MaxInt64), takes(sec)))
		r.wantFull(job("b", weighs(1)))
	})
	bubble(t, "an unsigned one does not turn negative", func(t *testing.T) {
		p, err := flowpools.NewLeanPool()
		must(t, err)
		wantText(t, p.Execute(background, -1), "18446744073709551615", "1000")
		must(t, p.Close())
	})
}

// A merge that keeps the first may still replace a task's value. The weight must then go with the value.
func TestWeightOfAMergedTask(t *testing.T) {
	newRig := func(t *testing.T, options ...pools.Option) *flowRig[*flowpools.GuardedBatchPool, *flowpools.GuardedBatchFuture] {
		return newFlowRig(t, flowpools.NewGuardedBatchPool, append(options, pools.WithBatch(1, 0), pools.WithWeightLimit(10))...)
	}
	bubble(t, "the one that is left out counts for nothing", func(t *testing.T) {
		r := newRig(t)
		r.pool.Pause()
		r.execute(job("a.1", weighs(3)))
		r.wantRoom(job("a.2", weighs(9)))
		r.wantStats("Weight=3 Coalesced=1")
	})
	for _, size := range []int64{1, 10} {
		bubble(t, fmt.Sprintf("a newcomer of %d replaces a task whose ctx has ended", size), func(t *testing.T) {
			r := newRig(t)
			r.pool.Pause()
			r.submitAndEndUnheard(job("a.1", weighs(3)))
			r.wantRoom(job("a.2", weighs(size)))
			r.wantStats(fmt.Sprintf("Weight=%d Coalesced=1", size))
			r.pool.Resume()
			r.wantOrder("a.2@0s")
			r.wantStats("Weight=0")
		})
	}
	bubble(t, "a lighter newcomer makes room for a blocked task", func(t *testing.T) {
		r := newRig(t)
		r.pool.Pause()
		r.submitAndEndUnheard(job("a.1", weighs(8)))
		waiting := r.block(job("b", weighs(5)))
		r.wantRoom(job("a.2", weighs(1)))
		r.wantAnswer(waiting, 0, nil)
		r.wantStats("Weight=6")
	})
	bubble(t, "a heavier newcomer takes no weight that a blocked task waits for", func(t *testing.T) {
		r := newRig(t)
		r.execute(job("x", weighs(4), takes(sec)))
		r.submitAndEndUnheard(job("a.1", weighs(1)))
		waiting := r.block(job("b", weighs(6), takes(sec)))
		r.wantFull(job("a.2", weighs(6)))
		r.wantAnswer(waiting, sec, nil)
	})
	bubble(t, "a newcomer that is too heavy for the place waits for room", func(t *testing.T) {
		r := newRig(t)
		r.execute(job("b", weighs(6), takes(sec)))
		r.submitAndEndUnheard(job("a.1", weighs(3)))
		r.wantFull(job("a.2", weighs(5)))
		waiting := r.block(job("a.2", weighs(5)))
		r.wantStats("Weight=9")
		r.wantAnswer(waiting, sec, nil)
		r.wantOrder("b@0s a.2@1s")
	})
	bubble(t, "a submitter that gives up as it is admitted does not stand for a heavier one", func(t *testing.T) {
		r := newRig(t)
		for range 100 { // since the admission races with the submitter's return
			r.pool.Pause()
			r.execute(job("b", weighs(10)))
			ctx, cancel := context.WithCancel(background)
			go func() { _, _ = r.pool.Submit(ctx, job("a.1", weighs(1))) }()
			synctest.Wait()
			result := make(chan string)
			go func() {
				name, _ := r.pool.Call(background, job("a.2", weighs(5)))
				result <- name
			}()
			synctest.Wait()
			cancel()
			r.configure(pools.WithWeightLimit(11))
			r.pool.Resume()
			if name := <-result; name != "a.2" {
				t.Fatalf("the call has the result %q", name)
			}
			r.configure(pools.WithWeightLimit(10))
		}
	})
	for name, took := range map[string][2]time.Duration{"the earlier fails first": {sec, 2 * sec}, "the later fails first": {2 * sec, sec}} {
		bubble(t, "of two that have run, the earlier counts if "+name, func(t *testing.T) {
			r := newRig(t, workers(2), pools.WithRetry(2, time.Minute, time.Minute))
			r.execute(job("a.1", weighs(7), takes(took[0]), fails(1)), job("a.2", weighs(2), takes(took[1]), fails(1)))
			r.configure(pools.WithWeightLimit(5)) // which the task that stays is above already
			r.until(3 * sec)
			r.wantStats("Weight=7 Coalesced=1")
			r.wantStarts("a.1@0s a.2@0s a.1@1m2s")
		})
	}
}
