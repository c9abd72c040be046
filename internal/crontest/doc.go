// Package crontest tests ScheduleOn with the calendars of robfig/cron. It is a module of its own
// so that poolgen does not require that.
package crontest
