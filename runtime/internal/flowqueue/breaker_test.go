package flowqueue

import (
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// loneBreaker is a breaker without a queue. It opens after three failures, at first for 10 nanoseconds.
type loneBreaker struct {
	breaker
	t    *testing.T
	rule BreakerRule
}

func newLoneBreaker(t *testing.T) *loneBreaker {
	return &loneBreaker{t: t, rule: BreakerRule{Failures: 3, Cooldown: 10}}
}

// end records the verdict of a run, and checks what that changes.
func (b *loneBreaker) end(ticket uint64, verdict Verdict, now time.Duration, want BreakerChange) {
	b.t.Helper()
	if got := b.record(b.rule, ticket, verdict, now); got != want {
		b.t.Fatalf("at %d the change is %+v, want %+v", now, got, want)
	}
}

// run is end for a run that takes no time.
func (b *loneBreaker) run(verdict Verdict, now time.Duration, want BreakerChange) {
	b.t.Helper()
	b.end(b.begin(now), verdict, now, want)
}

// openAt checks that a closed breaker opens with its third failure.
func (b *loneBreaker) openAt(now time.Duration) {
	b.t.Helper()
	b.run(Failing, now, BreakerChange{})
	b.run(Failing, now, BreakerChange{})
	b.wantStart(0)
	b.run(Failing, now, BreakerChange{Cooldown: b.rule.Cooldown})
}

func (b *loneBreaker) wantStart(want time.Duration) {
	b.t.Helper()
	if got := b.earliestStart(b.rule); got != want {
		b.t.Fatalf("the earliest start is %d, want %d", got, want)
	}
}

func (b *loneBreaker) wantForgettable(want time.Duration) {
	b.t.Helper()
	if got := b.forgettableAt(b.rule); got != want {
		b.t.Fatalf("it can be forgotten at %d, want %d", got, want)
	}
}

func TestBreakerCountsOnlyFailuresInARow(t *testing.T) {
	b := newLoneBreaker(t)
	for _, verdict := range []Verdict{Failing, Failing, Healthy, Failing, Inconclusive, Failing, Inconclusive} {
		b.run(verdict, 1, BreakerChange{})
		b.wantStart(0)
	}
	b.run(Failing, 5, BreakerChange{Cooldown: 10})
	b.wantStart(15)
}

func TestBreakerDoublesItsCooldownUpToEightTimes(t *testing.T) {
	b := newLoneBreaker(t)
	b.openAt(0)
	b.run(Failing, 10, BreakerChange{Cooldown: 20})
	b.wantStart(30)
	b.run(Failing, 30, BreakerChange{Cooldown: 40})
	b.run(Failing, 70, BreakerChange{Cooldown: 80})
	b.run(Failing, 150, BreakerChange{Cooldown: 80, Exhausted: true})
	b.run(Failing, 230, BreakerChange{Cooldown: 80, Exhausted: true})
	b.wantStart(310)
}

func TestBreakerStartsAfreshOnceAProbeSucceeds(t *testing.T) {
	b := newLoneBreaker(t)
	b.openAt(0)
	b.run(Failing, 10, BreakerChange{Cooldown: 20})
	b.run(Healthy, 30, BreakerChange{Closed: true})
	b.openAt(40)
	b.wantStart(50)
}

func TestBreakerLetsAnotherProbeJoinASlowOne(t *testing.T) {
	b := newLoneBreaker(t)
	b.openAt(0)
	b.run(Failing, 10, BreakerChange{Cooldown: 20})
	slow := b.begin(35)
	b.wantStart(45)
	b.begin(45)
	b.wantStart(55)
	b.end(slow, Healthy, 50, BreakerChange{Closed: true})
}

func TestBreakerRepeatsAnInconclusiveProbeAtOnce(t *testing.T) {
	b := newLoneBreaker(t)
	b.openAt(0)
	b.run(Inconclusive, 10, BreakerChange{})
	b.wantStart(0)
	probe := b.begin(11)
	b.wantStart(21)
	b.end(probe, Failing, 12, BreakerChange{Cooldown: 20})
}

func TestBreakerIgnoresRunsFromBeforeItOpened(t *testing.T) {
	for _, verdict := range []Verdict{Inconclusive, Healthy, Failing} {
		b := newLoneBreaker(t)
		early, earlier := b.begin(0), b.begin(0)
		b.openAt(1)
		b.end(early, verdict, 2, BreakerChange{})
		b.wantStart(11)
		b.run(Healthy, 11, BreakerChange{Closed: true})
		b.end(earlier, verdict, 12, BreakerChange{})
		b.openAt(13)
	}
}

func TestBreakerCanBeForgottenOneCooldownAfterItsLastFailure(t *testing.T) {
	b := newLoneBreaker(t)
	b.wantForgettable(0)
	b.run(Failing, 3, BreakerChange{})
	b.wantForgettable(13)
	b.run(Healthy, 4, BreakerChange{})
	b.wantForgettable(0)
	b.openAt(5)
	b.run(Failing, 15, BreakerChange{Cooldown: 20})
	b.wantForgettable(35)
}

func TestBreakerWithTheLongestCooldownDoesNotOverflow(t *testing.T) {
	b := newLoneBreaker(t)
	b.rule.Cooldown = instant.Never
	b.openAt(5)
	for range maxDoublings {
		b.wantStart(instant.Never)
		b.record(b.rule, b.begin(10), Failing, 10)
	}
	b.wantStart(instant.Never)
}
