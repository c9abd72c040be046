//go:build withpools

package contract

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// In the pools with coalesce.by, jobs merge if their names are the same up to a dot.

func hasKey(key string) trait { return func(j *Job) { j.Key = key } }

func TestMergingByAValue(t *testing.T) {
	bubble(t, "without keys, in the earlier's place", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool)
		r.pool.Pause()
		r.execute(jobs("a.1 b.1")...)
		late := r.submit(job("a.2"))
		r.wantStats("Accepted=3 Queued=2 Dropped=1 Coalesced=1")
		r.wantHook("drop", "a.2", pools.ErrCoalesced)
		r.pool.Resume()
		r.wantOrder("a.1@0s b.1@0s")
		r.wantOutcome(late, "a.1")
	})
	bubble(t, "with keys, only if both the value and the key are the same", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool)
		r.pool.Pause()
		r.execute(job("ax.1"), job("ay.1"), job("ax.2", hasKey("b")), job("ax.3"))
		r.pool.Resume()
		r.wantOrder("ax.3@0s ax.2@0s ay.1@0s")
	})
	bubble(t, "with the limits of a key, and needing no room", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, workers(9), pools.WithKeyConcurrency(2), pools.WithKeyCapacity(1))
		r.execute(jobs("ax ay az.1", takes(sec))...)
		r.wantFull(job("aw"))
		r.wantRoom(job("az.2"))
		r.wantStarts("ax@0s ay@0s az.2@1s")
	})
	bubble(t, "blocked submitters merge once one of them is admitted", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, capacity(1))
		r.execute(jobs("x y", takes(sec))...)
		first, other, second := r.block(job("a.1")), r.block(job("b")), r.block(job("a.2"))
		r.wantAnswer(first, sec, nil)
		r.wantAnswer(second, sec, nil)
		r.wantAnswer(other, 2*sec, nil)
		r.wantOrder("x@0s y@1s a.2@2s b@2s")
	})
	bubble(t, "a batch has each value once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedBatchPool)
		r.pool.Pause()
		time.AfterFunc(sec, r.pool.Resume)
		results, err := r.pool.InvokeAll(background, jobs("a.1 b.1 a.2 b.2 c d"))
		must(t, err)
		equal(t, "results", fmt.Sprint(results), "[a.1 b.1 a.1 b.1 c d]")
		r.wantOrder("a.1+b.1+c@1s d@1s")
	})
	bubble(t, "without running, an Active task takes no newcomer", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool)
		r.execute(jobs("a.1 a.2 a.3", takes(sec))...)
		r.wantOrder("a.1@0s a.3@1s")
	})
	bubble(t, "ShutdownNow returns a merged task once, and fails each future", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool)
		r.pool.Pause()
		early, late := r.submit(job("a.1")), r.submit(job("a.2"))
		equalSlices(t, "returned", namesOf(r.pool.ShutdownNow()), []string{"a.1"})
		r.wantOutcome(early, "", pools.ErrShutdown)
		r.wantOutcome(late, "", pools.ErrShutdown)
	})
}

// Without coalesce.running, two tasks with the same value may run together. They merge if both fail.
func TestMergingOfTwoTasksThatHaveRun(t *testing.T) {
	together := []pools.Option{workers(2), pools.WithRetry(2, time.Minute, time.Minute)}
	for name, took := range map[string][2]time.Duration{"the earlier fails first": {sec, 2 * sec}, "the later fails first": {2 * sec, sec}} {
		earlier, later := job("a.1", takes(took[0]), fails(1)), job("a.2", takes(took[1]), fails(1))
		bubble(t, "latest keeps the later if "+name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewGuardedKeysPool, together...)
			r.configure(pools.WithKeyConcurrency(2))
			r.execute(earlier, later)
			r.wantStarts("a.1@0s a.2@0s a.2@1m2s")
			r.wantHook("drop", "a.1", pools.ErrCoalesced)
		})
		bubble(t, "first keeps the earlier if "+name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewGuardedBatchPool, together...)
			r.configure(pools.WithBatch(1, 0))
			r.execute(earlier, later)
			r.wantStarts("a.1@0s a.2@0s a.1@1m2s")
		})
	}
	bubble(t, "latest keeps a third that has merged into the earlier meanwhile", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, together...)
		r.configure(pools.WithKeyConcurrency(2))
		r.execute(job("a.1", takes(sec), fails(1)), job("a.2", takes(3*sec), fails(1)))
		r.until(2 * sec)
		r.execute(job("a.3"))
		r.wantStarts("a.1@0s a.2@0s a.3@1m3s")
	})
	bubble(t, "the back-off that ends later holds", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, together...)
		r.configure(pools.WithKeyConcurrency(2))
		r.execute(job("a.1", takes(sec), failsOnceWith(pools.RetryAfter(errFlaky, 10*time.Minute))), job("a.2", takes(2*sec), fails(1)))
		r.wantStarts("a.1@0s a.2@0s a.2@10m1s")
	})
	bubble(t, "retry.within counts from the first run of either", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, workers(2), pools.WithKeyConcurrency(2), pools.WithRetry(9, 20*time.Minute, 20*time.Minute))
		r.execute(job("a.1", takes(15*time.Minute), alwaysFails))
		r.until(14 * time.Minute)
		r.execute(job("a.2", takes(5*time.Minute), alwaysFails))
		r.wantOrder("a.1@0s a.2@14m0s a.2@39m0s")
	})
}

