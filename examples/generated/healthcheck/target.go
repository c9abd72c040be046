package main

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

const defaultInterval = 10 * time.Second

// target is a URL to poll.
type target struct {
	url      *url.URL
	interval time.Duration
	calendar pools.Calendar // if not nil, it takes the place of the interval
	// state is "up", "down" or, at first, empty. It needs no lock, since the runs of a
	// periodic task never overlap.
	state string
}

func parseTargets(args []string) ([]*target, error) {
	if len(args) == 0 {
		return nil, errors.New("give at least one URL, such as 5s=http://localhost:8080/")
	}
	var targets []*target
	for _, arg := range args {
		t, err := parseTarget(arg)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", arg, err)
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func parseTarget(arg string) (t *target, err error) {
	t = &target{interval: defaultInterval}
	when, rest, found := strings.Cut(arg, "=")
	if clock, isClock := strings.CutPrefix(when, "@"); isClock {
		at, err := time.Parse("15:04", clock)
		if err != nil {
			return nil, errors.New("the time of day must be like @02:00")
		}
		t.calendar, arg = pools.Daily(at.Hour(), at.Minute(), time.Local), rest
	} else if found && !strings.Contains(when, ":") { // an equals sign after the scheme belongs to the URL
		if t.interval, err = time.ParseDuration(when); err != nil || t.interval <= 0 {
			return nil, errors.New("the interval must be a positive duration, such as 5s")
		}
		arg = rest
	}
	if t.url, err = url.Parse(arg); err != nil || t.url.Host == "" || t.url.Scheme != "http" && t.url.Scheme != "https" {
		return nil, errors.New("the URL must begin with http:// or https:// and a host")
	}
	return t, nil
}
