//go:build withpools

package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// reading is one figure, labelled with its contender and cell.
type reading struct {
	label string
	value float64
}

// compared returns the contenders that are generated pools, less the one that is too slow to repeat.
// Beside rivals their names start with "poolgen", and a workload without that name has no rivals.
func (w workload) compared() []contender {
	named := func(c contender) bool { return strings.HasPrefix(c.name, "poolgen") }
	hasRivals := slices.ContainsFunc(w.contenders, named)
	return slices.DeleteFunc(slices.Clone(w.contenders), func(c contender) bool {
		return hasRivals && !named(c) || c.name == w.tooSlowToCompare
	})
}

// printRaw runs the generated pools once in each cell, and prints a line for each reading.
// Warming up would double the time of a comparison, whose sides are equally cold.
func printRaw(selected []workload, out io.Writer) error {
	spinsPerNanosecond() // or the first cell would pay for it
	for _, w := range selected {
		for _, who := range w.compared() {
			for _, c := range w.cells {
				runtime.GC()
				value, err := who.run(c)
				if err != nil {
					return fmt.Errorf("%s, %s, %s: %w", w.name, who.name, c.label, err)
				}
				fmt.Fprintf(out, "%s; %s\t%g\n", who.name, c.label, value)
			}
		}
	}
	return nil
}

func parseRaw(output string) ([]reading, error) {
	var readings []reading
	for line := range strings.Lines(output) {
		label, text, _ := strings.Cut(strings.TrimSpace(line), "\t")
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, fmt.Errorf("%q is not a reading: %w", line, err)
		}
		readings = append(readings, reading{label, value})
	}
	return readings, nil
}
