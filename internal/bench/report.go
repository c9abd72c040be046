package main

import (
	"fmt"
	"io"
	"runtime"
	"text/tabwriter"
)

func printMethod(out io.Writer, rounds int) {
	fmt.Fprintf(out, "%s %s/%s, %d CPUs, GOMAXPROCS %d\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.GOMAXPROCS(0))
	fmt.Fprintf(out, "ns per task with P producers and W workers: the median of %d rounds ± half the interquartile range\n", rounds)
	fmt.Fprintln(out, "ratio: a rival's median over the generated pool's; above 1, the generated pool is faster")
}

// printTable gives each cell a column, and each contender a line of times and, if
// it is a rival, one of ratios.
func printTable(out io.Writer, w workload, rows []row) error {
	fmt.Fprintf(out, "\n%s: %s (%d tasks a run)\n", w.name, w.about, w.tasks)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, r := range rows {
		fmt.Fprintf(table, "\t%v", r.cell)
	}
	fmt.Fprintln(table, "\tgeomean\t")

	for i, who := range w.contenders {
		var medians []float64
		fmt.Fprint(table, who.name)
		for _, r := range rows {
			s := r.samples[i]
			medians = append(medians, s.median())
			fmt.Fprintf(table, "\t%.1f ±%.0f%%", s.median(), 100*s.spread())
		}
		fmt.Fprintf(table, "\t%.1f\t\n", geometricMean(medians))
		if i > 0 {
			printRatios(table, rows, i)
		}
	}
	return table.Flush()
}

func printRatios(table io.Writer, rows []row, rival int) {
	var ratios []float64
	fmt.Fprint(table, "ratio")
	for _, r := range rows {
		ratio := r.samples[rival].median() / r.samples[0].median()
		ratios = append(ratios, ratio)
		fmt.Fprintf(table, "\t%.2f", ratio)
	}
	fmt.Fprintf(table, "\t%.2f\t\n", geometricMean(ratios))
}
