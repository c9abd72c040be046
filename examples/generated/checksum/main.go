// Checksum prints the SHA-256 of every regular file below the given paths, hashing them in parallel.
//
//	checksum [PATH...]
//
// The default path is the current folder. For each path the output is that of
//
//	find -H PATH -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum
//
// so "sha256sum --check" reads it. What cannot be read is reported on standard error and the rest
// goes on. The exit status is 1 after such a failure, and 130 after Ctrl-C.
package main

//go:generate go tool poolgen

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
)

const (
	exitOK          = 0
	exitFailed      = 1
	exitInterrupted = 130 // what a shell reports for SIGINT
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	// A second Ctrl-C ends the process, should a read hang.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, paths []string, stdout, stderr io.Writer) (status int) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	report := func(err error) {
		fmt.Fprintln(stderr, "checksum:", err)
		status = exitFailed
	}

	if err := printSums(ctx, paths, stdout, report); err != nil {
		report(err)
		if ctx.Err() != nil {
			return exitInterrupted
		}
	}
	return status
}

// printSums gives report the error of each unreadable file, and returns one only if it has to stop.
func printSums(ctx context.Context, paths []string, stdout io.Writer, report func(error)) error {
	pool, err := newHashPool()
	if err != nil {
		return err
	}
	defer pool.Close() //nolint:errcheck // Map has yielded every failure.

	// Map keeps the order of the walk and runs only this far ahead of the output, so memory stays flat.
	// The window is wide enough for the other workers to go on while one hashes a large file.
	const window = 1024

	out := bufio.NewWriter(stdout)
	for item, err := range pool.Map(ctx, walk(paths), window) {
		if ctx.Err() != nil {
			return cmp.Or(out.Flush(), context.Cause(ctx))
		}
		if err != nil {
			report(err)
			continue
		}
		if _, err := out.WriteString(formatLine(item.Result, item.Task.path)); err != nil {
			return err
		}
	}
	return out.Flush()
}
