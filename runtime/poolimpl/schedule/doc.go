// Package schedule has the time of a scheduled or flow pool: its clock and one timer, periodic tasks and
// their calendars, and what a shutdown does to them. It also has the queue of a scheduled pool that is
// no flow pool. It runs under the pool's lock unless it says otherwise.
//
// Only generated code should use it, as with package poolimpl.
package schedule
