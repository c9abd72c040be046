//go:build withpools

package poolprom_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/poolgen/poolgen/contrib/poolprom"
	"github.com/poolgen/poolgen/contrib/poolprom/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

// series is the value of each line of a scrape.
type series map[string]float64

// serve returns a function that scrapes pool over HTTP.
func serve(t *testing.T, pool poolprom.Pool) func() series {
	registry := prometheus.NewPedanticRegistry()
	_, err := poolprom.Register(registry, pool)
	check(t, err)
	server := httptest.NewServer(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	t.Cleanup(server.Close)

	return func() series {
		response, err := server.Client().Get(server.URL)
		check(t, err)
		body, err := io.ReadAll(response.Body)
		check(t, errors.Join(err, response.Body.Close()))
		if response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", response.Status, body)
		}
		got := make(series)
		for line := range strings.Lines(string(body)) {
			if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); name != "#" {
				got[name], err = strconv.ParseFloat(value, 64)
				check(t, err)
			}
		}
		return got
	}
}

var metricOfField = map[string]string{
	"Core": "workers_core", "Max": "workers_max", "QueueCapacity": "queue_capacity",
	"Workers": "workers", "LargestWorkers": "workers_largest",
	"Active": "tasks_active", "Queued": "tasks_queued", "Blocked": "submitters_blocked",
	"Accepted": "tasks_accepted_total", "Completed": "tasks_completed_total", "Failed": "tasks_failed_total",
	"Dropped": "tasks_dropped_total", "Rejected": "tasks_rejected_total",
	"CallerRuns": "caller_runs_total", "Steals": "steals_total", "Delayed": "tasks_delayed", "Missed": "slots_missed_total",
	"BackingOff": "tasks_backing_off", "Weight": "tasks_weight",
	"Retried": "tasks_retried_total", "Coalesced": "tasks_coalesced_total", "Batches": "batches_total",
	"Limit": "workers_limit", "Broken": "breakers_open", "Expired": "tasks_expired_total",
}

// expected goes by reflection, so that a field which Stats gains cannot be overlooked.
func expected(stats pools.Stats) series {
	want := make(series)
	for field, value := range reflect.ValueOf(stats).Fields() {
		if field.Name != "State" && field.Name != "Timings" && field.Name != "Paused" {
			want["poolgen_"+metricOfField[field.Name]+`{pool="P"}`] = value.Convert(reflect.TypeFor[float64]()).Float()
		}
	}
	want[`poolgen_paused{pool="P"}`] = map[bool]float64{true: 1}[stats.Paused]
	for _, state := range []string{"running", "shutdown", "stop", "tidying", "terminated"} {
		want[`poolgen_state{pool="P",state="`+state+`"}`] = 0
	}
	want[`poolgen_state{pool="P",state="`+strings.ToLower(stats.State.String())+`"}`] = 1
	if stats.Timings == nil {
		return want
	}
	for name, h := range map[string]pools.Histogram{"wait": stats.Timings.Wait, "run": stats.Timings.Run} {
		name = "poolgen_task_" + name + "_seconds"
		want[name+`_count{pool="P"}`], want[name+`_sum{pool="P"}`] = float64(h.Count), h.Sum
		want[name+`_bucket{pool="P",le="+Inf"}`] = float64(h.Count)
		var atMost uint64
		for _, b := range h.Buckets {
			atMost += b.Count
			bound := strconv.FormatFloat(float64(b.Max/time.Microsecond)/1e6, 'g', -1, 64)
			want[name+`_bucket{pool="P",le="`+bound+`"}`] = float64(atMost)
		}
	}
	return want
}

func TestReportsEveryField(t *testing.T) {
	stats := pools.Stats{
		State: pools.Stop, Core: 1, Max: 2, QueueCapacity: 3, Workers: 4, LargestWorkers: 5, Active: 6, Queued: 7,
		Blocked: 8, Accepted: 9, Completed: 10, Failed: 11, Dropped: 12, Rejected: 13, CallerRuns: 14, Steals: 15,
		Paused: true, BackingOff: 16, Weight: 1 << 40, Retried: 18, Coalesced: 19, Batches: 20, Delayed: 21, Missed: 22,
		Limit: 23, Broken: 24, Expired: 25,
	}
	if got, want := serve(t, fixed{"P", stats})(), expected(stats); !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestUnboundedIsInfinite(t *testing.T) {
	got := serve(t, fixed{"P", pools.Stats{Max: pools.Unbounded, Limit: pools.Unbounded, QueueCapacity: pools.Unbounded}})()
	for _, name := range []string{`poolgen_workers_max{pool="P"}`, `poolgen_workers_limit{pool="P"}`, `poolgen_queue_capacity{pool="P"}`} {
		if !math.IsInf(got[name], 1) {
			t.Errorf("%s is %v", name, got[name])
		}
	}
}

// watched passes on each snapshot that is taken of a pool.
type watched struct {
	poolprom.Pool
	snapshots chan pools.Stats
}

func (w watched) Stats() pools.Stats {
	stats := w.Pool.Stats()
	w.snapshots <- stats
	return stats
}

func TestScrapeUnderLoadIsOneSnapshot(t *testing.T) {
	pool, err := testpool.NewTimedPool(func(_ context.Context, n int) error {
		if n%7 == 0 {
			return io.EOF
		}
		return nil
	}, pools.WithName("P"), pools.WithLogger(slog.New(slog.DiscardHandler)))
	check(t, err)
	var load sync.WaitGroup
	defer load.Wait()
	defer pool.ShutdownNow()
	load.Go(func() {
		for n := 0; !errors.Is(pool.Execute(t.Context(), n), pools.ErrShutdown); n++ {
		}
	})

	w := watched{pool, make(chan pools.Stats, 100)}
	scrape := serve(t, w)
	var last pools.Stats
	for changes := 0; changes < 20 || last.Failed == 0 || last.Rejected == 0; {
		got := scrape()
		if n := len(w.snapshots); n != 1 {
			t.Fatalf("a scrape took %d snapshots", n)
		}
		stats := <-w.snapshots
		if want := expected(stats); !maps.Equal(got, want) {
			t.Fatalf("got %v\nwant %v", got, want)
		}
		if stats.Completed != last.Completed {
			changes++
		}
		last = stats
	}
}
