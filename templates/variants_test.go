package templates

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/spec"
)

const seeds = 400

// keyChoices has a row for each key of a pool. A variant takes one line of each.
var keyChoices = [][]string{
	{
		"queue: {kind: array, capacity: 3}", "queue: {kind: linked, capacity: 3}", "queue: {kind: synchronous}",
		"queue: {kind: priority, capacity: 3, by: key}", "queue: {kind: keyed, capacity: 3, by: key}",
		"kind: scheduled\nqueue: {capacity: 3}", "kind: forkjoin\nqueue: {capacity: 3}",
	},
	{"", "result: int"},
	{"", "timeout: 1h"},
	{"", "timings: true"},
	{"", "", "panic: crash"},
	{"", "policy: abort", "policy: caller-runs", "policy: discard", "policy: discard-oldest", "policy: custom"},
	{"workers:\n  core: 2\n  max: 2", "workers:\n  core: 0\n  max: 2\n  grow: eager", "workers:\n  core: 1\n  max: 2\n  grow: when-full"},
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

// chooseVariant makes the package the pool of a random spec, and returns that spec.
func chooseVariant(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	kind := keyChoices[0][int(seed)%len(keyChoices[0])]
	for {
		text := "task: T\nhandler: handle\n" + kind + draw(random, keyChoices[1:])
		if strings.Contains(text, "custom") {
			text += "\n  reject: reject"
		}
		if strings.Contains(text, "scheduled") {
			text += draw(random, scheduleChoices)
		}
		file, diags := spec.Parse("poolgen.yaml", []byte("pools:\n  X:"+strings.ReplaceAll("\n"+text, "\n", "\n    ")))
		if !diags.HasErrors() {
			become(file.Pools[0], random)
			return text
		}
	}
}

func draw(random *rand.Rand, rows [][]string) (text string) {
	for _, row := range rows {
		text += "\n" + row[random.IntN(len(row))]
	}
	return text
}

func become(pool *spec.Pool, random *rand.Rand) {
	toss := func() bool { return random.IntN(2) == 0 }
	opt = Options{Spec: pool, Funcs: Funcs{
		Receiver: toss(), HandlerPassed: toss(), HandlerFails: true,
		TaskContext: toss() || pool.Timeout.Value > 0 || pool.Kind == spec.ForkJoin,
		StartFails:  toss() && pool.Workers.Start.IsSet(),
	}}
	xPoolSpec = poolimpl.Spec{
		Name: "X", Core: int(pool.Workers.Core), Max: int(pool.Workers.Max), KeepAlive: time.Second, Capacity: int(pool.Queue.Capacity),
		CoreTimeout: pool.Workers.CoreTimeout, Array: opt.Array(), OneSize: !opt.Executor(), FixedSize: opt.ForkJoin(), Crash: pool.Crash,
	}
	wire()
}

func TestVariantsTurnOnEveryOption(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(seeds) {
		chooseVariant(seed)
		for method, option := range reflect.ValueOf(opt).Methods() {
			seen[method.Name] = seen[method.Name] || option.Call(nil)[0].Bool()
		}
	}
	for option, on := range seen {
		if !on {
			t.Errorf("no variant has the option %s: add its key to keyChoices", option)
		}
	}
}
