package spec

import (
	"testing"
	"time"
)

const keyed = "queue: keyed\n"

// flowSpecs are the lines of valid pools and their flow keys, less weight.by and coalesce.by.
var flowSpecs = []struct {
	lines string
	want  Flow
}{
	{"pause: true", Flow{Pause: true}},
	{"retry: {}", Flow{Retry: Retry{5, 100 * time.Millisecond, time.Minute, 0.2, 0}}},
	{"retry: 1\nhooks: {retry: r}", Flow{Retry: Retry{1, 100 * time.Millisecond, time.Minute, 0.2, 0}}},
	{"retry: unbounded", Flow{Retry: Retry{Unbounded, 100 * time.Millisecond, time.Minute, 0.2, 0}}},
	{"retry: {backoff: 1h, jitter: 1}", Flow{Retry: Retry{5, time.Hour, time.Hour, 1, 0}}},
	{"retry: {backoff: 0, max_backoff: 0s, jitter: 0}", Flow{Retry: Retry{Attempts: 5}}},
	{"retry: {attempts: '3', backoff: 5ms, max_backoff: 5m, jitter: .5}", Flow{Retry: Retry{3, 5 * time.Millisecond, 5 * time.Minute, 0.5, 0}}},

	{"rate: 5/s", Flow{Rate: Rate{5, 1, time.Second}}},
	{"rate: 100 / m", Flow{Rate: Rate{100, 1, time.Minute}}},
	{"rate: 2147483647/h", Flow{Rate: Rate{1<<31 - 1, 1, time.Hour}}},
	{"rate: {limit: 10/100ms, burst: 20}", Flow{Rate: Rate{10, 20, 100 * time.Millisecond}}},
	{"rate: {limit: 1/1h30m}", Flow{Rate: Rate{1, 1, 90 * time.Minute}}},

	{keyed + "per_key: {}", Flow{PerKey: PerKey{Concurrency: 1, Capacity: Unbounded}}},
	{keyed + "per_key: {concurrency: unbounded, capacity: 8, rate: {limit: 5/s, burst: 2}}", Flow{PerKey: PerKey{Unbounded, 8, Rate{5, 2, time.Second}, Breaker{}}}},
	{keyed + "coalesce: first", Flow{Coalesce: Coalesce{Keep: First}}},
	{keyed + "coalesce: latest\nper_key: {rate: 1/s}", Flow{Coalesce: Coalesce{Keep: Latest}, PerKey: PerKey{1, Unbounded, Rate{1, 1, time.Second}, Breaker{}}}},
	{keyed + "kind: scheduled", Flow{}},
	{"kind: scheduled\nqueue: {kind: keyed, by: k}\ncoalesce: first\npause: true", Flow{Coalesce: Coalesce{Keep: First}, Pause: true}},

	{"batch: 500", Flow{Batch: Batch{Size: 500, Weight: Unbounded}}},
	{keyed + "batch: {size: 2, wait: 50ms, weight: 1MiB}\nweight: {by: w}", Flow{Batch: Batch{2, 50 * time.Millisecond, 1 << 20}, Weight: Weight{Limit: Unbounded}}},
	{"weight: {by: w, limit: unbounded}", Flow{Weight: Weight{Limit: Unbounded}}},
	{"weight: {by: w, limit: 5000000000}", Flow{Weight: Weight{Limit: 5e9}}},
	{"weight: {by: w, limit: 9223372036854775806}", Flow{Weight: Weight{Limit: Unbounded - 1}}},
	{"weight: {by: w, limit: 2kB}", Flow{Weight: Weight{Limit: 2000}}},
	{"weight: {by: w, limit: 64MB}", Flow{Weight: Weight{Limit: 64e6}}},
	{"weight: {by: w, limit: 4.1GB}", Flow{Weight: Weight{Limit: 41e8}}},
	{"weight: {by: w, limit: 0.5KiB}", Flow{Weight: Weight{Limit: 512}}},
	{"weight: {by: w, limit: 64 MiB}", Flow{Weight: Weight{Limit: 64 << 20}}},
	{"weight: {by: w, limit: 1.5GiB}", Flow{Weight: Weight{Limit: 3 << 29}}},
	{"weight: {by: w, limit: 64GiB}", Flow{Weight: Weight{Limit: 64 << 30}}},

	{"retry: {within: 10m}", Flow{Retry: Retry{5, 100 * time.Millisecond, time.Minute, 0.2, 10 * time.Minute}}},
	{"queue: {max_wait: 100ms}\nhooks: {drop: d}", Flow{MaxWait: 100 * time.Millisecond}},
	{"queue: {kind: priority, max_wait: 1s}", Flow{MaxWait: time.Second}},
	{"queue: {max_wait: 3ms}\nbatch: {size: 2, wait: 2ms}", Flow{MaxWait: 3 * time.Millisecond, Batch: Batch{2, 2 * time.Millisecond, Unbounded}}},

	{"workers: {max: 256, adaptive: true}", Flow{Adaptive: Adaptive{Min: 1}}},
	{"workers: {max: 8, adaptive: {}}\nkind: scheduled", Flow{Adaptive: Adaptive{Min: 1}}},
	{keyed + "workers: {max: 8, adaptive: {min: 8, latency: 150ms}}", Flow{Adaptive: Adaptive{8, 150 * time.Millisecond}}},

	{"breaker: true", Flow{Breaker: Breaker{10, 10 * time.Second}}},
	{"breaker: {failures: 3}\nkind: scheduled", Flow{Breaker: Breaker{3, 10 * time.Second}}},
	{keyed + "per_key: {breaker: {cooldown: 1m}}", Flow{PerKey: PerKey{1, Unbounded, Rate{}, Breaker{10, time.Minute}}}},
	{keyed + "per_key: {breaker: false}", Flow{PerKey: PerKey{Concurrency: 1, Capacity: Unbounded}}},

	{"weight: {by: w, rate: 90000/m}", Flow{Weight: Weight{Limit: Unbounded, Rate: WeightRate{90000, 90000, time.Minute}}}},
	{"weight: {by: w, limit: 8, rate: 1.5 MiB / 100ms}", Flow{Weight: Weight{Limit: 8, Rate: WeightRate{3 << 19, 3 << 19, 100 * time.Millisecond}}}},
	{"weight: {by: w, rate: {limit: 5000000000/h, burst: 64GiB}}", Flow{Weight: Weight{Limit: Unbounded, Rate: WeightRate{5e9, 64 << 30, time.Hour}}}},

	{"coalesce: {}", Flow{Coalesce: Coalesce{Keep: First}}},
	{"coalesce: latest\nkind: scheduled", Flow{Coalesce: Coalesce{Keep: Latest}}},
	{"coalesce: {keep: latest, running: false}\nkind: scheduled", Flow{Coalesce: Coalesce{Keep: Latest}}},
	{"coalesce: {running: true}\nbatch: 2", Flow{Coalesce: Coalesce{Keep: First, Running: true}, Batch: Batch{Size: 2, Weight: Unbounded}}},
	{"coalesce: first\nweight: {by: w}", Flow{Coalesce: Coalesce{Keep: First}, Weight: Weight{Limit: Unbounded}}},
	{keyed + "coalesce: {by: id}\nper_key: {concurrency: 2, capacity: 8}", Flow{Coalesce: Coalesce{Keep: First}, PerKey: PerKey{Concurrency: 2, Capacity: 8}}},

	// The policy applies, although the queue never fills.
	{"preset: fixed\npolicy: abort\nweight: {by: w, limit: 8}", Flow{Weight: Weight{Limit: 8}}},
	{"kind: scheduled\npolicy: abort\n" + keyed + "per_key: {capacity: 8}", Flow{PerKey: PerKey{Concurrency: 1, Capacity: 8}}},
}

