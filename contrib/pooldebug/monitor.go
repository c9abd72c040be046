package pooldebug

import (
	"context"
	"sync"
	"time"
)

// Samples are a second apart, so these lengths of time also count the steps from one sample to the next.
const (
	chartSeconds      = 15 * 60
	smallChartSeconds = 60
	windowSeconds     = 20 // the furthest that anything but a chart looks back
	recentSeconds     = 10 // what the rates of a summary and the quantiles cover
)

// monitor samples one pool and keeps its history. Each has a goroutine of its own,
// so that a pool which is slow to answer leaves no gap in the history of the others.
type monitor struct {
	pool      Pool
	name      string     // printable
	inspector *inspector // nil without inspect
	done      chan struct{}

	// The page sets these before it shares the monitor.
	id     string
	cancel context.CancelFunc

	mu      sync.Mutex // held only to copy to or from the rings
	samples ring[sample]
	points  ring[point]
}

// newMonitor takes the first sample, so that a monitor always has one.
func newMonitor(pool Pool) *monitor {
	m := &monitor{
		pool:      pool,
		name:      printable(pool.Name()),
		inspector: newInspector(pool),
		done:      make(chan struct{}),
		samples:   newRing[sample](windowSeconds + 1),
		points:    newRing[point](chartSeconds),
	}
	stats := pool.Stats()
	m.samples.push(firstSample(stats, time.Now()))
	return m
}

func (m *monitor) sampleUntilDone(ctx context.Context) {
	defer close(m.done)
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	var buffer window
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		stats := m.pool.Stats()
		// Only this goroutine writes to the rings, so it may read them without the lock.
		buffer = m.samples.appendLast(buffer[:0], recentSeconds)
		buffer = append(buffer, buffer.latest().next(stats, time.Now()))
		m.record(buffer.latest(), newPoint(buffer))
	}
}

func (m *monitor) record(s sample, p point) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.samples.push(s)
	m.points.push(p)
}

// history returns copies of the samples, and of the points of the last so many seconds.
func (m *monitor) history(seconds int) (window, []point) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.samples.appendLast(nil, windowSeconds+1), m.points.appendLast(nil, seconds)
}
