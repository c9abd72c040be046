// Package opscontract tests, on generated pools and in fake time, what helps to operate a pool:
// Running and Waiting, the log, the context of hooks.before, and calendars.
package opscontract
