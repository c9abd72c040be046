package poolnats

import (
	"math"
	"testing"
	"time"
)

func TestBackoffDoublesUpToAnHour(t *testing.T) {
	c := Config[int]{}.withDefaults()
	for delivery, want := range map[uint64]time.Duration{1: time.Second, 4: 8 * time.Second, 13: time.Hour, math.MaxUint64: time.Hour} {
		if got := c.backoffAfter(delivery); got != want {
			t.Errorf("after delivery %d: got %v, want %v", delivery, got, want)
		}
	}
}
