//go:build withpools

package contract

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"
	"weak"

	"github.com/poolgen/poolgen/internal/contract/variant"
)

// These tests cancel a task among several others, since that takes a shorter way than cancelling one of the last.

func (r *rig) scheduleDistant(ids ...int) {
	r.t.Helper()
	for _, id := range ids {
		r.schedule(id, time.Hour)
	}
}

func TestCancellingOneOfSeveralDelayedTasksSettlesAndCountsIt(t *testing.T) {
	each(t, scheduled, fixed(1, 9), func(r *rig) {
		f := r.schedule(0, time.Minute)
		r.scheduleDistant(1, 2, 3)
		waiting := r.begin(func() error { <-f.Done(); return nil }).blocks()
		equal(r.t, "Cancel", f.Cancel(), true)
		waiting.returns(nil)
		equal(r.t, "a second Cancel", f.Cancel(), false)
		r.outcome(f, 0, context.Canceled)
		r.dropped(context.Canceled, 0)
		equal(r.t, "delayed", r.stats().Delayed, 3)
		time.Sleep(time.Hour)
		r.finish(1, 2, 3)
		equalSlices(r.t, "order", r.order(), []int{1, 2, 3})
	})
}

func TestCancellingOneOfSeveralDelayedTasksAdmitsABlockedSubmitter(t *testing.T) {
	each(t, and(scheduled, policy(variant.Block)), fixed(1, 4), func(r *rig) {
		r.scheduleDistant(1, 2, 3)
		f := r.schedule(4, time.Hour)
		blocked := r.beginExecute(5).blocks()
		f.Cancel()
		blocked.returns(nil)
	})
}

func TestOneOfSeveralDelayedTasksIsCollectedOnceCancelled(t *testing.T) {
	each(t, scheduled, fixed(1, 9), func(r *rig) {
		r.forgetEvents()
		r.scheduleDistant(1, 2, 3)
		value, payload := new([1024]byte), new([1024]byte)
		watchedValue, watchedPayload := weak.Make(value), weak.Make(payload)
		ctx := context.WithValue(background, tagKey{}, value)
		f, err := r.Schedule(ctx, Task{Body: func(context.Context) (int, error) { return int(payload[0]), nil }}, time.Hour)
		must(r.t, err)
		f.Cancel()
		liveHeap()
		check(r.t, watchedValue.Value() == nil, "the ctx is still held")
		check(r.t, watchedPayload.Value() == nil, "the task is still held")
	})
}

func TestCancellingMostDelayedTasksFreesTheirMemory(t *testing.T) {
	const tasks, left = 20_000, 10
	each(t, and(scheduled, not(outerHooks)), fixed(1, tasks), func(r *rig) {
		before := liveHeap()
		futures := make([]Future, tasks)
		for i := range futures {
			var err error
			futures[i], err = r.Schedule(background, instant(i%100), time.Hour)
			must(r.t, err)
		}
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(tasks)[left:] {
			check(r.t, futures[i].Cancel(), "task %d could not be cancelled", i)
			futures[i] = nil
		}
		equal(r.t, "delayed", r.stats().Delayed, left)
		kept := r.keptSince(before)
		check(r.t, kept < 8*tasks, "%d bytes stay", kept)
	})
}