func TestJoiningARun(t *testing.T) {
	bubble(t, "a newcomer gets its outcome, and nothing is remembered afterwards", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, workers(2))
		r.execute(job("a.1", takes(2*sec)))
		r.until(sec)
		joined := r.submit(job("a.2"))
		r.execute(job("a.3"))
		r.wantStats("Accepted=3 Active=1 Queued=0 Coalesced=2")
		r.wantHook("drop", "a.2 a.3", pools.ErrCoalesced)
		r.until(2 * sec)
		r.wantOutcome(joined, "a.1")
		r.wantOutcome(r.submit(job("a.4")), "a.4")
	})
	bubble(t, "by the key, if there is no by", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningKeysPool, workers(2))
		r.execute(jobs("a1 a2 b1", takes(sec))...)
		joined := r.submit(job("a3"))
		r.wantStarts("a1@0s b1@0s")
		r.wantOutcome(joined, "a1")
	})
	bubble(t, "retries included, to which it adds no attempt", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool)
		r.execute(job("a.1", takes(sec), alwaysFails))
		r.until(2500 * ms)
		joined := r.submit(job("a.2"))
		r.wantOrder("a.1@0s a.1@2s a.1@5s")
		r.wantOutcome(joined, "", errFlaky)
	})
	bubble(t, "the run goes on while any submitter wants it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool)
		first := r.submitUnder(within(t, sec), job("a.1", takes(5*sec)))
		synctest.Wait()
		joined := r.submit(job("a.2"))
		r.until(sec)
		r.wantOutcome(first, "", context.DeadlineExceeded)
		r.until(5 * sec)
		r.wantOutcome(joined, "a.1")
	})
	bubble(t, "and is cancelled with the last", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool)
		r.submitUnder(within(t, sec), job("a.1", takes(time.Hour)))
		synctest.Wait()
		joined := r.submitUnder(within(t, 2*sec), job("a.2"))
		r.wantIdleAt(2 * sec)
		r.wantOutcome(joined, "", context.DeadlineExceeded)
	})
	bubble(t, "a run whose submitters have all given up takes no newcomer", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, workers(2))
		first := r.submit(job("a.1", calls(func() { time.Sleep(5 * sec) })))
		r.until(sec)
		first.Cancel()
		second := r.submit(job("a.2", takes(9*sec)))
		r.until(6 * sec)
		third := r.submit(job("a.3"))
		r.wantOrder("a.1@0s a.2@1s")
		r.wantOutcome(second, "a.2")
		r.wantOutcome(third, "a.2")
	})
	for name, submit := range map[string]func(*flowpools.JoiningKeysPool, Job) error{
		"Execute":      func(p *flowpools.JoiningKeysPool, j Job) error { return p.Execute(background, j) },
		"ExecuteBatch": func(p *flowpools.JoiningKeysPool, j Job) error { return errorOf(p.ExecuteBatch(background, []Job{j})) },
	} {
		bubble(t, "not even one from "+name+" before the pool has heard of that", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewJoiningKeysPool)
			r.submitAndEndUnheard(job("a1", takes(sec)))
			must(t, submit(r.pool, job("a2")))
			r.wantOrder("a1@0s a2@1s")
		})
	}
	bubble(t, "nor does one whose outcome is decided", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, workers(2))
		r.on("error", "a.1", func() { time.Sleep(5 * sec) })
		r.execute(job("a.1", failsForGood))
		r.until(sec)
		r.wantOutcome(r.submit(job("a.2")), "a.2")
		r.wantIdleAt(5 * sec)
	})
	bubble(t, "Close counts its failure once, until a future is read", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningKeysPool)
		r.execute(job("a1", takes(sec), failsForGood))
		r.submit(job("a2"))
		joined := r.submit(job("a3"))
		r.wantLost(1, 0, errFlaky)
		r.wantOutcome(joined, "", errFlaky)
		r.wantLost(0, 0)
	})
	bubble(t, "Drain returns the task that it interrupts once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool)
		r.execute(jobs("a.1 a.2", takes(time.Hour))...)
		joined := r.submit(job("a.3"))
		left, _ := r.pool.Drain(within(t, sec))
		equalSlices(t, "returned", namesOf(left), []string{"a.1"})
		r.wantOutcome(joined, "", context.Canceled)
	})
}

