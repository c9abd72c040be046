//go:build withpools

package poolotel_test

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/poolgen/poolgen/contrib/poolotel"
	"github.com/poolgen/poolgen/contrib/poolotel/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

var quiet = pools.WithLogger(slog.New(slog.DiscardHandler))

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixed is a pool whose statistics never change.
type fixed struct {
	name      string
	stats     pools.Stats
	snapshots int
}

func (f *fixed) Name() string       { return f.name }
func (f *fixed) Stats() pools.Stats { f.snapshots++; return f.stats }

type point struct {
	kind  string
	value float64
}

// series has each point under its instrument's name and the values of its attributes.
type series map[string]point

func add[N int64 | float64](s series, name, kind string, points []metricdata.DataPoint[N]) {
	for _, p := range points {
		key := name
		for _, attribute := range p.Attributes.ToSlice() {
			key += " " + strings.TrimPrefix(string(attribute.Key), "poolgen.pool.") + "=" + attribute.Value.AsString()
		}
		s[key] = point{kind, float64(p.Value)}
	}
}

func newMeters(t *testing.T) (*sdkmetric.MeterProvider, func() series) {
	reader := sdkmetric.NewManualReader()
	sumKind := map[bool]string{true: "counter", false: "up-down counter"}
	return sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)), func() series {
		var collected metricdata.ResourceMetrics
		check(t, reader.Collect(t.Context(), &collected))
		got := make(series)
		for _, scope := range collected.ScopeMetrics {
			for _, m := range scope.Metrics {
				switch data := m.Data.(type) {
				case metricdata.Sum[int64]:
					add(got, m.Name, sumKind[data.IsMonotonic], data.DataPoints)
				case metricdata.Sum[float64]:
					add(got, m.Name, sumKind[data.IsMonotonic], data.DataPoints)
				case metricdata.Gauge[int64]:
					add(got, m.Name, "gauge", data.DataPoints)
				default:
					t.Fatalf("%s is a %T", m.Name, data)
				}
			}
		}
		return got
	}
}

func collectOnce(t *testing.T, pool poolotel.Pool) series {
	provider, collect := newMeters(t)
	_, err := poolotel.Register(provider, pool)
	check(t, err)
	return collect()
}

var everyField = pools.Stats{
	State: pools.Stop, Paused: true, Core: 2, Max: 3, QueueCapacity: 4, Workers: 5, LargestWorkers: 6, Active: 7, Queued: 8,
	Blocked: 9, Accepted: 10, Completed: 11, Failed: 12, Dropped: 13, Rejected: 14, CallerRuns: 15, Steals: 16,
	BackingOff: 17, Weight: 18, Retried: 19, Coalesced: 20, Batches: 21, Delayed: 24, Missed: 25,
	Limit: 26, Broken: 27, Expired: 28,
	Timings: &pools.Timings{Wait: pools.Histogram{Sum: 22.5}, Run: pools.Histogram{Sum: 23.5}},
}

func TestReportsEveryFieldFromOneSnapshot(t *testing.T) {
	for field, value := range reflect.ValueOf(everyField).Fields() {
		if value.IsZero() {
			t.Errorf("the test does not cover Stats.%s", field.Name)
		}
	}
	want := series{"poolgen.worker.peak name=P": {"gauge", 6}}
	for name, value := range map[string]float64{
		"pool.paused": 1, "worker.core": 2, "worker.limit": 3, "queue.limit": 4, "worker.count": 5, "task.active": 7,
		"task.queued": 8, "submitter.blocked": 9, "task.backing_off": 17, "task.weight": 18, "task.delayed": 24,
		"worker.current_limit": 26, "breaker.open": 27,
	} {
		want["poolgen."+name+" name=P"] = point{"up-down counter", value}
	}
	for name, value := range map[string]float64{
		"task.accepted": 10, "task.completed": 11, "task.failed": 12, "task.dropped": 13, "task.rejected": 14,
		"task.caller_runs": 15, "worker.steals": 16, "task.retries": 19, "task.coalesced": 20, "worker.batches": 21,
		"task.wait.time": 22.5, "task.run.time": 23.5, "task.missed": 25, "task.expired": 28,
	} {
		want["poolgen."+name+" name=P"] = point{"counter", value}
	}
	for state, value := range map[string]float64{"running": 0, "shutdown": 0, "stop": 1, "tidying": 0, "terminated": 0} {
		want["poolgen.pool.status name=P state="+state] = point{"up-down counter", value}
	}

	pool := &fixed{name: "P", stats: everyField}
	if got := collectOnce(t, pool); !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
	if pool.snapshots != 1 {
		t.Errorf("a collection took %d snapshots", pool.snapshots)
	}
}

