package schedule

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// Clock is a scheduled or flow pool's time and its one timer. Times are durations since the
// pool was made, on the monotonic clock. The pool's lock guards it.
type Clock struct {
	epoch time.Time
	now   time.Duration // as last read
	wall  wallClock

	onTimer func()
	timer   *time.Timer
	armed   bool
	alarm   time.Duration // when the timer fires, if it is armed
}

// Due is when a task is to run. The zero value is as soon as the task is admitted.
type Due struct {
	At time.Duration
	// OnWall says that At counts on the wall clock, and needs FromWall to become a time of the pool's.
	OnWall bool
}

// Init starts the clock. Each time that the timer fires, which may be before anything is due, onTimer
// runs on a goroutine of its own. It must call StopTimer and Tick under the lock.
func (c *Clock) Init(onTimer func()) {
	c.wall.epoch = poolimpl.WallNow()
	c.epoch = time.Now()
	c.onTimer = onTimer
}

// Epoch returns when the clock was started. It needs no lock.
func (c *Clock) Epoch() time.Time { return c.epoch }

// Now returns the time as Tick last read it.
func (c *Clock) Now() time.Duration { return c.now }

// Tick reads the time, and remembers it for Now.
func (c *Clock) Tick() time.Duration {
	c.now = c.Peek()
	return c.now
}

// Peek reads the time, and changes nothing.
func (c *Clock) Peek() time.Duration { return max(c.now, time.Since(c.epoch)) }

// After returns the due time that is delay from now. It needs no lock.
func (c *Clock) After(delay time.Duration) Due {
	if delay <= 0 {
		return Due{}
	}
	return Due{At: instant.Later(time.Since(c.epoch), delay)}
}

// At returns the Due for at. It follows the wall clock, unless at has a monotonic reading.
// Two calls with the same future time give the same Due.
func (c *Clock) At(at time.Time) Due {
	if at == at.Round(0) { //nolint:staticcheck // only == sees a monotonic reading
		if !at.After(poolimpl.WallNow()) {
			return Due{}
		}
		return c.dueOnWall(at)
	}
	now := time.Now()
	if !at.After(now) {
		return Due{}
	}
	return Due{At: instant.Later(now.Sub(c.epoch), at.Sub(now))}
}

// NotBeforeNow returns due, or the present if that is later.
func (c *Clock) NotBeforeNow(due time.Duration) time.Duration { return max(due, c.Tick()) }

// FiresBy reports whether due is still to come, as far as the clock knows, and the timer
// fires at due or before.
func (c *Clock) FiresBy(due time.Duration) bool { return due > c.now && c.armed && c.alarm <= due }

// Reached reports whether due has come. If not, it makes sure that the timer fires at due or before.
func (c *Clock) Reached(due time.Duration) bool {
	switch {
	case due <= c.now:
		return true
	case c.FiresBy(due), due == instant.Never:
		return false
	case due <= c.Tick():
		return true
	}
	c.arm(due)
	return false
}

// arm sets the timer for due, which must be later than the last Tick, or for the next comparison with
// the wall clock if that is sooner.
func (c *Clock) arm(due time.Duration) {
	if c.wall.watching {
		due = min(due, instant.Later(c.now, wallCheckInterval))
	}
	c.armed = true
	c.alarm = due
	if c.timer == nil {
		c.timer = time.AfterFunc(due-c.now, c.onTimer)
	} else {
		c.timer.Reset(due - c.now)
	}
}

// StopTimer stops the timer, if it is armed.
func (c *Clock) StopTimer() {
	if c.armed {
		c.armed = false
		c.timer.Stop()
	}
}

// StopWatching stops the timer and the comparisons with the wall clock. Call it when the pool's queue is empty.
func (c *Clock) StopWatching() {
	c.StopTimer()
	c.wall.watching = false
}

// MakeAllDue makes everything due, for good.
func (c *Clock) MakeAllDue() {
	c.now = instant.Never
	c.wall.watching = false
}
