//go:build withpools

package contract

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// These are waits from inside in which the first task that is waited for is not the one that has to run.

func retriesWithoutKeys(v Variant) bool { return v.Flow && lendsToAwaited(v) }

// failsAtFirst returns a task whose first run fails.
func failsAtFirst(id int) Task {
	var runs atomic.Int32
	return taskThat(id, func(context.Context) error {
		if runs.Add(1) == 1 {
			return pools.RetryAfter(errFlaky, time.Minute)
		}
		return nil
	})
}

func TestInvokeAnyFromInsideRunsTheNextTaskWhileTheFirstBacksOff(t *testing.T) {
	eachKind(t, retriesWithoutKeys, fixed(1, 9), func(r *rig) {
		r.configure(pools.WithRetry(pools.Unbounded, sec, sec))
		r.execute(1)
		alwaysFails := taskThat(2, func(context.Context) error { return errFlaky })
		r.inside(1, func() error {
			_, err := r.InvokeAny(background, []Task{alwaysFails, instant(3)})
			return err
		}).returns(nil)
	})
}

func TestTheBackOffsOfABulkCallFromInsideOverlap(t *testing.T) {
	eachKind(t, retriesWithoutKeys, fixed(1, 9), func(r *rig) {
		r.configure(pools.WithRetry(2, sec, sec))
		r.execute(1)
		call := r.inside(1, func() error {
			_, err := r.InvokeAll(background, []Task{failsAtFirst(2), failsAtFirst(3), failsAtFirst(4)})
			return err
		})
		r.execute(5)
		time.Sleep(time.Minute - 1)
		call.blocks()
		r.running(1) // The place is not for the unrelated task.
		time.Sleep(time.Nanosecond)
		call.returns(nil)
	})
}

func TestAGroupsLimitIsPassedByATaskThatOneOfTheGroupWaitsFor(t *testing.T) {
	// With a delay before Get, the circle is closed by the wait for the future, and not by Go.
	for _, delay := range []time.Duration{0, sec} {
		eachKind(t, all, fixed(2, 9), func(r *rig) {
			group := r.Group(background)
			group.SetLimit(1)
			var ran atomic.Bool
			addsToGroup := taskThat(2, func(context.Context) error {
				time.Sleep(sec / 2)
				group.Go(taskThat(3, func(context.Context) error {
					ran.Store(true)
					return nil
				}))
				return nil
			})
			group.Go(taskThat(1, func(context.Context) error {
				f, err := r.Submit(background, addsToGroup)
				if err != nil {
					return err
				}
				time.Sleep(delay)
				_, err = f.Get(background)
				return err
			}))
			wait := r.begin(group.Wait)
			time.Sleep(time.Minute)
			wait.returns(nil)
			check(r.t, ran.Load(), "the task beyond the limit never ran")
		})
	}
}

// walkTree begins a walk of a binary tree, in which each node's task gives its children to group.
// It returns the count of the nodes that have been visited.
func walkTree(group *pools.Group[Task], nodes int) *atomic.Int32 {
	visited := new(atomic.Int32)
	var visit func(id int) Task
	visit = func(id int) Task {
		return taskThat(id, func(context.Context) error {
			visited.Add(1)
			if 2*id < nodes {
				group.Go(visit(2 * id))
				group.Go(visit(2*id + 1))
			}
			return nil
		})
	}
	group.Go(visit(1))
	return visited
}

func TestAWalkThroughAGroupWithALimitFinishes(t *testing.T) {
	eachKind(t, all, fixed(2, 9), func(r *rig) {
		const nodes = 255
		group := r.Group(background)
		group.SetLimit(8)
		visited := walkTree(group, nodes)
		wait := r.begin(group.Wait)
		time.Sleep(time.Minute)
		wait.returns(nil)
		equal(r.t, "nodes visited", visited.Load(), nodes)
	})
}

func TestACallInsideBlockRunsThoughEveryPlaceBelongsToAJoiner(t *testing.T) {
	eachKind(t, queue(variant.ForkJoin), fixed(2, 9), func(r *rig) {
		// The sleep lets another worker steal the fork.
		joining := func(fork Task) Task {
			return Task{Split: func(s Scope) (int, error) {
				join := s.Fork(fork)
				time.Sleep(sec)
				return join()
			}}
		}
		calling := Task{Split: func(s Scope) (result int, err error) {
			time.Sleep(time.Minute)
			s.Block(func() { result, err = r.Call(background, instant(7)) })
			return result, err
		}}
		root := r.keep(r.Submit(background, joining(Task{Split: func(s Scope) (int, error) {
			join := s.Fork(calling)
			time.Sleep(2 * sec)
			return join()
		}})))
		time.Sleep(time.Hour)
		r.outcome(root, 7, nil)
	})
}
