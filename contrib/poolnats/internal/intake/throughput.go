package intake

import "time"

// ThroughputWindow is the period over which outcomes are counted, to decide how far to fetch ahead.
// It should be longer than a round trip to the server, and too short to notice as a wait.
const ThroughputWindow = 50 * time.Millisecond

// throughput counts events in the current window and in the one before it.
type throughput struct {
	start             time.Time // of the current window
	current, previous int
}

func (t *throughput) count(now time.Time) {
	t.advance(now)
	t.current++
}

// perWindow returns about how many events a window has lately had.
func (t *throughput) perWindow(now time.Time) int {
	t.advance(now)
	return max(t.current, t.previous)
}

func (t *throughput) advance(now time.Time) {
	elapsed := now.Sub(t.start)
	switch {
	case elapsed >= 2*ThroughputWindow:
		*t = throughput{start: now}
	case elapsed >= ThroughputWindow:
		*t = throughput{start: t.start.Add(ThroughputWindow), previous: t.current}
	}
}
