//go:build withpools

package contract

import (
	"context"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

type outcomes = iter.Seq2[pools.Item[Task, int], error]

// loop ranges over the outcomes of a bulk call on a goroutine of its own.
type loop struct {
	*pending
	items chan pools.Item[Task, int]
	errs  chan error
}

// beginLoop breaks out after limit outcomes, unless that is 0.
func (r *rig) beginLoop(seq outcomes, limit int) *loop {
	l := &loop{items: make(chan pools.Item[Task, int], 99), errs: make(chan error, 99)}
	l.pending = r.begin(func() error {
		for item, err := range seq {
			l.items <- item
			l.errs <- err
			if limit--; limit == 0 {
				break
			}
		}
		return nil
	})
	return l
}

// yielded takes the next outcome, which is that of a rig's task whose id is its index.
func (l *loop) yielded(id int, want error) {
	r := l.r
	r.t.Helper()
	r.stats()
	check(r.t, len(l.errs) > 0, "task %d has not been yielded", id)
	item := <-l.items
	wantError(r.t, <-l.errs, want)
	check(r.t, item.Index == id && item.Task.ID == id && (want != nil || item.Result == 10*id), "got %+v, want task %d", item, id)
}

func (l *loop) quiet() {
	l.r.t.Helper()
	l.r.stats()
	equal(l.r.t, "further outcomes", len(l.errs), 0)
}

func (l *loop) ends() {
	l.r.t.Helper()
	l.returns(nil)
	l.quiet()
}

func channelOf(tasks []Task) chan Task {
	c := make(chan Task, len(tasks))
	for _, task := range tasks {
		c <- task
	}
	return c
}

// eachMapping runs test for Map, for MapUnordered, and for Stream over a channel that is closed after the tasks.
func eachMapping(t *testing.T, chosen []Subject, size size, test func(*rig, func(context.Context, []Task, int) outcomes)) {
	t.Run("Map", func(t *testing.T) {
		eachOf(t, chosen, size, func(r *rig) {
			test(r, func(ctx context.Context, tasks []Task, window int) outcomes {
				return r.Map(ctx, slices.Values(tasks), window)
			})
		})
	})
	t.Run("MapUnordered", func(t *testing.T) {
		eachOf(t, chosen, size, func(r *rig) {
			test(r, func(ctx context.Context, tasks []Task, window int) outcomes {
				return r.MapUnordered(ctx, slices.Values(tasks), window)
			})
		})
	})
	t.Run("Stream", func(t *testing.T) {
		eachOf(t, chosen, size, func(r *rig) {
			test(r, func(ctx context.Context, tasks []Task, window int) outcomes {
				input := channelOf(tasks)
				close(input)
				return r.Stream(ctx, input, window)
			})
		})
	})
}

// indexesOf returns those of a run without failures, sorted.
func (r *rig) indexesOf(seq outcomes) (indexes []int) {
	for item, err := range seq {
		check(r.t, err == nil && item.Result == item.Index && item.Task.ID == item.Index, "got %+v, %v", item, err)
		indexes = append(indexes, item.Index)
	}
	slices.Sort(indexes)
	return indexes
}

func TestMappingsWaitForRoomWhateverThePolicy(t *testing.T) {
	eachMapping(t, subjects(all), fixed(2, 1), func(r *rig, mapping func(context.Context, []Task, int) outcomes) {
		for _, window := range []int{0, 1, 20} {
			equalSlices(r.t, "indexes", r.indexesOf(mapping(background, instants(50), window)), idsOf(instants(50)))
		}
		equalSlices(r.t, "indexes of no input", r.indexesOf(mapping(background, nil, 0)), nil)
		s := r.stats()
		check(r.t, s.Completed == 150 && s.Rejected+s.Dropped+s.CallerRuns == 0, "got %+v", s)
	})
}

func TestMappingsDefaultToFourTasksAWorker(t *testing.T) {
	eachMapping(t, subjects(queues), fixed(2, 20), func(r *rig, mapping func(context.Context, []Task, int) outcomes) {
		r.beginLoop(mapping(background, r.tasks(0, 1, 2, 3, 4, 5, 6, 7, 8, 9), 0), 0)
		equal(r.t, "outstanding", r.stats().Accepted, 8)
	})
}

func TestMappingsDoNotWaitForABatchThatCannotFill(t *testing.T) {
	eachMapping(t, batching(), fixed(1, 9), func(r *rig, mapping func(context.Context, []Task, int) outcomes) {
		r.configure(pools.WithBatch(4, time.Hour))
		began := time.Now()
		for _, window := range []int{0, 3} {
			equalSlices(r.t, "indexes", r.indexesOf(mapping(background, instants(7), window)), idsOf(instants(7)))
		}
		equal(r.t, "time taken", time.Since(began), 0)
	})
}

func TestMappingsGoOnAfterATaskThatIsTooHeavy(t *testing.T) {
	eachMapping(t, subjects(Variant.HasWeight), fixed(1, 4), func(r *rig, mapping func(context.Context, []Task, int) outcomes) {
		tasks := r.tasks(0, 1)
		tasks[0].Weight = -1
		l := r.beginLoop(mapping(background, tasks, 0), 0)
		l.yielded(0, pools.ErrTooHeavy)
		r.finish(1)
		l.yielded(1, nil)
		l.ends()
	})
}

func TestBreakingOutOfAMappingCancelsTheRestAndWaits(t *testing.T) {
	eachMapping(t, subjects(and(contextual, queues)), fixed(1, 4), func(r *rig, mapping func(context.Context, []Task, int) outcomes) {
		l := r.beginLoop(mapping(background, r.tasks(0, 1, 2), 3), 1)
		r.finish(0)
		if len(r.runningNow()) > 0 { // unless the break came before its start
			wantError(r.t, r.ctx(1).Err(), context.Canceled)
			l.blocks()
			equal(r.t, "queued", r.stats().Queued, 0)
			r.fail(1)
		}
		l.yielded(0, nil)
		l.ends()
		check(r.t, !slices.Contains(r.order(), 2), "a cancelled task started")
		for _, e := range r.calls("log", "error") {
			check(r.t, e.Err == nil, "%v was reported", e.Err) // a Stream logs only how many it has dropped
		}
	})
}

func TestAPanicOfTheKeyFunctionReachesAMappingsCaller(t *testing.T) {
	eachMapping(t, subjects(queue(variant.Keyed, variant.Priority)), fixed(1, 4), func(r *rig, mapping func(context.Context, []Task, int) outcomes) {
		tasks := instants(3)
		tasks[1].OnBy = func() { panic("planned") }
		defer func() { check(r.t, recover() == "planned", "the panic was lost") }()
		r.indexesOf(mapping(background, tasks, 0))
	})
}

func TestMapUnorderedIsNotStalledByASlowTask(t *testing.T) {
	each(t, all, fixed(4, 4), func(r *rig) {
		l := r.beginLoop(r.MapUnordered(background, slices.Values(r.tasks(0, 1, 2, 3)), 2), 0)
		r.running(0, 1)
		r.fail(1)
		l.yielded(1, errPlanned)
		r.running(0, 2)
		r.finish(2, 3, 0)
		for _, id := range []int{2, 3, 0} {
			l.yielded(id, nil)
		}
		l.ends()
		r.reported()
	})
}

func TestStreamKeepsItsWindowAndYieldsInOrderWhileItsInputIsOpen(t *testing.T) {
	each(t, all, fixed(4, 4), func(r *rig) {
		input := channelOf(r.tasks(0, 1, 2))
		l := r.beginLoop(r.Stream(background, input, 2), 0)
		r.fail(1)
		l.quiet()
		equal(r.t, "tasks left in the channel", len(input), 1)
		r.finish(0, 2)
		l.yielded(0, nil)
		l.yielded(1, errPlanned)
		l.yielded(2, nil)
		l.blocks()
		close(input)
		l.ends()
		r.reported()
	})
}

func TestStreamYieldsWithoutWaitingForSlowInput(t *testing.T) {
	each(t, all, fixed(4, 4), func(r *rig) {
		input, began, yielded := make(chan Task), time.Now(), 0
		go func() {
			defer close(input)
			for _, task := range instants(3) {
				input <- task
				time.Sleep(time.Second)
			}
		}()
		for item, err := range r.Stream(background, input, 0) {
			must(r.t, err)
			equal(r.t, "time of the result", time.Since(began), time.Duration(item.Index)*time.Second)
			yielded++
		}
		equal(r.t, "results", yielded, 3)
	})
}

func TestStreamsNextInputMayDependOnItsLastResult(t *testing.T) {
	each(t, all, fixed(4, 4), func(r *rig) {
		for _, window := range []int{0, 1} {
			input, last := make(chan Task), 0
			go func() { input <- instant(0) }()
			for item, err := range r.Stream(background, input, window) {
				if must(r.t, err); item.Result == 3 {
					close(input)
				} else {
					input <- instant(item.Result + 1)
				}
				last = item.Result
			}
			equal(r.t, "last result", last, 3)
		}
	})
}

func TestStreamNoticesTheEndWhileItWaitsForInput(t *testing.T) {
	for want, cut := range map[error]func(*rig, context.CancelFunc){
		context.Canceled:  func(_ *rig, cancel context.CancelFunc) { cancel() },
		pools.ErrShutdown: func(r *rig, _ context.CancelFunc) { r.beginShutdown() },
	} {
		each(t, all, fixed(1, 1), func(r *rig) {
			ctx, cancel := context.WithCancel(background)
			defer cancel()
			l := r.beginLoop(r.Stream(ctx, make(chan Task), 0), 0)
			l.blocks()
			cut(r, cancel)
			l.yielded(0, want)
			l.ends()
		})
	}
}

func TestAStreamTakesNothingFromASenderAfterAShutdown(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		input := make(chan Task)
		l := r.beginLoop(r.Stream(background, input, 1), 0)
		input <- r.task(0)
		sender := r.begin(func() error { input <- r.task(1); return nil })
		r.beginShutdown()
		r.finish(0)
		l.yielded(0, nil)
		wantError(r.t, <-l.errs, pools.ErrShutdown)
		l.ends()
		sender.blocks()
		equal(r.t, "the task still on offer", (<-input).ID, 1)
	})
}

func TestAShutdownAfterTheEndOfAStreamsInputCutsNothingOff(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		input := channelOf(r.tasks(0))
		close(input)
		l := r.beginLoop(r.Stream(background, input, 1), 0)
		r.beginShutdown()
		r.finish(0)
		l.yielded(0, nil)
		l.ends()
	})
}
