//go:build withpools

package contract

import (
	"fmt"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// overfill leaves no room for the two jobs that it returns: one lacks a slot of its key, and one weight.
func overfill[P flowPool[F], F jobFuture](r *flowRig[P, F]) []Job {
	r.execute(jobs("a1 a2", weighs(4), takes(sec))...)
	return []Job{job("a3"), job("b1", weighs(3))}
}

// wantRefusals checks what no policy changes.
func wantRefusals[P flowPool[F], F jobFuture](r *flowRig[P, F]) {
	r.Helper()
	r.wantFull(job("a4"))
	wantError(r.T, r.pool.Execute(background, job("c", weighs(11))), pools.ErrTooHeavy)
	_, err := r.pool.Submit(background, job("c", weighs(-1)))
	wantError(r.T, err, pools.ErrTooHeavy)
	r.wantClosedAt(2 * sec)
	wantError(r.T, r.pool.Execute(background, job("d")), pools.ErrShutdown)
	r.wantStats("Accepted=2 Completed=2 Dropped=0 Rejected=6")
}

func TestPolicies(t *testing.T) {
	bubble(t, "block", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyCapacity(1), pools.WithWeightLimit(10))
		for _, j := range overfill(r) {
			r.block(j)
		}
		wantRefusals(r)
	})
	bubble(t, "abort", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewAbortPool)
		for _, j := range overfill(r) {
			wantError(t, r.pool.Execute(background, j), pools.ErrRejected)
		}
		wantRefusals(r)
		r.wantHook("drop", "")
	})
	bubble(t, "discard", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewDiscardPool)
		extra := overfill(r)
		r.execute(extra[0])
		f, _ := r.submitCancellable(extra[1])
		r.wantOutcome(f, "", pools.ErrDiscarded)
		equal(t, "Cancel", f.Cancel(), false)
		wantRefusals(r)
		r.wantHook("drop", "a3 b1", pools.ErrDiscarded)
	})
	bubble(t, "custom", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewCustomPool)
		var rejected []Job
		answers := map[string]error{"a3": errFlaky}
		r.script.Reject = func(j Job) error {
			rejected = append(rejected, j)
			return answers[j.Name]
		}
		extra := overfill(r)
		wantError(t, r.pool.Execute(background, extra[0]), errFlaky)
		r.wantOutcome(r.submit(extra[1]), "", pools.ErrDiscarded)
		wantRefusals(r)
		equal(t, "the jobs of hooks.reject", fmt.Sprint(namesOf(rejected)), "[a3 b1]")
		r.wantHook("drop", "")
	})
	bubble(t, "ExecuteBatch stops at the first refusal", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewAbortPool)
		n, err := r.pool.ExecuteBatch(background, jobs("a1 a2 b1 a3 c1", takes(sec)))
		equal(t, "admitted", n, 3)
		wantError(t, err, pools.ErrRejected)
		r.wantStats("Accepted=3 Rejected=1")
	})
	bubble(t, "bulk calls wait for room whatever the policy", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewAbortPool)
		results, err := r.pool.InvokeAll(background, jobs("a1 a2 a3 a4", takes(sec), weighs(6)))
		must(t, err)
		equal(t, "results", fmt.Sprint(results), "[a1 a2 a3 a4]")
	})
}
