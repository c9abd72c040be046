//go:build withpools

package adaptive

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

var (
	seeds = flag.Int("seeds", defaultSeeds(), "on how many seeds to run each backend")
	rival = flag.Bool("rival", false, "measure failsafe-go too, as -write does")
	docs  = flag.String("write", "", "the `folder` of the page and plot to update")
)

func underRace() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func defaultSeeds() int {
	if underRace() {
		return 1
	}
	return 8
}

// A scenario is one line of the table.
type scenario struct {
	name  string
	model model
	want  figures // the least successes, and the most of the others
}

var anything = math.Inf(1)

func alone(newBackend func(int) backend) model {
	return model{newBackend: newBackend, sigma: 0.5, clients: 1, length: trialLength}
}

func halving() model {
	m := alone(queues)
	m.halves = true
	return m
}

// heavyTailed has the capacity that the largest pool can use.
func heavyTailed() model {
	m := alone(unlimited)
	m.capacity = maxLimit
	m.sigma = 1.5
	return m
}

func shared(newBackend func(int) backend) model {
	m := alone(newBackend)
	m.clients = 8
	m.target = 150 * time.Millisecond
	return m
}

var (
	queueing        = scenario{"queues what is beyond its capacity", alone(queues), figures{0.85, 1.3, 0}}
	halved          = scenario{"queues, with half the capacity for the middle third", halving(), figures{0.85, 1.3, 0}}
	thrashing       = scenario{"thrashes: half its throughput at twice its capacity", alone(thrashes), figures{0.85, 1.3, 0}}
	refusing        = scenario{"refuses what is beyond its capacity, in 10 ms", alone(refuses), figures{0.85, anything, 0.05}}
	limitless       = scenario{"has no limit, and σ 1.5", heavyTailed(), figures{0.85, anything, 0}}
	sharedQueueing  = scenario{"queues, shared by eight clients", shared(queues), figures{0.8, 1.7, 0}}
	sharedThrashing = scenario{"thrashes, shared by eight clients", shared(thrashes), figures{0.8, 1.7, 0}}

	scenarios = []scenario{queueing, halved, thrashing, refusing, limitless, sharedQueueing, sharedThrashing}
)

// selectedScenarios leaves out what takes too long under the race detector.
func selectedScenarios() []scenario {
	switch {
	case !underRace():
		return scenarios
	case os.Getenv("POOLGEN_SLOW") == "1":
		return []scenario{halved, thrashing, refusing, sharedQueueing, sharedThrashing}
	default:
		return []scenario{halved, refusing}
	}
}

// useOneProcessor makes trials quicker. On fake time the goroutines take turns, so more processors
// would only wake each other.
func useOneProcessor(t *testing.T) {
	before := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestTable(t *testing.T) {
	selected := selectedScenarios()
	if *seeds < 1 {
		t.Fatal("-seeds must be positive")
	}
	if *docs != "" && underRace() {
		t.Fatal("-write needs the whole table, which is not measured under the race detector")
	}
	useOneProcessor(t)

	var r report
	for _, s := range selected {
		row := row{name: s.name}
		for seed := range *seeds {
			ours, seconds := runTrial(t, s.model, poolgen, seed)
			met := ours.successes >= s.want.successes && ours.runTime <= s.want.runTime && ours.refused <= s.want.refused
			if !met {
				t.Errorf("%s, seed %d: got %+.3v, want %+v", s.name, seed, ours, s.want)
			}
			if s.model.halves && seed == plottedSeed {
				r.plotted = seconds
			}
			row.poolgen = append(row.poolgen, ours)
			if *rival || *docs != "" {
				theirs, _ := runTrial(t, s.model, failsafe, seed)
				row.failsafe = append(row.failsafe, theirs)
			}
		}
		r.rows = append(r.rows, row)
	}
	fmt.Print(r.table())

	if *docs != "" && !t.Failed() {
		if err := r.publish(*docs); err != nil {
			t.Fatal(err)
		}
	}
}

func TestQuickStart(t *testing.T) {
	adapting := timeSlowTasks(t, newAdaptingPool)
	fixed := timeSlowTasks(t, newFixedPool)
	t.Logf("1,000 tasks of ten seconds take %v, and %v with 256 fixed workers", adapting, fixed)
	if adapting > 3*fixed {
		t.Error("want at most three times as long")
	}
}

// timeSlowTasks returns how long a new pool with a max of 256 takes for 1,000 tasks of ten seconds.
func timeSlowTasks[P pool](t *testing.T, newPool func(handler, ...pools.Option) (P, error)) (took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		p, err := newPool(func(context.Context, int) error {
			time.Sleep(10 * time.Second)
			return nil
		}, pools.WithWorkers(256, 256))
		if err != nil {
			t.Fatal(err)
		}
		for task := range 1000 {
			if err := p.Execute(t.Context(), task); err != nil {
				t.Error(err)
			}
		}
		if err := p.Close(); err != nil {
			t.Error(err)
		}
		took = time.Since(began)
	})
	return took
}

// This checks the backends, and the yardstick of the table, with pools that do not adapt.
func TestBestFixedSize(t *testing.T) {
	useOneProcessor(t)
	const capacity = 40
	for _, c := range []struct {
		name    string
		model   model
		workers int
		want    figures
	}{
		{"queues", alone(queues), capacity / 2, figures{0.5, 1, 0}},
		{"queues", alone(queues), capacity, figures{1, 1, 0}},
		{"queues", alone(queues), 2 * capacity, figures{1, 2, 0}},
		{"halving", halving(), capacity, figures{1, 1, 0}},
		{"thrashes", alone(thrashes), capacity, figures{1, 1, 0}},
		{"thrashes", alone(thrashes), 2 * capacity, figures{0.5, 4, 0}},
		{"refuses", alone(refuses), capacity, figures{1, 1, 0}},
		// Four spare workers are refused as often as forty succeed.
		{"refuses", alone(refuses), capacity + 4, figures{1, 1, 0.5}},
		{"unlimited", alone(unlimited), 2 * capacity, figures{2, 1, 0}},
	} {
		c.model.capacity = capacity
		c.model.length = 15 * time.Second
		got, _ := runTrial(t, c.model, fixedSize(c.workers), 0)
		if !near(got.successes, c.want.successes) || !near(got.runTime, c.want.runTime) || !near(got.refused, c.want.refused) {
			t.Errorf("%s, %d workers: got %+.3v, want %+v", c.name, c.workers, got, c.want)
		}
	}
}

// TestTable seldom runs failsafe-go, so this checks that it still gets a backlog and its measurements.
func TestRivalRaisesItsLimit(t *testing.T) {
	const initialLimit = 20
	m := alone(unlimited)
	m.length = 10 * time.Second
	_, seconds := runTrial(t, m, failsafe, 0)
	first, last := seconds[0].limit, seconds[len(seconds)-1].limit
	if first != initialLimit || last <= first {
		t.Errorf("the limit went from %d to %d, want a rise from %d", first, last, initialLimit)
	}
}

func near(got, want float64) bool { return math.Abs(got-want) <= 0.05*want }
