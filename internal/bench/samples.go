//go:build withpools

package main

import (
	"math"
	"slices"
)

// samples holds one figure for each round.
type samples []float64

func (s samples) median() float64 { return s.quantile(0.5) }

// spread returns half the interquartile range, as a fraction of the median. Unlike
// the whole range, it does not grow with the number of rounds.
func (s samples) spread() float64 { return (s.quantile(0.75) - s.quantile(0.25)) / 2 / s.median() }

// quantile interpolates between the two nearest samples.
func (s samples) quantile(q float64) float64 {
	sorted := slices.Sorted(slices.Values(s))
	position := q * float64(len(sorted)-1)
	below, above := sorted[int(position)], sorted[int(math.Ceil(position))]
	return below + (above-below)*(position-math.Floor(position))
}

func geometricMean(values []float64) float64 {
	var logs float64
	for _, v := range values {
		logs += math.Log(v)
	}
	return math.Exp(logs / float64(len(values)))
}