func TestManualListsEveryInstrument(t *testing.T) {
	page, err := os.ReadFile("../../docs/metrics.md")
	check(t, err)
	// Only the table's column for OpenTelemetry counts, since the page also has Prometheus's names.
	var column string
	for line := range strings.Lines(string(page)) {
		if cells := strings.Split(line, "|"); len(cells) == 5 {
			column += cells[2]
		}
	}
	for key := range collectOnce(t, &fixed{name: "P", stats: everyField}) {
		name, _, _ := strings.Cut(strings.TrimPrefix(key, "poolgen."), " ")
		if !strings.Contains(column, "`"+name+"`") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}

func TestLeavesOutWhatThePoolLacks(t *testing.T) {
	got := collectOnce(t, &fixed{name: "P", stats: pools.Stats{Max: pools.Unbounded, Limit: pools.Unbounded, QueueCapacity: pools.Unbounded}})
	for name, want := range map[string]bool{
		"worker.count": true, "worker.limit": false, "worker.current_limit": false, "queue.limit": false,
		"task.wait.time": false, "task.run.time": false,
	} {
		if _, reported := got["poolgen."+name+" name=P"]; reported != want {
			t.Errorf("%s is reported: %t", name, reported)
		}
	}
}

func TestUnregisterEndsOnlyItsPool(t *testing.T) {
	provider, collect := newMeters(t)
	gone, kept := &fixed{name: "Gone"}, &fixed{name: "Kept"}
	registration, err := poolotel.Register(provider, gone)
	check(t, err)
	_, err = poolotel.Register(provider, kept)
	check(t, err)
	want := collectOnce(t, kept)
	if got := collect(); len(got) != 2*len(want) {
		t.Errorf("two pools have %d points, and one has %d", len(got), len(want))
	}

	check(t, registration.Unregister())
	if got := collect(); !maps.Equal(got, want) || gone.snapshots != 1 {
		t.Errorf("after %d snapshots, got %v\nwant %v", gone.snapshots, got, want)
	}
}

func TestFollowsAFlowPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, err := testpool.NewFlowPool(quiet)
		check(t, err)
		defer pool.ShutdownNow()
		provider, collect := newMeters(t)
		_, err = poolotel.Register(provider, pool)
		check(t, err)
		expect := func(want map[string]float64) {
			t.Helper()
			got := collect()
			for name, value := range want {
				if p, ok := got["poolgen."+name+" name=Flow"]; !ok || p.value != value {
					t.Errorf("%s is %v, want %v", name, p, value)
				}
			}
		}

		check(t, pool.Execute(t.Context(), testpool.Job{
			Tracer: poolotel.NewTracer(noop.NewTracerProvider(), "Flow"),
			Handle: func(context.Context) error { time.Sleep(time.Second); return io.EOF },
		}))
		time.Sleep(time.Second)
		synctest.Wait()
		pool.Pause()
		expect(map[string]float64{"pool.paused": 1, "task.backing_off": 1, "task.retries": 1, "task.completed": 0})

		pool.Resume()
		check(t, pool.WaitIdle(t.Context()))
		expect(map[string]float64{"pool.paused": 0, "task.backing_off": 0, "task.retries": 2, "task.failed": 1, "task.run.time": 1})
	})
}
