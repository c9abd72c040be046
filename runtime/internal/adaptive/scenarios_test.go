package adaptive

import (
	"flag"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"testing"
	"time"
)

var (
	seeds     = flag.Int("seeds", defaultSeeds(), "on how many seeds to simulate each scenario")
	firstSeed = flag.Int("first-seed", 0, "the first of those seeds")
)

// abridged reports whether to simulate less. The race detector makes a simulation seven times slower,
// and can find nothing in it, so with that it takes POOLGEN_SLOW=1 to run them all.
func abridged() bool {
	info, ok := debug.ReadBuildInfo()
	race := ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	return race && os.Getenv("POOLGEN_SLOW") != "1"
}

func defaultSeeds() int {
	if abridged() {
		return 1
	}
	return 8
}

const maxLimit = 200

// figures compare adaptive pools with the best fixed size.
type figures struct {
	successes float64 // as a share of those of the best fixed size
	runTime   float64 // the mean, as a multiple of that of the best fixed size
	refused   float64 // as a share of the adaptive pools' own runs
}

type scenario struct {
	name  string
	model model
	want  figures // the least successes, and the most of the others
}

var anything = math.Inf(1)

// plainModel is ten minutes of one pool with a standing backlog.
func plainModel(backend backendKind) model {
	return model{backend: backend, sigma: 0.5, pools: 1, measured: span{0, 10 * time.Minute}}
}

func steadyScenarios() []scenario {
	halving := plainModel(queues)
	halving.halved = span{200 * time.Second, 400 * time.Second}
	varied := plainModel(unlimited)
	varied.sigma = 1.5
	shared := func(backend backendKind) model {
		m := plainModel(backend)
		m.pools = 8
		m.target = 150 * time.Millisecond
		return m
	}
	alone := func(backend backendKind, target time.Duration) model {
		m := plainModel(backend)
		m.target = target
		return m
	}
	return []scenario{
		{"queues", plainModel(queues), figures{0.85, 1.3, 0}},
		{"queues, halved for the middle third", halving, figures{0.85, 1.3, 0}},
		{"thrashes", plainModel(thrashes), figures{0.85, 1.3, 0}},
		{"refuses", plainModel(refuses), figures{0.85, anything, 0.05}},
		{"unlimited, sigma 1.5", varied, figures{0.85, anything, 0}},
		{"queues, target 150ms", alone(queues, 150*time.Millisecond), figures{0.85, 1.3, 0}},
		{"queues, target 300ms", alone(queues, 300*time.Millisecond), figures{0.85, 1.3, 0}},
		{"thrashes, target 300ms", alone(thrashes, 300*time.Millisecond), figures{0.85, 1.3, 0}},
		{"queues, eight pools", shared(queues), figures{0.8, 1.7, 0}},
		{"thrashes, eight pools", shared(thrashes), figures{0.8, 1.7, 0}},
	}
}

// disturbedScenarios each change one thing in the plain model. Where a figure is to hold from some
// moment, they measure the one minute that follows it, so that later minutes cannot hide a slow recovery.
func disturbedScenarios(backend backendKind) (all []scenario) {
	const minute = time.Minute
	add := func(name string, runTime float64, change func(*model)) {
		m := plainModel(backend)
		change(&m)
		all = append(all, scenario{string(backend) + ", " + name, m, figures{0.8, runTime, anything}})
	}
	burst := func(idle span, trickle time.Duration) func(*model) {
		return func(m *model) {
			m.idle = idle
			m.trickle = trickle
			m.measured = span{idle.end, idle.end + minute}
		}
	}
	outage := func(outcome Outcome, took time.Duration) func(*model) {
		return func(m *model) {
			m.outage = span{minute, 2 * minute}
			m.outageOutcome = outcome
			m.outageTime = took
			m.measured = span{4 * minute, 5 * minute}
		}
	}
	add("cache hits", 1.5, func(m *model) { m.cacheHits = 0.8 })
	add("slow failures", 1.5, func(m *model) { m.slowFailures = 0.3 })
	add("quick failures", 1.5, func(m *model) { m.quickFailures = 0.3 })
	add("burst after silence", 1.5, burst(span{minute, 4 * minute}, 0))
	add("burst after a trickle", 1.5, burst(span{minute, 4 * minute}, 100*time.Millisecond))
	add("first burst after a trickle", 1.5, burst(span{0, 3 * minute}, 100*time.Millisecond))
	add("after halving", 1.5, func(m *model) {
		m.halved = span{minute, never}
		m.measured = span{2 * minute, 3 * minute}
	})
	add("after an outage of errors", 1.5, outage(Failed, quickFailureTime))
	add("after an outage of refusals", 1.5, outage(Overloaded, quickFailureTime))
	add("after an outage of timeouts", 1.5, outage(Overloaded, time.Second))
	add("after an outage while doubling", 1.5, func(m *model) {
		outage(Failed, quickFailureTime)(m)
		m.idle = span{0, minute - 1500*time.Millisecond}
	})
	if backend != refuses { // Its refusals would lower the limit before the target did.
		add("after a slow spell that missed the target", 1.5, func(m *model) {
			m.target = 150 * time.Millisecond
			m.longer = span{minute, minute + 15*time.Second}
			m.measured = span{m.longer.end + 2*minute, m.longer.end + 3*minute}
		})
	}
	add("longer tasks", anything, func(m *model) {
		m.longer = span{200 * time.Second, never}
		m.measured = span{200 * time.Second, 10 * minute}
	})
	return all
}

