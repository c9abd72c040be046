//go:build withpools

package main

import (
	"fmt"
	"slices"
)

// tolerance is how much slower than the noise explains a cell may be, as a fraction.
const tolerance = 0.05

// pair is one cell, as measured on both sides.
type pair struct {
	label    string
	old, new samples
}

// alternate samples the sides "old" and "new" in each round. They take turns to go first.
func alternate(rounds int, sample func(side string) ([]reading, error)) ([]pair, error) {
	var pairs []pair
	sides := []string{"old", "new"}
	for range rounds {
		for _, side := range sides {
			readings, err := sample(side)
			if err != nil {
				return nil, err
			}
			if pairs == nil {
				for _, r := range readings {
					pairs = append(pairs, pair{label: r.label})
				}
			}
			if len(readings) == 0 || !slices.EqualFunc(pairs, readings, func(p pair, r reading) bool { return p.label == r.label }) {
				return nil, fmt.Errorf("the %s side measured no cells, or other ones: %v", side, readings)
			}
			for i, r := range readings {
				if p := &pairs[i]; side == "old" {
					p.old = append(p.old, r.value)
				} else {
					p.new = append(p.new, r.value)
				}
			}
		}
		slices.Reverse(sides)
	}
	return pairs, nil
}

func (p pair) ratio() float64 { return p.new.median() / p.old.median() }
func (p pair) noise() float64 { return max(p.old.spread(), p.new.spread()) }
func (p pair) slower() bool   { return p.ratio() > 1+tolerance+p.noise() }

// String returns a line of a table.
func (p pair) String() string {
	verdict := ""
	if p.slower() {
		verdict = "**SLOWER**"
	}
	return line([]string{p.label, figure(p.old.median()), figure(p.new.median()),
		fmt.Sprintf("%.2f", p.ratio()), fmt.Sprintf("±%.0f%%", 100*p.noise()), verdict})
}
