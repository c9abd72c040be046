// Bench times generated pools beside other ways to run the same tasks.
//
// Usage:
//
//	go run . [-workloads tiny,...] [-rounds n] [-write ../../docs]
//
// It prints a Markdown table for each workload. With -write it also replaces those
// tables in performance.md, and the chart in performance.svg, in that folder.
//
// A workload is one kind of work, the cells in which it is measured, and the
// contenders that do it. Each round runs every contender once in every cell, so
// that a slow spell of the machine falls on all alike. Compare figures only within
// one run.
//
// To add a workload, declare it in a workload_*.go file, list it in [workloads] and
// give it a pair of markers in performance.md. The tests then cover it.
package main

//go:generate go tool poolgen

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(args []string, out io.Writer) error {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	names := flags.String("workloads", workloadNames(), "comma-separated `names` of the workloads to run")
	rounds := flags.Int("rounds", 11, "timed runs of each contender in each cell")
	docs := flags.String("write", "", "the `folder` of the page and chart to update")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: select workloads with -workloads", flags.Arg(0))
	case *rounds < 1:
		return errors.New("-rounds must be positive")
	}
	selected, err := selectWorkloads(*names)
	if err != nil {
		return err
	}

	fmt.Fprintf(out, "%s %s/%s, GOMAXPROCS %d\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	for _, w := range selected {
		r, err := measure(w, *rounds)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "\n## %s\n\n%s", w.name, r.table())
		if *docs != "" {
			if err := publish(*docs, r); err != nil {
				return err
			}
		}
	}
	return nil
}
