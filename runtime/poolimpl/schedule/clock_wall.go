package schedule

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// Timers go by the monotonic clock, which ignores a setting of the wall clock and may stand still
// while the machine is suspended. A task that is due at a time of day is queued by the monotonic
// time that this means at present. While such a task waits, the pool compares the two clocks before
// it starts anything, and at least once a minute. If the wall clock has stepped, it moves those tasks.

const (
	// wallCheckInterval is the longest time between two comparisons. With a late timer, that is still within a minute.
	wallCheckInterval = 50 * time.Second
	// minWallStep keeps clocks that merely drift apart from moving the tasks all the time.
	minWallStep = time.Millisecond
)

// wallClock relates the wall clock to a pool's monotonic one.
type wallClock struct {
	epoch    time.Time     // what it showed when the pool was made; never changes
	ahead    time.Duration // how far it has stepped forward since; never overestimated, so no task is early
	watching bool          // a task may be waiting for a time on it, so the clocks are compared
	latest   time.Duration // the latest time that such a task waits for, counted from epoch
}

// dueOnWall returns the due time for a reading of the wall clock. It needs no lock.
func (c *Clock) dueOnWall(at time.Time) Due { return Due{At: at.Sub(c.wall.epoch), OnWall: true} }

// FromWall returns the pool's time for a task that is being queued with a Due on the wall clock.
func (c *Clock) FromWall(at time.Duration) time.Duration {
	if at == instant.Never {
		return instant.Never
	}
	w := &c.wall
	if !w.watching {
		c.compareClocks()
		w.watching = true
		w.latest = at
		if c.armed && c.alarm > instant.Later(c.now, wallCheckInterval) {
			c.arm(c.alarm) // which now brings the timer forward to the next comparison
		}
	}
	w.latest = max(w.latest, at)
	return earlierBy(at, w.ahead)
}

// NowOnWall returns the same instant as Now, in the terms of a Due that is on the wall clock.
func (c *Clock) NowOnWall() time.Duration { return earlierBy(c.now, -c.wall.ahead) }

// FollowsWall reports whether a task may be waiting for a time on the wall clock. If not, WallStep returns 0.
func (c *Clock) FollowsWall() bool { return c.wall.watching }

// WallStep reads the time, and returns how far the wall clock has stepped forward since the last
// call. Unless that is 0, the caller must move every queued task that follows it.
func (c *Clock) WallStep(l *poolimpl.Lifecycle) time.Duration {
	if !c.wall.watching || l.IsShutdownUnderWay() {
		return 0
	}
	step := c.compareClocks()
	if earlierBy(c.wall.latest, c.wall.ahead) <= c.now {
		c.wall.watching = false
	}
	return step
}

// compareClocks updates how far the wall clock is ahead, and returns the change.
func (c *Clock) compareClocks() (step time.Duration) {
	w := &c.wall
	// The wall clock is read between two readings of the monotonic one, which bound how far it is ahead.
	before := c.Tick()
	wall := poolimpl.WallNow().Sub(w.epoch)
	after := c.Tick()
	least := wall - after
	most := wall - before
	switch {
	case most < w.ahead:
		step = min(least-w.ahead, -minWallStep)
	case least > w.ahead+2*minWallStep:
		step = least - w.ahead
	}
	w.ahead += step
	return step
}

// Moved returns the new due time of a queued task that follows the wall clock, after that
// clock has stepped. series is nil if the task runs once.
func (c *Clock) Moved(due, step time.Duration, series *Series) time.Duration {
	if series == nil {
		return earlierBy(due, step)
	}
	slot := earlierBy(c.dueOnWall(series.calendar.slot).At, c.wall.ahead)
	if due <= c.now && slot <= c.now {
		return due // it is catching up, and keeps its turn among the others that are due
	}
	return slot
}

// earlierBy returns at minus by, or Never if at is Never or that overflows.
// The result may be negative, so that times which have passed keep their order.
func earlierBy(at, by time.Duration) time.Duration {
	if at == instant.Never || (by < 0 && at > instant.Never+by) {
		return instant.Never
	}
	return at - by
}
