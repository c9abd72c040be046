package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// BreakerRule opens a breaker after so many failures in a row. If Failures is 0, there is no breaker.
type BreakerRule struct {
	Failures int
	Cooldown time.Duration
}

// Verdict is what a run has shown of the service behind a breaker.
type Verdict uint8

// These are the verdicts.
const (
	Inconclusive Verdict = iota
	Healthy
	Failing
)

// BreakerChange is what a verdict has done to a breaker. It is zero if that is as it was.
type BreakerChange struct {
	Closed bool
	// Cooldown is positive if the breaker has opened, or opened again, and says for how long.
	Cooldown time.Duration
	// Exhausted says that a probe has failed after the longest cooldown.
	Exhausted bool
}

// maxDoublings makes the longest cooldown eight times the first.
const maxDoublings = 3

// breaker is a circuit breaker. While it is open, only probes start. It is told the time, and has no lock.
type breaker struct {
	open        bool
	failures    int // in a row, while it is closed
	lastFailure time.Duration
	doublings   int // of the cooldown, since it first opened
	// openings counts how often it has opened. A run takes that as its ticket when it begins, and is
	// ignored if the count has changed by its end.
	openings uint64

	// These say what the next probe waits for, while the breaker is open.
	probe     probeState
	lastProbe time.Duration // when that began
}

type probeState uint8

const (
	coolingDown  probeState = iota // no probe has begun since the last failure
	probeRunning                   // another joins it if it outlasts the first cooldown
	probeNeeded                    // the last was inconclusive, so another may follow at once
)

// cooldown returns how long the breaker stays open after its last failure.
func (b *breaker) cooldown(rule BreakerRule) time.Duration {
	return min(rule.Cooldown, instant.Never>>b.doublings) << b.doublings
}

// earliestStart returns a time from which a run may start.
func (b *breaker) earliestStart(rule BreakerRule) time.Duration {
	switch {
	case !b.open || b.probe == probeNeeded:
		return 0
	case b.probe == probeRunning:
		return instant.Later(b.lastProbe, rule.Cooldown)
	default:
		return instant.Later(b.lastFailure, b.cooldown(rule))
	}
}

// begin notes that a run starts, and returns its ticket for record.
func (b *breaker) begin(now time.Duration) (ticket uint64) {
	if b.open {
		b.probe = probeRunning
		b.lastProbe = now
	}
	return b.openings
}

// record takes the verdict of a run that has ended.
func (b *breaker) record(rule BreakerRule, ticket uint64, verdict Verdict, now time.Duration) BreakerChange {
	switch {
	case ticket != b.openings:
		return BreakerChange{}
	case verdict == Healthy:
		return b.reset()
	case verdict == Inconclusive:
		b.probe = probeNeeded
		return BreakerChange{}
	}
	b.lastFailure = now
	exhausted := b.doublings == maxDoublings
	if b.open {
		b.doublings = min(b.doublings+1, maxDoublings)
	} else {
		b.failures++
		if b.failures < rule.Failures {
			return BreakerChange{}
		}
	}
	b.open = true
	b.openings++
	b.probe = coolingDown
	return BreakerChange{Cooldown: b.cooldown(rule), Exhausted: exhausted}
}

// reset closes the breaker, and forgets the failures.
func (b *breaker) reset() BreakerChange {
	change := BreakerChange{Closed: b.open}
	*b = breaker{openings: b.openings}
	return change
}

// forgettableAt returns a time from which the breaker of an idle key may be forgotten.
func (b *breaker) forgettableAt(rule BreakerRule) time.Duration {
	if b.failures == 0 {
		return 0
	}
	return instant.Later(b.lastFailure, b.cooldown(rule))
}
