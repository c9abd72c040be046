package poolimpl_test

import (
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

var (
	arraySpec       = poolimpl.Spec{Name: "Resize", Core: 2, Max: 4, Capacity: 16, KeepAlive: time.Minute, Array: true}
	linkedSpec      = poolimpl.Spec{Name: "Resize", Core: 2, Max: 4, Capacity: 16, KeepAlive: time.Minute}
	synchronousSpec = poolimpl.Spec{Name: "Resize", Core: 2, Max: 4, KeepAlive: time.Minute}
	oneSizeSpec     = poolimpl.Spec{Name: "Resize", Core: 4, Max: 4, Capacity: 16, KeepAlive: time.Minute, OneSize: true}
)

func options(opts ...pools.Option) []pools.Option { return opts }

func limits(core, most, capacity int, keepAlive time.Duration) poolimpl.Limits {
	return poolimpl.Limits{Core: core, Max: most, Capacity: capacity, KeepAlive: keepAlive}
}

func defaultsOf(spec poolimpl.Spec) poolimpl.Limits {
	return limits(spec.Core, spec.Max, spec.Capacity, spec.KeepAlive)
}

func wantMentions(t *testing.T, call string, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s returned %v, want an error that says %q", call, err, phrase)
		}
	}
}

func TestAcceptedOptions(t *testing.T) {
	const unbounded = pools.Unbounded
	for name, test := range map[string]struct {
		spec poolimpl.Spec
		opts []pools.Option
		want poolimpl.Limits
	}{
		"none":            {arraySpec, nil, limits(2, 4, 16, time.Minute)},
		"nil":             {arraySpec, options(nil), limits(2, 4, 16, time.Minute)},
		"fewest workers":  {arraySpec, options(pools.WithWorkers(0, 1)), limits(0, 1, 16, time.Minute)},
		"unbounded max":   {synchronousSpec, options(pools.WithWorkers(1, unbounded)), limits(1, unbounded, 0, time.Minute)},
		"one size":        {oneSizeSpec, options(pools.WithWorkers(9, 9)), limits(9, 9, 16, time.Minute)},
		"smallest array":  {arraySpec, options(pools.WithQueueCapacity(1)), limits(2, 4, 1, time.Minute)},
		"largest array":   {arraySpec, options(pools.WithQueueCapacity(1 << 24)), limits(2, 4, 1<<24, time.Minute)},
		"unbounded queue": {linkedSpec, options(pools.WithQueueCapacity(unbounded)), limits(2, 4, unbounded, time.Minute)},
		"zero keep-alive": {arraySpec, options(pools.WithKeepAlive(0)), limits(2, 4, 16, 0)},
		"the later counts": {
			arraySpec,
			options(pools.WithWorkers(5, 1), pools.WithQueueCapacity(3), pools.WithWorkers(1, 5)),
			limits(1, 5, 3, time.Minute),
		},
	} {
		t.Run(name, func(t *testing.T) {
			spec := test.spec
			if got, _, err := spec.New(test.opts); err != nil || got != test.want {
				t.Errorf("New = %+v, %v; want %+v", got, err, test.want)
			}
			live := defaultsOf(spec)
			if err := spec.Configure(&live, spec.Name, test.opts); err != nil || live != test.want {
				t.Errorf("Configure left %+v, %v; want %+v", live, err, test.want)
			}
			if spec != test.spec {
				t.Errorf("the spec, which all pools of its type share, became %+v", spec)
			}
		})
	}
}

