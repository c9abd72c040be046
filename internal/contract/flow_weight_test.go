//go:build withpools

package contract

import (
	"errors"
	"fmt"
	"math"
	"testing"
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
