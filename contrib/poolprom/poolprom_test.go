//go:build withpools

package poolprom_test

import (
	"context"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/poolgen/poolgen/contrib/poolprom"
	"github.com/poolgen/poolgen/contrib/poolprom/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

// fixed is a pool whose statistics never change.
type fixed struct {
	name  string
	stats pools.Stats
}

func (f fixed) Name() string       { return f.name }
func (f fixed) Stats() pools.Stats { return f.stats }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLint(t *testing.T) {
	pool, err := testpool.NewTimedPool(func(context.Context, int) error { return nil })
	check(t, err)
	collector, err := poolprom.Register(prometheus.NewRegistry(), pool)
	check(t, err)
	problems, err := testutil.CollectAndLint(collector)
	if err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
}

func TestNamesAreUnique(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	first, err := poolprom.Register(registry, fixed{name: "Resize"})
	check(t, err)
	_, err = poolprom.Register(registry, fixed{name: "Upload"})
	check(t, err)

	const want = `poolprom: a pool named "Resize" is already registered; rename one with pools.WithName`
	if _, err = poolprom.Register(registry, fixed{name: "Resize"}); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if n, err := testutil.GatherAndCount(registry, "poolgen_workers"); n != 2 || err != nil {
		t.Errorf("%d pools are reported, want 2: %v", n, err)
	}

	registry.Unregister(first)
	_, err = poolprom.Register(registry, fixed{name: "Resize"})
	check(t, err)
}

func TestNameStaysText(t *testing.T) {
	collector, err := poolprom.Register(prometheus.NewRegistry(), fixed{name: "a\"} 1\nup{é"})
	check(t, err)
	check(t, testutil.CollectAndCompare(collector, strings.NewReader(`
		# HELP poolgen_workers Workers that are alive.
		# TYPE poolgen_workers gauge
		poolgen_workers{pool="a\"} 1\nup{é"} 0
	`), "poolgen_workers"))
}

func TestNameThatIsNotUTF8SpoilsNoScrape(t *testing.T) {
	registry := prometheus.NewRegistry()
	_, err := poolprom.Register(registry, fixed{name: "Resize"})
	check(t, err)
	_, err = poolprom.Register(registry, fixed{name: "caf\xe9"})
	if err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("got %v, want an error about UTF-8", err)
	}
	reported, err := testutil.GatherAndCount(registry, "poolgen_workers")
	check(t, err)
	if reported != 1 {
		t.Errorf("%d pools are reported, want 1", reported)
	}
}