func TestMergingFromInside(t *testing.T) {
	bubble(t, "a limited group goes on when a task joins the run that waits for its slot", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool, workers(2), oneAttempt)
		ctx, cancel := context.WithTimeout(background, time.Hour)
		defer cancel()
		group := r.pool.Group(ctx)
		group.SetLimit(2)
		linksBack := job("b", takes(sec), calls(func() {
			group.Go(job("a.again"))
			group.Go(job("d"))
		}))
		group.Go(job("a", calls(func() {
			group.Go(linksBack)
			group.Go(job("c"))
		})))
		must(t, group.Wait())
		equal(t, "the return of Wait", r.now(), sec)
		r.wantStats("Completed=4 Coalesced=1")
	})
	for name, call := range waitingJobCalls[*flowpools.JoiningPool]() {
		for _, hasFuture := range []bool{false, true} {
			bubble(t, "a task that joins its own run gets ErrDeadlock from "+name, func(t *testing.T) {
				r := newFlowRig(t, flowpools.NewJoiningPool, workers(2))
				var got error
				self := job("a.1", does(func(ctx context.Context) error {
					got = call(ctx, r.pool, job("a.2"))
					return ctx.Err()
				}))
				if hasFuture {
					r.submit(self)
				} else {
					r.execute(self)
				}
				r.wantOrder("a.1@0s")
				wantError(t, got, pools.ErrDeadlock)
				r.wantStats("Completed=1 Failed=0")
			})
		}
	}
	bubble(t, "even if it has become the run's only submitter", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningPool)
		r.on("drop", "a.2", func() { time.Sleep(2 * sec) }) // The first submitter leaves meanwhile.
		var got error
		r.submitUnder(within(t, sec), job("a.1", does(func(ctx context.Context) error {
			_, got = r.pool.Call(ctx, job("a.2"))
			return nil
		})))
		r.until(2 * sec)
		r.wantStats("Active=0")
		wantError(t, got, pools.ErrDeadlock)
	})
	bubble(t, "and so it does by its key", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningKeysPool, workers(2), oneAttempt)
		f := r.submit(job("a1", does(func(ctx context.Context) error { return errorOf(r.pool.Call(ctx, job("a2"))) })))
		r.wantOutcome(f, "", pools.ErrDeadlock)
	})
	for _, gap := range []time.Duration{0, 500 * ms} {
		bubble(t, fmt.Sprintf("two that wait for one task, %v apart, do not pass max", gap), func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewJoiningPool, workers(2))
			var mu sync.Mutex
			var working, peak int
			count := func(change int) {
				mu.Lock()
				defer mu.Unlock()
				working += change
				peak = max(peak, working)
			}
			work := func(d time.Duration) {
				count(1)
				time.Sleep(d)
				count(-1)
			}
			shared := job("s", calls(func() { work(2 * sec) }))
			waitsAfter := func(d time.Duration) trait {
				return does(func(ctx context.Context) error {
					work(d)
					_, err := r.pool.Call(ctx, shared)
					work(5 * sec)
					return err
				})
			}
			r.execute(job("a", waitsAfter(sec)), job("b", waitsAfter(sec+gap)))
			r.execute(jobs("c d e", calls(func() { work(9 * sec) }))...)
			r.until(day)
			r.wantStats("Completed=6 Failed=0 Coalesced=1")
			equal(t, "the most tasks at work", peak, 2)
		})
	}
}