func TestFlowKeys(t *testing.T) {
	schema := loadSchema(t)
	for _, tt := range flowSpecs {
		t.Run(tt.lines, func(t *testing.T) {
			p := mustParse(t, onePool(tt.lines)).Pools[0]
			checkInvariants(t, p)
			got := p.Flow
			got.Weight.By = Text{}
			got.Coalesce.By = Text{}
			if got != tt.want || !p.IsFlow() {
				t.Errorf("got %+v (IsFlow %t), want %+v", got, p.IsFlow(), tt.want)
			}
			if err := schema.validate(t, onePool(tt.lines)); err != nil {
				t.Errorf("the schema refuses it: %v", err)
			}
		})
	}
}

func TestFlowFunctions(t *testing.T) {
	p := mustParse(t, onePool("retry: 2\nhooks: {retry: S.retried}\nweight: {by: Job.Size}")).Pools[0]
	if want := (Text{"S.retried", Pos{"poolgen.yaml", 5, 20}}); p.Hooks.Retry != want {
		t.Errorf("hooks.retry is %v, want %v", p.Hooks.Retry, want)
	}
	if want := (Text{"Job.Size", Pos{"poolgen.yaml", 6, 18}}); p.Flow.Weight.By != want {
		t.Errorf("weight.by is %v, want %v", p.Flow.Weight.By, want)
	}
}

func TestAKeyThatIsFalseIsNoFlowKey(t *testing.T) {
	same := func(lines, plain string) {
		t.Helper()
		with, without := mustParse(t, onePool(lines)), mustParse(t, onePool(plain))
		if meaning(with) != meaning(without) {
			t.Errorf("got  %s\nwant %s", meaning(with), meaning(without))
		}
	}
	for _, lines := range []string{"workers: {max: 8}", "preset: cached", "policy: caller-runs", "kind: forkjoin\nhandler: h"} {
		same(lines+"\npause: false", lines)
		same(lines+"\nbreaker: false", lines)
	}
	same("workers: {core: 2, max: 8, adaptive: false}", "workers: {core: 2, max: 8}")
}

func TestAnAdaptivePoolHasCoreZero(t *testing.T) {
	for _, lines := range []string{"", "preset: single", "preset: cached\nqueue: array", "queue: keyed", "kind: scheduled", "retry: 3"} {
		w := mustParse(t, onePool("workers: {max: 8, adaptive: {min: 2}}\n"+lines)).Pools[0].Workers
		if w.Core != 0 || w.Max != 8 {
			t.Errorf("with %q, core is %d and max is %d, want 0 and 8", lines, w.Core, w.Max)
		}
	}
}

func TestWhatTasksMergeBy(t *testing.T) {
	for lines, want := range map[string]struct{ byKeyAlone, hasMergeKey bool }{
		keyed:                        {false, false},
		keyed + "coalesce: first":    {true, false},
		keyed + "coalesce: {by: id}": {false, true},
		"coalesce: first":            {false, true},
	} {
		p := mustParse(t, onePool(lines)).Pools[0]
		if p.MergesByKeyAlone() != want.byKeyAlone || p.HasMergeKey() != want.hasMergeKey {
			t.Errorf("with %q, got %t and %t, want %+v", lines, p.MergesByKeyAlone(), p.HasMergeKey(), want)
		}
	}
}
