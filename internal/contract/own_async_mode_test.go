//go:build withpools

package contract

import (
	"context"
	"testing"
)

// What Java's ForkJoinPool calls asyncMode is Execute from inside.
func TestForkJoinTasksThatAreNeverJoinedRunFirstInFirstOutAndCloseWaitsForThem(t *testing.T) {
	const last = 15
	eachKind(t, and(forkJoin, waitsForRoom), fixed(1, 1), func(r *rig) {
		var ran []int
		var event func(id int) Task
		event = func(id int) Task {
			return taskThat(id, func(ctx context.Context) error {
				ran = append(ran, id)
				for next := 2 * id; next <= min(2*id+1, last); next++ {
					if err := r.Execute(ctx, event(next)); err != nil {
						return err
					}
				}
				return nil
			})
		}
		r.execute(0)
		closing := r.begin(r.Close).blocks()
		r.inside(0, func() error { return r.Execute(background, event(1)) }).returns(nil)
		r.finish(0)
		closing.returns(nil)
		equalSlices(r.t, "order", ran, []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
	})
}
