package poolotel

import (
	"reflect"
	"slices"
	"sync"
	"weak"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"
)

// reservation is a pool's sole use of a name with one provider. OpenTelemetry would add up the
// points of two pools of one name, and has no way to ask which names are in use.
type reservation struct {
	provider metric.MeterProvider
	name     string
}

// reservations holds its entries weakly, so that a provider which is dropped with pools still
// registered can be collected. The callback that the provider holds keeps each entry alive.
var reservations struct {
	sync.Mutex
	list []weak.Pointer[reservation]
}

// reserve claims a pool's name with provider. It returns false if the name is already in use there.
func reserve(provider metric.MeterProvider, name string) (*reservation, bool) {
	reservations.Lock()
	defer reservations.Unlock()
	reservations.list = slices.DeleteFunc(reservations.list, func(entry weak.Pointer[reservation]) bool {
		return entry.Value() == nil
	})
	for _, entry := range reservations.list {
		other := entry.Value()
		if other != nil && other.name == name && shareMetrics(other.provider, provider) {
			return nil, false
		}
	}
	r := &reservation{provider: provider, name: name}
	reservations.list = append(reservations.list, weak.Make(r))
	return r, true
}

// release frees the name. A second call does nothing, even if another pool has the name by then.
func (r *reservation) release() {
	reservations.Lock()
	defer reservations.Unlock()
	reservations.list = slices.DeleteFunc(reservations.list, func(entry weak.Pointer[reservation]) bool {
		return entry.Value() == r
	})
}

// shareMetrics reports whether what is reported to a and to b ends up in the same series. It
// compares their meters too, since the global provider hands out those of the one that was set.
func shareMetrics(a, b metric.MeterProvider) bool {
	meter := a.Meter(scope)
	if _, discards := meter.(noop.Meter); discards {
		return false
	}
	return identical(a, b) || identical(meter, b.Meter(scope))
}

// identical compares two interface values, and returns false where == would panic.
func identical[T comparable](a, b T) bool {
	return reflect.ValueOf(a).Comparable() && a == b
}
