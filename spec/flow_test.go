package spec

import (
	"testing"
	"time"
)

const keyed = "queue: keyed\n"

// flowSpecs are the lines of valid pools and their flow keys, less weight.by.
var flowSpecs = []struct {
	lines string
	want  Flow
}{
	{"pause: true", Flow{Pause: true}},
	{"retry: {}", Flow{Retry: Retry{5, 100 * time.Millisecond, time.Minute, 0.2}}},
	{"retry: 1\nhooks: {retry: r}", Flow{Retry: Retry{1, 100 * time.Millisecond, time.Minute, 0.2}}},
	{"retry: unbounded", Flow{Retry: Retry{Unbounded, 100 * time.Millisecond, time.Minute, 0.2}}},
	{"retry: {backoff: 1h, jitter: 1}", Flow{Retry: Retry{5, time.Hour, time.Hour, 1}}},
	{"retry: {backoff: 0, max_backoff: 0s, jitter: 0}", Flow{Retry: Retry{Attempts: 5}}},
	{"retry: {attempts: '3', backoff: 5ms, max_backoff: 5m, jitter: .5}", Flow{Retry: Retry{3, 5 * time.Millisecond, 5 * time.Minute, 0.5}}},

	{"rate: 5/s", Flow{Rate: Rate{5, 1, time.Second}}},
	{"rate: 100 / m", Flow{Rate: Rate{100, 1, time.Minute}}},
	{"rate: 2147483647/h", Flow{Rate: Rate{1<<31 - 1, 1, time.Hour}}},
	{"rate: {limit: 10/100ms, burst: 20}", Flow{Rate: Rate{10, 20, 100 * time.Millisecond}}},
	{"rate: {limit: 1/1h30m}", Flow{Rate: Rate{1, 1, 90 * time.Minute}}},

	{keyed + "per_key: {}", Flow{PerKey: PerKey{Concurrency: 1, Capacity: Unbounded}}},
	{keyed + "per_key: {concurrency: unbounded, capacity: 8, rate: {limit: 5/s, burst: 2}}", Flow{PerKey: PerKey{Unbounded, 8, Rate{5, 2, time.Second}}}},
	{keyed + "coalesce: first", Flow{Coalesce: First}},
	{keyed + "coalesce: latest\nper_key: {rate: 1/s}", Flow{Coalesce: Latest, PerKey: PerKey{1, Unbounded, Rate{1, 1, time.Second}}}},
	{keyed + "kind: scheduled", Flow{}},
	{"kind: scheduled\nqueue: {kind: keyed, by: k}\ncoalesce: first\npause: true", Flow{Coalesce: First, Pause: true}},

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

func TestPauseFalseIsNoFlowKey(t *testing.T) {
	for _, lines := range []string{"workers: {max: 8}", "preset: cached", "policy: caller-runs", "kind: forkjoin\nhandler: h"} {
		with, without := mustParse(t, onePool(lines+"\npause: false")), mustParse(t, onePool(lines))
		if meaning(with) != meaning(without) {
			t.Errorf("got  %s\nwant %s", meaning(with), meaning(without))
		}
	}
}
