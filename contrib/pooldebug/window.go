package pooldebug

import (
	"math"
	"time"
)

// window is one or more consecutive samples of a pool, the oldest first.
type window []sample

func (w window) latest() sample { return w[len(w)-1] }

// last returns the part of w that covers so many seconds, or all of a shorter one.
func (w window) last(seconds int) window { return w[max(len(w)-1-seconds, 0):] }

func (w window) covers(seconds int) bool { return len(w) > seconds }

func (w window) duration() time.Duration { return w.latest().at.Sub(w[0].at) }

func (w window) increase(counter func(sample) uint64) uint64 {
	return counter(w.latest()) - counter(w[0])
}

func (w window) perSecond(counter func(sample) uint64) float64 {
	if w.duration() <= 0 {
		return 0
	}
	return float64(w.increase(counter)) / w.duration().Seconds()
}

func (w window) least(gauge func(sample) int) int {
	least := math.MaxInt
	for _, s := range w {
		least = min(least, gauge(s))
	}
	return least
}

func (w window) mean(gauge func(sample) int) int {
	var sum float64
	for _, s := range w {
		sum += float64(gauge(s))
	}
	return int(math.Round(sum / float64(len(w))))
}

// nearlyAlways reports whether a condition holds in all samples but two at most.
// The exceptions are for a sample that catches a worker between two tasks.
func (w window) nearlyAlways(condition func(sample) bool) bool {
	exceptions := 0
	for _, s := range w {
		if !condition(s) {
			exceptions++
		}
	}
	return exceptions <= 2
}
