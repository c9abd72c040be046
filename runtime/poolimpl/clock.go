package poolimpl

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
)

// never is the time of whatever is due later than a Duration can say.
const never = flow.Never

// Clock is a scheduled or flow pool's time and its one timer. Times are durations since the
// pool was made, on the monotonic clock. The pool's lock guards it.
type Clock struct {
	epoch time.Time
	now   time.Duration // as last read

	ring  func()
	timer *time.Timer
	armed bool
	alarm time.Duration // if armed
}

// Init starts the clock. When a time that Reached was asked about may have come, ring
// is called on a goroutine of its own; it must call Silence and Tick under the lock.
func (c *Clock) Init(ring func()) { c.epoch, c.ring = time.Now(), ring }

// Tick reads the time, and lets Reached know it.
func (c *Clock) Tick() time.Duration {
	c.now = max(c.now, time.Since(c.epoch))
	return c.now
}

// After returns the time that is delay from now or, unless that is in the future, 0.
// It needs no lock.
func (c *Clock) After(delay time.Duration) time.Duration {
	if delay <= 0 {
		return 0
	}
	return flow.Later(time.Since(c.epoch), delay)
}

// At is After for a point in time. Equal points give equal times, if they have a
// monotonic reading.
func (c *Clock) At(at time.Time) time.Duration {
	now := time.Now()
	if !at.After(now) {
		return 0
	}
	return flow.Later(now.Sub(c.epoch), at.Sub(now))
}

// NoSooner returns due, or the present if that is later.
func (c *Clock) NoSooner(due time.Duration) time.Duration { return max(due, c.Tick()) }

// RingsBy reports whether due is still to come, as far as the clock knows, and the alarm
// rings at due or before.
func (c *Clock) RingsBy(due time.Duration) bool { return due > c.now && c.armed && c.alarm <= due }

// Reached reports whether due has come. If it does not say so, the alarm rings at due
// or before.
func (c *Clock) Reached(due time.Duration) bool {
	switch {
	case due <= c.now:
		return true
	case c.RingsBy(due), due == never:
		return false
	case due <= c.Tick():
		return true
	}
	c.armed, c.alarm = true, due
	if c.timer == nil {
		c.timer = time.AfterFunc(due-c.now, c.ring)
	} else {
		c.timer.Reset(due - c.now)
	}
	return false
}

// Silence stops the alarm.
func (c *Clock) Silence() {
	if c.armed {
		c.armed = false
		c.timer.Stop()
	}
}

// RunOut makes everything due, for good.
func (c *Clock) RunOut() { c.now = never }