func TestRefusedOptions(t *testing.T) {
	for _, test := range []struct {
		spec         poolimpl.Spec
		option       pools.Option
		call, reason string
	}{
		{arraySpec, pools.WithWorkers(0, 0), "WithWorkers(0, 0)", "max >= 1"},
		{arraySpec, pools.WithWorkers(3, 2), "WithWorkers(3, 2)", "core <= max"},
		{arraySpec, pools.WithWorkers(poolimpl.Auto, 2), "WithWorkers(-1, 2)", "0 <= core"},
		{oneSizeSpec, pools.WithWorkers(1, 2), "WithWorkers(1, 2)", "one size"},
		{linkedSpec, pools.WithQueueCapacity(0), "WithQueueCapacity(0)", "positive"},
		{linkedSpec, pools.WithQueueCapacity(-1), "WithQueueCapacity(-1)", "positive"},
		{synchronousSpec, pools.WithQueueCapacity(1), "WithQueueCapacity(1)", "synchronous"},
		{arraySpec, pools.WithQueueCapacity(1<<24 + 1), "WithQueueCapacity(16777217)", "2^24"},
		{arraySpec, pools.WithQueueCapacity(pools.Unbounded), "WithQueueCapacity", "linked"},
		{arraySpec, pools.WithKeepAlive(-time.Second), "WithKeepAlive(-1s)", "negative"},
	} {
		t.Run(test.call, func(t *testing.T) {
			_, _, err := test.spec.New(options(test.option))
			wantMentions(t, "New", err, "pool Resize", test.call, test.reason)

			live := defaultsOf(test.spec)
			err = test.spec.Configure(&live, "live", options(test.option))
			wantMentions(t, "Configure", err, "pool live", test.call, test.reason)
		})
	}
}

func TestNewReportsEveryFaultUnderTheChosenName(t *testing.T) {
	_, _, err := arraySpec.New(options(
		pools.WithWorkers(2, 1), pools.WithQueueCapacity(0), pools.WithKeepAlive(-1), pools.WithName("thumbs")))
	wantMentions(t, "New", err, "pool thumbs", "WithWorkers", "WithQueueCapacity", "WithKeepAlive")
}

func TestConfigureAppliesAllOrNothing(t *testing.T) {
	for _, test := range []struct {
		name    string
		refused pools.Option
	}{
		{"WithKeepAlive", pools.WithKeepAlive(-1)},
		{"WithName", pools.WithName("thumbs")},
		{"WithLogger", pools.WithLogger(slog.New(slog.DiscardHandler))},
		{"WithLogger", pools.WithLogger(nil)},
	} {
		live := defaultsOf(arraySpec)
		err := arraySpec.Configure(&live, "live", options(pools.WithWorkers(7, 7), test.refused, pools.WithQueueCapacity(7)))
		wantMentions(t, "Configure", err, test.name)
		if live != defaultsOf(arraySpec) {
			t.Errorf("a refused %s left %+v", test.name, live)
		}
	}
}

func TestConfigureKeepsEarlierChanges(t *testing.T) {
	live := limits(7, 9, 100, time.Hour)
	err := arraySpec.Configure(&live, "live", options(pools.WithQueueCapacity(5)))
	if want := limits(7, 9, 5, time.Hour); err != nil || live != want {
		t.Errorf("Configure left %+v, %v; want %+v", live, err, want)
	}
}

func TestAuto(t *testing.T) {
	const auto, procs = poolimpl.Auto, 6
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))

	for _, test := range []struct{ core, max, wantCore, wantMax int }{
		{auto, auto, procs, procs},
		{0, auto, 0, procs},
		{procs + 1, auto, procs + 1, procs + 1},
		{auto, procs - 1, procs - 1, procs - 1},
		{auto, pools.Unbounded, procs, pools.Unbounded},
	} {
		spec := poolimpl.Spec{Core: test.core, Max: test.max}
		got, _, err := spec.New(nil)
		if want := limits(test.wantCore, test.wantMax, 0, 0); err != nil || got != want {
			t.Errorf("core %d and max %d gave %+v, %v; want %+v", test.core, test.max, got, err, want)
		}
	}
}

func TestAutoIsReadForEachPool(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))

	spec := poolimpl.Spec{Core: poolimpl.Auto, Max: poolimpl.Auto}
	for _, procs := range []int{3, 5} {
		runtime.GOMAXPROCS(procs)
		if got, _, err := spec.New(nil); err != nil || got != limits(procs, procs, 0, 0) {
			t.Errorf("with GOMAXPROCS %d, New = %+v, %v", procs, got, err)
		}
	}
}
