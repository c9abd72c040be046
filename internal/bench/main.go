//go:build withpools

package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(args []string, out io.Writer) error {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	names := flags.String("workloads", "", "comma-separated `names` of the workloads to run, if not all of "+workloadNames(workloads))
	rounds := flags.Int("rounds", 11, "timed runs of each contender in each cell")
	docs := flags.String("write", "", "the `folder` of the page and chart to update")
	raw := flags.Bool("raw", false, "run only the generated pools, once, and print the bare figures")
	sides := flags.String("compare", "", "compare the two builds in this `folder` from scripts/compare-speed")
	profile := flags.String("cpuprofile", "", "write a CPU profile to this `file`")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: select workloads with -workloads", flags.Arg(0))
	case *rounds < 1:
		return errors.New("-rounds must be positive")
	case *docs != "" && (*raw || *sides != ""):
		return errors.New("-write needs the whole tables, which -raw and -compare do not measure")
	}
	known := slices.Clone(workloads)
	if *raw || *sides != "" {
		// These use one build for all workloads, in which no lock is timed.
		known = slices.DeleteFunc(known, func(w workload) bool { return w.tag == timedLockTag })
	}
	if *sides != "" {
		known = append(known, generating)
	}
	selected, err := selectWorkloads(known, cmp.Or(*names, workloadNames(known)))
	if err != nil {
		return err
	}
	if *sides != "" && *names == "" {
		selected = slices.DeleteFunc(selected, func(w workload) bool { return w.onlyByName })
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if *raw {
		return printRaw(selected, out)
	}

	fmt.Fprintf(out, "%s %s/%s, GOMAXPROCS %d\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	if *sides != "" {
		return compareSides(*sides, selected, *rounds, out)
	}
	for _, w := range selected {
		if w.tag != "" && !builtWith(w.tag) {
			if err := runInOwnBuild(w, *rounds, *docs, out); err != nil {
				return err
			}
			continue
		}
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
