package templates

import (
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/flowpool"
	"github.com/poolgen/poolgen/runtime/pools"
	"github.com/poolgen/poolgen/spec"
)

const seeds = 440

// keyChoices has a row for each key of a pool. A variant takes one line of each.
var keyChoices = [][]string{
	{
		"queue: {kind: array, capacity: 3}", "queue: {kind: linked, capacity: 3}", "queue: {kind: synchronous}",
		"queue: {kind: priority, capacity: 3, by: key}", "queue: {kind: keyed, capacity: 3, by: key}",
		"kind: scheduled\nqueue: {capacity: 3}", "kind: forkjoin\nqueue: {capacity: 3}",
		"queue: {kind: array, capacity: 3}\nbatch: {size: 3, wait: 1ms}", "queue: {kind: priority, capacity: 3, by: key}\nrate: 5000/s",
		"kind: scheduled\nqueue: {kind: keyed, capacity: 3, by: key}",
		"queue: {kind: keyed, capacity: 3, by: key, max_wait: 1h}",
	},
	{"", "result: int"},
	{"", "timeout: 1h"},
	{"", "timings: true"},
	{"", "", "inspect: true"},
	{"", "", "panic: crash"},
	{"", "policy: abort", "policy: caller-runs", "policy: discard", "policy: discard-oldest", "policy: custom"},
	{
		"workers:\n  core: 2\n  max: 2", "workers:\n  core: 0\n  max: 2\n  grow: eager", "workers:\n  core: 1\n  max: 2\n  grow: when-full",
		"workers:\n  max: 2\n  adaptive: {min: 2}",
	},
	{"", "  core_timeout: true"},
	{"", "", "  lock_os_thread: true"},
	{"", "  start: start"},
	{"", "  stop: stop"},
	{"hooks:\n  terminated: terminated", "hooks:\n  before: before", "hooks:\n  before: before\n  after: after"},
	{"", "  error: failed"},
	{"", "  drop: dropped"},
}

var scheduleChoices = [][]string{
	{"schedule:\n  missed: skip", "schedule:\n  missed: catch-up"},
	{"", "  on_failure: stop"},
	{"", "  delayed_after_shutdown: run"},
	{"", "  periodic_after_shutdown: run"},
}

// flowChoices are for the kinds that flowKind matches. The first goes on from the hooks.
var flowChoices = [][]string{
	{"", "retry: {attempts: 2, backoff: 1ms}", "  retry: retried\nretry: {attempts: 2, backoff: 1ms, within: 1h}"},
	{"", "pause: true"},
	{"", "", "weight: {by: weigh, limit: 9}", "weight: {by: weigh, rate: 5000/s}"},
	{"", "", "", "coalesce: latest", "coalesce: {by: id, running: true}"},
	{"", "", "breaker: {failures: 50, cooldown: 1ms}"},
	{"", "per_key: {rate: 5000/s}", "per_key: {breaker: {failures: 50, cooldown: 1ms}}"},
}

var flowKind = regexp.MustCompile(`batch|rate|max_wait|(?s:scheduled.*keyed)`)

// variant is a random spec, with what the user's functions would add to it.
type variant struct {
	text string
	Options
}

// variants are drawn once, since most draws are refused and parsing them takes longer than the tests.
var variants = sync.OnceValue(func() (all []variant) {
	for seed := range uint64(seeds) {
		all = append(all, drawVariant(seed))
	}
	return all
})

func drawVariant(seed uint64) variant {
	random := rand.New(rand.NewPCG(seed, 0))
	kind := keyChoices[0][int(seed)%len(keyChoices[0])]
	for {
		text := "task: T\nhandler: handle\n" + kind + draw(random, keyChoices[1:])
		if strings.Contains(text, "custom") {
			text += "\n  reject: reject"
		}
		if flowKind.MatchString(kind) {
			text += draw(random, flowChoices)
		} else if strings.Contains(text, "adaptive") {
			continue // it would make a flow pool of another kind's draw
		}
		if strings.Contains(text, "scheduled") {
			text += draw(random, scheduleChoices)
		}
		file, diags := spec.Parse("poolgen.yaml", []byte("pools:\n  X:"+strings.ReplaceAll("\n"+text, "\n", "\n    ")))
		if !diags.HasErrors() {
			return variant{text, Options{Spec: file.Pools[0], Funcs: drawFuncs(random, file.Pools[0])}}
		}
	}
}

