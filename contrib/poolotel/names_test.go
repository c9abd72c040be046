//go:build withpools

package poolotel_test

import (
	"errors"
	"io"
	"maps"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"

	"github.com/poolgen/poolgen/contrib/poolotel"
)

func register(t *testing.T, provider metric.MeterProvider, name string) metric.Registration {
	t.Helper()
	registration, err := poolotel.Register(provider, &fixed{name: name})
	check(t, err)
	return registration
}

func wantRefusal(t *testing.T, provider metric.MeterProvider, name, reason string) {
	t.Helper()
	_, err := poolotel.Register(provider, &fixed{name: name, stats: everyField})
	if err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want an error with %q", err, reason)
	}
}

func TestRefusedPoolChangesNoMetric(t *testing.T) {
	provider, collect := newMeters(t)
	register(t, provider, "P")
	want := collect()
	runtime.GC() // the name stays in use though nobody has kept the registration
	wantRefusal(t, provider, "P", `a pool named "P" is already registered`)
	wantRefusal(t, provider, "caf\xe9", `"caf\xe9" is not valid UTF-8`)
	got := collect()
	if !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestUnregisterFreesTheNameOnce(t *testing.T) {
	provider, _ := newMeters(t)
	first := register(t, provider, "P")
	check(t, first.Unregister())
	register(t, provider, "P")
	check(t, first.Unregister())
	wantRefusal(t, provider, "P", "already registered")
}

func TestOneOfManyConcurrentPoolsGetsTheName(t *testing.T) {
	provider, _ := newMeters(t)
	var registered atomic.Int32
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			_, err := poolotel.Register(provider, &fixed{name: "P"})
			if err == nil {
				registered.Add(1)
			}
		})
	}
	all.Wait()
	if registered.Load() != 1 {
		t.Errorf("%d pools have the name", registered.Load())
	}
}

// uncomparable is a provider on which == panics.
type uncomparable struct {
	metric.MeterProvider
	_ []int
}

func TestNamesAreUniqueWhereSeriesWouldMix(t *testing.T) {
	first, _ := newMeters(t)
	second, _ := newMeters(t)
	register(t, uncomparable{MeterProvider: first}, "P")
	register(t, uncomparable{MeterProvider: second}, "P")
	wantRefusal(t, first, "P", "already registered")

	discarded := register(t, noop.NewMeterProvider(), "P")
	register(t, noop.NewMeterProvider(), "P")
	check(t, discarded.Unregister())
}

func TestGlobalProviderSharesNamesWithTheOneThatIsSetLater(t *testing.T) {
	if otel.GetMeterProvider() != initialGlobalProvider {
		t.Skip("the initial provider delegates only once in a process")
	}
	register(t, initialGlobalProvider, "P")
	provider, _ := newMeters(t)
	otel.SetMeterProvider(provider)
	wantRefusal(t, provider, "P", "already registered")
}

var initialGlobalProvider = otel.GetMeterProvider()

// refusing is a provider whose meter takes no callback.
type refusing struct {
	noop.MeterProvider
	meter refusingMeter
}

type refusingMeter struct{ noop.Meter }

func (r refusing) Meter(string, ...metric.MeterOption) metric.Meter { return r.meter }

func (refusingMeter) RegisterCallback(metric.Callback, ...metric.Observable) (metric.Registration, error) {
	return nil, io.ErrClosedPipe
}

func TestFailedRegistrationLeavesTheNameFree(t *testing.T) {
	for range 2 {
		_, err := poolotel.Register(refusing{}, &fixed{name: "P"})
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v, want the meter's error", err)
		}
	}
}

func TestDroppedProviderIsCollected(t *testing.T) {
	provider, _ := newMeters(t)
	register(t, provider, "P")
	dropped := weak.Make(provider)
	runtime.GC()
	if dropped.Value() != nil {
		t.Error("the provider is still in memory")
	}
}