func TestADataloaderSendsEachIDOnce(t *testing.T) {
	// The loads come within the wait of one batch, or else go on arriving while that runs.
	for _, spread := range []time.Duration{0, 5 * ms} {
		bubble(t, fmt.Sprint("loads that are spread over ", spread), func(t *testing.T) {
			const loads, ids = 1000, 50
			var mu sync.Mutex
			var sent []int64
			p, err := flowpools.NewLoaderPool(&flowpools.Script{Load: func(batch []int64) (names []string, _ error) {
				mu.Lock()
				sent = append(sent, batch...)
				mu.Unlock()
				time.Sleep(10 * ms)
				for _, id := range batch {
					names = append(names, fmt.Sprint("user ", id))
				}
				return names, nil
			}})
			must(t, err)
			var callers sync.WaitGroup
			for i := range loads {
				callers.Go(func() {
					time.Sleep(spread * time.Duration(i) / loads)
					name, err := p.Call(background, int64(i%ids))
					if err != nil || name != fmt.Sprint("user ", i%ids) {
						t.Errorf("load %d got %q and %v", i, name, err)
					}
				})
			}
			callers.Wait()
			must(t, p.Close())
			equal(t, "ids that were sent", len(sent), ids)
			slices.Sort(sent)
			equal(t, "different ones", len(slices.Compact(sent)), ids)
			equal(t, "Coalesced", p.Stats().Coalesced, loads-ids)
		})
	}
}

func TestADataloaderMayLoadFromItself(t *testing.T) {
	// No id needs itself, but each of the batches 1+2 and 3+4 needs an id of the other.
	needs := map[int64]int64{1: 4, 3: 2}
	synctest.Test(t, func(t *testing.T) {
		ctx := within(t, time.Hour)
		var p *flowpools.LoaderPool
		p, err := flowpools.NewLoaderPool(&flowpools.Script{Load: func(batch []int64) ([]string, error) {
			time.Sleep(sec)
			for _, id := range batch {
				if other, ok := needs[id]; ok {
					if _, err := p.Call(ctx, other); err != nil {
						return nil, err
					}
				}
			}
			return make([]string, len(batch)), nil
		}}, workers(2))
		must(t, err)
		for _, batch := range [][]int64{{1, 2}, {3, 4}} {
			_, err := p.ExecuteBatch(background, batch)
			must(t, err)
			time.Sleep(10 * ms)
		}
		must(t, p.Close())
		must(t, ctx.Err())
	})
}

func TestMemoryOfMergeGroupsAndBrokenKeysIsGivenBack(t *testing.T) {
	const tasks = 15_000
	type pool = *flowpools.GuardedKeysPool
	for name, end := range map[string]func(pool){
		"they fail":   func(p pool) { p.Resume() },
		"they expire": func(pool) {},
		"they are refused": func(p pool) {
			for i := range tasks {
				_ = p.TryExecute(background, job(fmt.Sprint("refused", i)))
			}
		},
		"they are handed back": func(p pool) { p.ShutdownNow() },
	} {
		bubble(t, name, func(t *testing.T) {
			p, err := flowpools.NewGuardedKeysPool(&flowpools.Script{
				Run:  func(context.Context, Job) (string, error) { return "", errFlaky },
				Hook: func(context.Context, flowpools.Call) {},
			}, capacity(tasks), waitsTenSeconds, oneAttempt)
			must(t, err)
			defer p.ShutdownNow()
			before := liveBytes()
			p.Pause()
			for i := range 2 * tasks {
				name := strconv.Itoa(i / 2)
				must(t, p.Execute(background, Job{Name: name, Key: name}))
			}
			busy := liveBytes() - before
			end(p)
			time.Sleep(time.Hour)
			quiet := liveBytes() - before
			check(t, busy > 8<<20 && quiet < 2<<20, "the tasks took %d bytes, and %d are still taken", busy, quiet)
		})
	}
}
