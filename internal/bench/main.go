// Bench times generated pools beside other ways to run the same tasks.
//
// Usage:
//
//	go run . [-workloads tiny,...] [-rounds n] [-tasks n]
//
// A workload is one kind of work, the cells in which it is measured, and the
// contenders that do it. Each round runs every contender once in every cell, so
// that a slow spell of the machine falls on all alike. Compare figures only within
// one run.
//
// To add a workload, write a workload_*.go file and list it in [workloads]. To add
// a rival, write a contender_*.go file and list it in the workloads that it can do.
// The tests then cover it.
package main

//go:generate go tool poolgen

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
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
	tasks := flags.Int("tasks", 0, "tasks in each run, or 0 for the workload's own number")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: select workloads with -workloads", flags.Arg(0))
	case *rounds < 1:
		return errors.New("-rounds must be positive")
	case *tasks < 0:
		return errors.New("-tasks must not be negative")
	}
	selected, err := selectWorkloads(*names)
	if err != nil {
		return err
	}

	printMethod(out, *rounds)
	for _, w := range selected {
		if *tasks > 0 {
			w.tasks = *tasks
		}
		rows, err := measure(w, *rounds)
		if err != nil {
			return err
		}
		if err := printTable(out, w, rows); err != nil {
			return err
		}
	}
	return nil
}
