// Du prints how many bytes the regular files at or below each path hold, reading folders in parallel.
//
//	du [-workers N] [PATH...]
//
// The default path is the current folder. Du follows no symbolic link, unless an argument names one
// with a slash at its end. It adds up lengths and not blocks, and counts a file once for each hard link.
//
// What cannot be read is reported on standard error and left out of the sum. The exit status is 1
// after such a failure, 2 for wrong arguments, and 130 after Ctrl-C.
package main

//go:generate go tool poolgen

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"

	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	exitOK          = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130 // what a shell reports for SIGINT
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	// A second Ctrl-C ends the process, should a read hang.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("du", flag.ContinueOnError)
	flags.SetOutput(stderr)
	workers := flags.Int("workers", runtime.GOMAXPROCS(0), "how many folders to read at a time")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return exitOK
	} else if err != nil {
		return exitUsage
	}
	paths := flags.Args()
	if len(paths) == 0 {
		paths = []string{"."}
	}

	report := log.New(stderr, "du: ", 0)
	m := &meter{report: report}
	pool, err := newFolderPool(m, pools.WithWorkers(*workers, *workers))
	if err != nil {
		report.Print(err)
		return exitUsage
	}
	defer pool.Close() //nolint:errcheck // Call and InvokeAll have returned every failure.
	m.pool = pool

	err = printSizes(ctx, m, paths, stdout)
	switch {
	case err != nil && ctx.Err() != nil:
		report.Print(context.Cause(ctx))
		return exitInterrupted
	case err != nil:
		report.Print(err)
		return exitFailed
	case m.incomplete.Load():
		return exitFailed
	}
	return exitOK
}

// printSizes prints a line for each path that exists, and returns an error only if it has to stop.
func printSizes(ctx context.Context, m *meter, paths []string, stdout io.Writer) error {
	for _, path := range paths {
		info, err := os.Lstat(path)
		if err != nil {
			m.leaveOut(err)
			continue
		}
		size, err := m.measure(ctx, path, info)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(stdout, "%d\t%s\n", size, path); err != nil {
			return err
		}
	}
	return nil
}
