//go:build withpools

package contract

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
)

func TestCallDoesNotWaitForAWorkerToStart(t *testing.T) {
	slowToStart := func(t *testing.T) *flowRig[*flowpools.StartingPool, *flowpools.StartingFuture] {
		r := newFlowRig(t, flowpools.NewStartingPool)
		r.script.Start = func() (*flowpools.Conn, error) {
			time.Sleep(time.Hour)
			return &flowpools.Conn{}, nil
		}
		return r
	}
	for name, call := range waitingJobCalls[*flowpools.StartingPool]() {
		bubble(t, name, func(t *testing.T) {
			r := slowToStart(t)
			wantError(t, call(within(t, sec), r.pool, job("a")), context.DeadlineExceeded)
			equal(t, "the call's return", r.now(), sec)
			r.wantOrder("")
			r.wantStats("Dropped=1 Completed=0")
			r.wantLost(0, 0)
		})
	}
	bubble(t, "as the last submitter of a merged task", func(t *testing.T) {
		r := slowToStart(t)
		r.pool.Pause()
		time.AfterFunc(sec, func() {
			other := r.submit(job("a2"))
			r.pool.Resume()
			other.Cancel()
		})
		_, err := r.pool.Call(within(t, time.Minute), job("a1"))
		wantError(t, err, context.DeadlineExceeded)
		equal(t, "the return of Call", r.now(), time.Minute)
		r.wantOrder("")
	})
}