// bestFixed returns the successes of the best fixed size in the measured span, and their mean run
// time in seconds. The best size is the least that has the most successes: the largest capacity that
// the backend has in that span, or maxLimit if it has no limit. With several pools it is their total.
//
// Both are worked out, which is much quicker than trying each size. At that size the backend is
// always full, so it completes its capacity divided by the mean work. Runs wait only if the capacity
// halves within the span. With cache hits or quick failures, a real size falls a little short on one
// figure or the other, so these flatter it. TestBestFixedAgreesWithSimulation tries real sizes.
func bestFixed(m model, fullCapacity int) (successes, runTime float64) {
	if m.backend == unlimited {
		fullCapacity = maxLimit
	}
	size, calls := 0, 0.0
	for t := m.measured.start; t < m.measured.end; t += time.Second {
		capacity := m.capacityAt(t, fullCapacity)
		size = max(size, capacity)
		calls += float64(capacity) / m.meanWorkAt(t).Seconds()
	}
	callTime := float64(size) * (m.measured.end - m.measured.start).Seconds() / calls
	successes = calls * (1 - m.slowFailures) / (1 - m.cacheHits)
	runTime = m.cacheHits*cacheHitTime.Seconds() + (1-m.cacheHits)*callTime
	return successes, runTime
}

func compare(got tally, m model, capacity int) figures {
	successes, runTime := bestFixed(m, capacity)
	return figures{
		successes: float64(got.successes) / successes,
		runTime:   got.meanRunTime() / runTime,
		refused:   float64(got.refusals) / float64(got.runs),
	}
}

func measure(m model, capacity, seed int) figures {
	var limiters []limiter
	for range m.pools {
		limiters = append(limiters, New(Bounds{Min: 1, Max: maxLimit, Latency: m.target}))
	}
	return compare(simulate(m, capacity, seed, limiters), m, capacity)
}

// checkScenarios logs the worst figures of each scenario, which -v shows.
func checkScenarios(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			worst := figures{successes: anything}
			for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
				got := measure(s.model, capacityFor(seed), seed)
				met := got.successes >= s.want.successes && got.runTime <= s.want.runTime && got.refused <= s.want.refused
				if !met {
					t.Errorf("seed %d, capacity %d: got %+.3v, want %+v", seed, capacityFor(seed), got, s.want)
				}
				worst.successes = min(worst.successes, got.successes)
				worst.runTime = max(worst.runTime, got.runTime)
				worst.refused = max(worst.refused, got.refused)
			}
			t.Logf("%s: at worst %.1f%% of the successes, %.2f times the run time, %.1f%% refused",
				s.name, 100*worst.successes, worst.runTime, 100*worst.refused)
		})
	}
}

func TestSteadyBackends(t *testing.T) { checkScenarios(t, steadyScenarios()) }

func TestDisturbedBackends(t *testing.T) {
	checkScenarios(t, disturbedScenarios(thrashes))
	if !abridged() {
		checkScenarios(t, disturbedScenarios(queues))
		checkScenarios(t, disturbedScenarios(refuses))
	}
}

// This tries fixed sizes from a quarter of the capacity up to maxLimit. None may have more successes
// than bestFixed says, and the least that comes within 3% must have the run time that it says.
func TestBestFixedAgreesWithSimulation(t *testing.T) {
	if abridged() {
		t.Skip("needs POOLGEN_SLOW=1, or no race detector")
	}
	const capacity = 40
	for _, backend := range []backendKind{queues, thrashes, refuses, unlimited} {
		for name, change := range map[string]func(*model){
			"plain":          func(*model) {},
			"halved":         func(m *model) { m.halved = span{20 * time.Second, 40 * time.Second} },
			"longer":         func(m *model) { m.longer = span{20 * time.Second, never} },
			"cache hits":     func(m *model) { m.cacheHits = 0.8 },
			"slow failures":  func(m *model) { m.slowFailures = 0.3 },
			"quick failures": func(m *model) { m.quickFailures = 0.3 },
		} {
			// The scenarios halve only a backend that queues within the measured span, and never disturb
			// one that has no limit.
			if name == "halved" && backend != queues || name != "plain" && backend == unlimited {
				continue
			}
			m := plainModel(backend)
			m.measured = span{0, time.Minute}
			change(&m)
			if name == "longer" {
				m.measured = span{30 * time.Second, 5 * time.Minute}
			}
			var best figures
			for _, size := range []int{10, 20, 30, 36, 40, 42, 44, 50, 80, maxLimit} {
				got := compare(simulate(m, capacity, 0, []limiter{fixedLimit(size)}), m, capacity)
				if got.successes > 1.03 {
					t.Errorf("%s, %s: a size of %d has %.3f of the best successes", backend, name, size, got.successes)
				}
				if best.successes == 0 && got.successes >= 0.97 {
					best = got
				}
			}
			if math.Abs(best.runTime-1) > 0.05 {
				t.Errorf("%s, %s: the best size that was tried gave %+.3v", backend, name, best)
			}
		}
	}
}

// One step is a large part of such a limit, so the figures are lower than for a larger backend.
// Coming down takes long too: a backend with room for one that thrashes completes about one run a
// second at the first limit, and the windows on the way take about 45 minutes.
func TestBackendsWithRoomForOneOrTwo(t *testing.T) {
	for _, backend := range []backendKind{queues, thrashes, refuses} {
		for _, capacity := range []int{1, 2} {
			for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
				m := plainModel(backend)
				m.measured = span{time.Hour, 90 * time.Minute}
				got := measure(m, capacity, seed)
				if got.successes < 0.7 || got.runTime > 1.6 || got.refused > 0.05 {
					t.Errorf("%s, capacity %d, seed %d: got %+.3v", backend, capacity, seed, got)
				}
			}
		}
	}
}