func draw(random *rand.Rand, rows [][]string) (text string) {
	for _, row := range rows {
		text += "\n" + row[random.IntN(len(row))]
	}
	return text
}

func drawFuncs(random *rand.Rand, pool *spec.Pool) Funcs {
	toss := func() bool { return random.IntN(2) == 0 }
	return Funcs{
		Receiver: toss(), HandlerPassed: toss(), HandlerFails: true,
		TaskContext: toss() || pool.Timeout.Value > 0 || pool.Kind == spec.ForkJoin,
		StartFails:  toss() && pool.Workers.Start.IsSet(),
		KeyCompares: pool.Queue.Kind == spec.Priority && toss(),
	}
}

// become makes the package the pool of v.
func (v variant) become() {
	pool := v.Spec
	opt = v.Options
	xPoolSpec = poolimpl.Spec{
		Name: "X", Core: int(pool.Workers.Core), Max: int(pool.Workers.Max), KeepAlive: time.Second, Capacity: int(pool.Queue.Capacity),
		CoreTimeout: pool.Workers.CoreTimeout, Array: opt.Array(), OneSize: !opt.Executor() && !pool.Adapts(), FixedSize: opt.ForkJoin(), Crash: pool.Crash,
		StopOnFailure: pool.Schedule.StopOnFailure, DelayedAfterShutdown: opt.DelayedDrains(), PeriodicAfterShutdown: opt.PeriodicDrains(),
	}
	if opt.Flow() {
		xPoolSpec.Flow = flowSpecOf(pool)
	}
	wire()
}

// flowSpecOf returns what the generator would write for a pool's flow keys.
func flowSpecOf(pool *spec.Pool) *flowpool.Spec {
	flow := pool.Flow
	kept := map[spec.Keep]flowpool.Coalesce{spec.First: flowpool.KeepFirst, spec.Latest: flowpool.KeepLatest}
	weightRate := flow.Weight.Rate
	s := &flowpool.Spec{
		Attempts: int(flow.Retry.Attempts), Backoff: flow.Retry.Backoff, MaxBackoff: flow.Retry.MaxBackoff, RetryWithin: flow.Retry.Within,
		Rate: flowpool.Rate(flow.Rate), KeyRate: flowpool.Rate(flow.PerKey.Rate),
		Breaker: flowpool.Breaker(flow.Breaker), KeyBreaker: flowpool.Breaker(flow.PerKey.Breaker),
		Coalesce: kept[flow.Coalesce.Keep], CoalesceRunning: flow.Coalesce.Running,
		BatchSize: int(flow.Batch.Size), BatchWait: flow.Batch.Wait, WeightLimit: int64(flow.Weight.Limit),
		WeightRate: flowpool.WeightRate{N: int64(weightRate.N), Burst: int64(weightRate.Burst), Per: weightRate.Per},
		MaxWait:    flow.MaxWait, AdaptiveMin: flow.Adaptive.Min, Scheduled: opt.Scheduled(),
	}
	if opt.PerKey() && !pool.MergesByKeyAlone() {
		s.KeyConcurrency, s.KeyCapacity = int(flow.PerKey.Concurrency), pools.Unbounded
	}
	if pool.Adapts() {
		s.Timeout = pool.Timeout.Value
	}
	return s
}

func TestVariantsTurnOnEveryOption(t *testing.T) {
	seen := map[string]bool{}
	for _, v := range variants() {
		for method, option := range reflect.ValueOf(v.Options).Methods() {
			seen[method.Name] = seen[method.Name] || option.Call(nil)[0].Bool()
		}
	}
	for option, on := range seen {
		if !on {
			t.Errorf("no variant has the option %s: add its key to keyChoices", option)
		}
	}
}
