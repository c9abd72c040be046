//go:build withpools

package main

import (
	"fmt"
	"strings"
)

// table gives each cell a column, and each contender a line. The first is the baseline
// of the ratios, so one above 1 means that the first is better. What is calculated is in italics.
func (r result) table() string {
	heading := []string{fmt.Sprintf("%s, %d rounds", r.unit, r.rounds)}
	for _, c := range r.cells {
		heading = append(heading, c.label)
	}
	withMean := len(r.cells) == len(sixCells(0))
	if withMean {
		heading = append(heading, "geometric mean")
	}
	for _, c := range r.calculated {
		heading = append(heading, "*"+c.label+"*")
	}
	lines := []string{line(heading), "|---|" + strings.Repeat("--:|", len(heading)-1)}

	for i, who := range r.contenders {
		entries := []string{who.name}
		for column, s := range r.samples[i] {
			entries = append(entries, fmt.Sprintf("%s ±%.0f%%", figure(s.median()), 100*s.spread())+ratio(i, s.median()/r.samples[0][column].median()))
		}
		if withMean {
			entries = append(entries, figure(r.mean(i))+ratio(i, r.mean(i)/r.mean(0)))
		}
		for _, c := range r.calculated {
			entries = append(entries, "*"+figure(c.from(r.samples[i][0].median()))+"*")
		}
		lines = append(lines, line(entries))
	}
	return strings.Join(lines, "\n") + "\n"
}

// mean returns the geometric mean of a contender's medians.
func (r result) mean(contender int) float64 {
	var medians []float64
	for _, s := range r.samples[contender] {
		medians = append(medians, s.median())
	}
	return geometricMean(medians)
}

func line(entries []string) string { return "| " + strings.Join(entries, " | ") + " |" }

func figure(value float64) string {
	if value < 100 {
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}

func ratio(contender int, value float64) string {
	switch {
	case contender == 0:
		return ""
	case value < 10:
		return fmt.Sprintf(" **%.2f×**", value)
	default:
		return fmt.Sprintf(" **%.1f×**", value)
	}
}
