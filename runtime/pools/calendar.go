package pools

import "time"

// Calendar gives the times of a task for a pool's ScheduleOn. [Daily] returns one.
//
// ScheduleOn asks for the time after now. After a run the pool asks for the time after that run's slot, and
// under missed: skip it asks again for each time that has passed.
//
//   - If Next returns the zero time, the task ends, and its future gets the last run's outcome.
//   - If Next returns a time that is not later than its argument, or panics after a run, the task ends with an
//     error, which goes to the error hook or the log too.
//   - If the first answer is zero, or not later than its argument, ScheduleOn returns an error.
type Calendar interface {
	// Next returns the first time after the one that it is given, or the zero time if
	// there is none. It never runs under a pool's lock.
	Next(time.Time) time.Time
}
