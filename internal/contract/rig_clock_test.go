//go:build withpools

package contract

import (
	"sync/atomic"
	"testing"
	"time"
	_ "unsafe" // for go:linkname
)

//go:linkname wallNow github.com/poolgen/poolgen/runtime/poolimpl.wallNow
var wallNow func() time.Time

var (
	// wallStep is how far the pools' wall clock is ahead of their timers.
	wallStep atomic.Int64

	// wallReads counts the looks at the wall clock while countWallReads is set. Counting in every
	// test would order the goroutines that look, and so hide their races from the detector.
	wallReads      atomic.Int64
	countWallReads atomic.Bool
)

func init() {
	realNow := wallNow
	wallNow = func() time.Time {
		if countWallReads.Load() {
			wallReads.Add(1)
		}
		return realNow().Add(time.Duration(wallStep.Load()))
	}
}

// stepWallClock sets the wall clock forward until the test ends.
func stepWallClock(t *testing.T, by time.Duration) {
	wallStep.Add(int64(by))
	t.Cleanup(resetWallClock)
}

func resetWallClock() { wallStep.Store(0) }
