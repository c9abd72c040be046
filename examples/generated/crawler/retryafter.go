package main

import (
	"errors"
	"net/http"
	"strconv"
	"time"
)

// retryAfter returns how long a server has asked to be left alone, in seconds or with a date.
// A time that is already over says nothing, so the usual back-off applies then.
func retryAfter(header http.Header) (wait time.Duration, ok bool) {
	value := header.Get("Retry-After")
	// Beyond 32 bits ParseUint gives the largest number, which as seconds still fits a Duration.
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second, seconds > 0
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	// The date is on the server's clock, which may differ from ours.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return until.Sub(now), until.After(now)
}
