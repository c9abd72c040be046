package templates

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// chooseVariant sets the options to a combination that a spec can ask for.
func chooseVariant(random *rand.Rand) {
	for _, option := range []*bool{
		&optResult, &optReceiver, &optPassed, &optTimeout, &optEager, &optStart, &optStartFails, &optStop, &optStopFails,
		&optBefore, &optAfter, &optErrorHook, &optDrop, &optTerminated,
		&optTimings, &optCoreTimeout, &optCatchUp, &optStopOnFailure, &optDelayedDrains, &optPeriodicDrains,
	} {
		*option = random.IntN(2) == 0
	}
	optStartFails = optStart && optStartFails
	optContext = optTimeout || random.IntN(2) == 0
	optRoot = optContext

	kind := random.IntN(7)
	if optScheduled, optForkJoin = kind == 5, kind == 6; optForkJoin {
		optFails, optContext, optRoot = true, true, true
		optStart, optStartFails, optStop = false, false, false
	}
	optQueue, optArray, optKeyed, priority = kind != 0, kind == 1, kind == 2, kind == 3
	optFifo = optQueue && !optKeyed && !priority && !optScheduled && !optForkJoin

	policies := []*bool{&optBlock, &optAbort, &optDiscard, &optCustom}
	optCallerRuns, optDiscardOldest = false, false
	if !optKeyed {
		policies = append(policies, &optCallerRuns)
	}
	if optFifo {
		policies = append(policies, &optDiscardOldest)
	}
	if optScheduled || optForkJoin {
		policies, optDiscard, optCustom = policies[:2], false, false
	}
	chosen := random.IntN(len(policies))
	for i, policy := range policies {
		*policy = i == chosen
	}
	if xPoolWorkerMask = 1<<31 - 1; optForkJoin {
		xPoolWorkerMask = xPoolMostWorkers
	}
	xPoolPolicy = poolimpl.Policy(min(chosen, int(poolimpl.Divert)))

	xPoolSpec = poolimpl.Spec{Name: "X", Core: 2, Max: 2, KeepAlive: time.Second, Array: optArray, OneSize: optKeyed, CoreTimeout: optCoreTimeout}
	if optQueue {
		xPoolSpec.Capacity = 3
	}
	if !optKeyed && !optScheduled && !optForkJoin {
		xPoolSpec.Core = random.IntN(3)
	}
}

// The behaviour of generated pools is tested elsewhere. This keeps the templates
// runnable as they stand, which is the quick way to debug an engine.
func TestEveryVariantAccountsForItsTasks(t *testing.T) {
	for seed := range uint64(200) {
		synctest.Test(t, func(t *testing.T) {
			chooseVariant(rand.New(rand.NewPCG(seed, 0)))
			var mu sync.Mutex
			events := map[string]uint64{}
			p, err := NewXPool(
				func(event string) { mu.Lock(); defer mu.Unlock(); events[event]++ },
				func(ctx context.Context, _ xPoolState, task xPoolTask) (xPoolResult, error) { return task.run(ctx) },
				pools.WithLogger(slog.New(slog.DiscardHandler)))
			if err != nil {
				t.Fatal(err)
			}

			const tasks = 40
			var runs atomic.Uint64
			var submitters sync.WaitGroup
			for i := range tasks {
				task := xPoolTask{key: xPoolKey(i % 3), run: func(context.Context) (xPoolResult, error) {
					runs.Add(1)
					time.Sleep(time.Millisecond)
					switch i % 8 {
					case 0:
						panic("planned")
					case 1:
						runtime.Goexit()
					case 2:
						return 0, errors.New("planned")
					}
					return 1, nil
				}}
				submitters.Go(func() {
					if f, err := p.Submit(t.Context(), task); err == nil {
						if optQueue && !optForkJoin && i%5 == 0 {
							f.Cancel()
						}
						<-f.Done()
					}
				})
			}
			submitters.Wait()
			if err := p.Close(); err != nil {
				t.Fatal(err)
			}

			s := p.Stats()
			if s.Accepted+s.Rejected+s.CallerRuns != tasks || s.Completed+s.CallerRuns != runs.Load() || s.LargestWorkers > 2 {
				t.Errorf("seed %d: %d of %d tasks ran, and the pool counts %+v", seed, runs.Load(), tasks, s)
			}
			if optAfter && events["after"] != runs.Load() || optTerminated && events["terminated"] != 1 {
				t.Errorf("seed %d: %d tasks ran, with the hooks %v", seed, runs.Load(), events)
			}
		})
	}
}
