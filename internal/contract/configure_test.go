//go:build withpools

package contract

import (
	"strings"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestRaisingCoreStartsQueuedTasks(t *testing.T) {
	each(t, and(resizable, queues), fixed(1, 3), func(r *rig) {
		r.execute(1, 2, 3, 4)
		r.configure(pools.WithWorkers(4, 4))
		r.running(1, 2, 3, 4)
	})
}

func TestRaisingMaxStartsQueuedTasksOnlyIfEager(t *testing.T) {
	each(t, and(elastic, queues), fixed(1, 3), func(r *rig) {
		r.execute(1, 2, 3)
		if r.configure(pools.WithWorkers(1, 2)); r.Eager {
			r.running(1, 2)
		} else {
			r.running(1)
		}
	})
}

func TestLoweringMaxInterruptsNothingAndStartsNothingBeyondIt(t *testing.T) {
	each(t, and(resizable, queues), fixed(3, 3), func(r *rig) {
		r.execute(1, 2, 3, 4, 5)
		r.configure(pools.WithWorkers(1, 1))
		must(r.t, r.ctx(3).Err())
		r.finish(1, 2)
		r.running(3)
		r.finish(3)
		r.running(4)
		equal(r.t, "workers", r.stats().Workers, 1)
	})
}

func TestLoweringCapacityDropsNothing(t *testing.T) {
	each(t, queues, fixed(1, 3), func(r *rig) {
		r.execute(1, 2, 3, 4)
		r.configure(pools.WithQueueCapacity(1))
		r.finish(1, 2)
		wantError(r.t, r.TryExecute(background, r.task(5)), pools.ErrRejected)
		r.finish(3)
		must(r.t, r.TryExecute(background, r.task(5)))
		r.running(4)
	})
}

func TestMoreRoomAdmitsBlockedSubmittersInOrder(t *testing.T) {
	each(t, policy(variant.Block), fixed(1, 1), func(r *rig) {
		r.fill()
		blocked := []*pending{r.beginExecute(3), r.beginExecute(4), r.beginExecute(5)}
		if resizable(r.Variant) {
			r.configure(pools.WithWorkers(2, 2))
			blocked[0].returns(nil)
			blocked = blocked[1:]
		}
		if blocked[0].blocks(); queues(r.Variant) {
			r.configure(pools.WithQueueCapacity(2))
			blocked[0].returns(nil)
		}
		blocked[1].blocks()
	})
}

func TestShrinkingAfterTheWorkersHaveGoneReturns(t *testing.T) {
	each(t, elastic, size{0, 4, 1}, func(r *rig) {
		r.execute(1)
		r.finish(1)
		time.Sleep(time.Minute)
		r.configure(pools.WithWorkers(0, 2))
		must(r.t, r.Close())
		r.configure(pools.WithWorkers(1, 1))
		equal(r.t, "workers", r.stats().Workers, 0)
	})
}

func TestARefusedOptionIsNamedAndChangesNothing(t *testing.T) {
	each(t, all, fixed(2, 3), func(r *rig) {
		refused := map[string][]pools.Option{
			"WithWorkers":       {pools.WithWorkers(-1, 1), pools.WithWorkers(3, 2), pools.WithWorkers(0, 0)},
			"WithQueueCapacity": {pools.WithQueueCapacity(0)},
			"WithName":          {pools.WithName("other")},
			"WithLogger":        {pools.WithLogger(nil)},
		}
		add := func(name string, applies bool, opts ...pools.Option) {
			if applies {
				refused[name] = append(refused[name], opts...)
			}
		}
		add("WithWorkers", !elastic(r.Variant), pools.WithWorkers(1, 2))
		add("WithWorkers", !resizable(r.Variant), pools.WithWorkers(3, 3))
		add("WithQueueCapacity", r.Queue == variant.Synchronous, pools.WithQueueCapacity(1))
		add("WithQueueCapacity", r.Queue == variant.Array, pools.WithQueueCapacity(1<<24+1), pools.WithQueueCapacity(pools.Unbounded))

		before, valid := r.stats(), fixed(1, 1).options(r.Variant)
		if !resizable(r.Variant) {
			valid = valid[1:]
		}
		for name, opts := range refused {
			for _, opt := range opts {
				err := r.Configure(append(valid, opt)...)
				check(r.t, err != nil && strings.Contains(err.Error(), name), "got %v, want an error that names %s", err, name)
			}
		}
		after := r.stats()
		equal(r.t, "sizes", size{after.Core, after.Max, after.QueueCapacity}, size{before.Core, before.Max, before.QueueCapacity})
		equal(r.t, "name", r.Name(), "rig")
	})
}
