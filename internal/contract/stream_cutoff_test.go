//go:build withpools

package contract

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestMappingsYieldEveryTaskThatTheyTookAndThenTheCutOff(t *testing.T) {
	for name, c := range map[string]struct {
		cut  func(*rig, context.CancelFunc)
		want error
	}{
		"ctx":         {func(_ *rig, cancel context.CancelFunc) { cancel() }, context.Canceled},
		"Shutdown":    {func(r *rig, _ context.CancelFunc) { r.beginShutdown() }, pools.ErrShutdown},
		"ShutdownNow": {func(r *rig, _ context.CancelFunc) { r.ShutdownNow() }, pools.ErrShutdown},
	} {
		t.Run(name, func(t *testing.T) {
			eachMapping(t, subjects(all), fixed(2, 2), func(r *rig, mapping func(context.Context, []Task, int) outcomes) {
				ctx, cancel := context.WithCancel(background)
				defer cancel()
				l := r.beginLoop(mapping(ctx, r.tasks(0, 1, 2, 3, 4, 5, 6, 7), 6), 0)
				r.running(0, 1)
				s := r.stats()
				equal(r.t, "tasks that wait for room, and will be refused", s.Blocked, 1)
				taken := int(s.Accepted) + s.Blocked
				c.cut(r, cancel)
				r.fail(0)
				l.blocks()
				r.finish(1, 2, 3)
				l.returns(nil)

				equalSlices(r.t, "indexes", l.cutOffIndexes(c.want), idsOf(instants(taken)))
				l.yieldedEnd(c.want)
				r.closesWith(losses{})
				r.loggedDrops(0)
			})
		})
	}
}

// cutOffIndexes takes all outcomes but the last. The task 0 must have failed, the others that
// started must have succeeded, and the rest must have the error of the cut-off.
func (l *loop) cutOffIndexes(cutOff error) (indexes []int) {
	r := l.r
	for len(l.errs) > 1 {
		item, err := <-l.items, <-l.errs
		equal(r.t, "task", item.Task.ID, item.Index)
		switch {
		case item.Index == 0:
			wantError(r.t, err, errPlanned)
		case slices.Contains(r.order(), item.Index):
			must(r.t, err)
			equal(r.t, "result", item.Result, 10*item.Index)
		default:
			wantError(r.t, err, cutOff)
		}
		indexes = append(indexes, item.Index)
	}
	if strings.Contains(r.t.Name(), "/MapUnordered/") {
		slices.Sort(indexes)
	}
	return indexes
}

func (l *loop) yieldedEnd(want error) {
	l.r.t.Helper()
	item := <-l.items
	check(l.r.t, item.Index == 0 && item.Task.Body == nil && item.Result == 0, "the last item is %+v", item)
	wantError(l.r.t, <-l.errs, want)
	l.ends()
}

// beginBreak ranges over a Stream, and breaks out at its first outcome once the returned function is called.
func (r *rig) beginBreak(input <-chan Task, window int) (loop *pending, breakOut func()) {
	proceed := make(chan struct{})
	loop = r.begin(func() error {
		for _, err := range r.Stream(background, input, window) {
			<-proceed
			return err
		}
		return errors.New("the Stream yielded nothing")
	})
	return loop, func() {
		close(proceed)
		synctest.Wait()
	}
}

func TestTasksThatAStreamTookAndNeverStartedAreDropped(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		input := channelOf(r.tasks(0, 1, 2, 3, 4, 5))
		loop, breakOut := r.beginBreak(input, 4)
		r.finish(0)
		r.running(1)
		breakOut()
		loop.blocks()
		r.fail(1) // which the break has interrupted
		loop.returns(nil)

		neverStarted := []int{2, 3} // the one was queued, and the other waited for room
		if !queues(r.Variant) {
			neverStarted = []int{2}
		}
		equal(r.t, "tasks left in the channel", len(input), 4-len(neverStarted))
		r.droppedInAnyOrder(context.Canceled, neverStarted...)
		r.loggedDrops(len(neverStarted))
		r.closesWith(r.unlessHooked(losses{Dropped: uint64(len(neverStarted)), First: context.Canceled}))
	})
}

func TestAFailureThatABreakKeepsAStreamFromYieldingCounts(t *testing.T) {
	each(t, all, fixed(3, 1), func(r *rig) {
		loop, breakOut := r.beginBreak(channelOf(r.tasks(0, 1, 2)), 3)
		r.fail(1)
		r.finish(0)
		breakOut()
		r.goexit(2)
		loop.returns(nil)
		r.loggedDrops(0)
		r.closesWith(losses{Failed: 1, First: errPlanned})
	})
}

func TestAStreamsMemoryFollowsItsTasksAndNotItsWindow(t *testing.T) {
	const window = 1 << 20
	each(t, all, fixed(1, 4), func(r *rig) {
		input := channelOf(instants(3))
		close(input)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		equalSlices(r.t, "indexes", r.indexesOf(r.Stream(background, input, window)), []int{0, 1, 2})
		runtime.ReadMemStats(&after)
		allocated := after.TotalAlloc - before.TotalAlloc
		check(r.t, allocated < window/2, "three tasks took %d bytes", allocated)
	})
}
