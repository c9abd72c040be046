package pools

import "time"

// Calendar gives the times of a task for a pool's ScheduleOn. [Daily] returns one.
type Calendar interface {
	// Next returns the first time after the one that it is given, or the zero time if
	// there is none. It never runs under a pool's lock.
	Next(time.Time) time.Time
}
