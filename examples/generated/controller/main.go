// Controller keeps a folder a mirror of the files in another, as a Kubernetes controller keeps the
// world in line with its objects.
//
//	controller [-resync 1m] [-once] SOURCE MIRROR
//
// Each line of standard input names a file of SOURCE that may have changed. For example:
//
//	inotifywait -mq -e close_write,move,delete --format %f docs | go run ./examples/generated/controller docs /tmp/mirror
//
// However many events name a file, it is queued once and has one worker at a time. A file that fails
// backs off without holding up the others, until it succeeds. The resync looks at every file, at the
// start and then periodically, and so makes up for lost events and for changes to MIRROR.
//
// It mirrors the regular files at the top of SOURCE, but for those whose name begins with a dot. Since
// it removes files from MIRROR, that must be new, empty or a mirror from an earlier run.
//
// It runs until Ctrl-C or SIGTERM, and then exits with 0. With -once it reads no events, gives each
// file three attempts and exits: with 1 if any failed, or 130 if interrupted. Wrong arguments give 2.
package main

//go:generate go tool poolgen

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	exitOK          = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130 // what a shell reports for SIGINT
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("controller", flag.ContinueOnError)
	flags.SetOutput(stderr)
	resync := flags.Duration("resync", time.Minute, "how often to look at every file")
	once := flags.Bool("once", false, "look at every file once, and exit")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return exitOK
	} else if err != nil {
		return exitUsage
	}
	report := log.New(stderr, "controller: ", 0)
	if flags.NArg() != 2 || *resync <= 0 {
		report.Print("give the folders SOURCE and MIRROR, and a positive -resync if any")
		return exitUsage
	}
	m, err := openMirror(flags.Arg(0), flags.Arg(1))
	if err != nil {
		report.Print(err)
		return exitUsage
	}
	defer m.close()

	c := &controller{mirror: m, out: log.New(stdout, "", 0), report: report}
	if c.pool, err = newSyncPool(c); err != nil {
		report.Print(err)
		return exitFailed
	}
	if *once {
		err = c.runOnce(ctx)
	} else {
		err = c.runUntilStopped(ctx, stdin, *resync)
	}
	// What is still queued need not be kept, since the next start looks at every file.
	c.pool.ShutdownNow()
	err = errors.Join(err, c.pool.Close())

	switch {
	case err != nil && ctx.Err() != nil:
		report.Print(context.Cause(ctx))
		return exitInterrupted
	case err != nil:
		report.Print(err)
		return exitFailed
	case *once && c.pool.Stats().Failed > 0:
		return exitFailed
	}
	return exitOK
}

func (c *controller) runOnce(ctx context.Context) error {
	// With unbounded attempts, one hopeless file would keep WaitIdle from returning.
	if err := c.pool.Configure(pools.WithRetry(3, 100*time.Millisecond, time.Second)); err != nil {
		return err
	}
	if err := c.pool.Execute(ctx, everyFile); err != nil {
		return err
	}
	return c.pool.WaitIdle(ctx)
}

func (c *controller) runUntilStopped(ctx context.Context, events io.Reader, resync time.Duration) error {
	// The queue is unbounded, so there is no wait for ctx to cut short.
	if _, err := c.pool.ScheduleAtFixedRate(context.WithoutCancel(ctx), everyFile, 0, resync); err != nil {
		return err
	}
	// Nothing waits for this goroutine, since a read of standard input cannot be interrupted.
	go func() {
		if err := c.watch(ctx, events); err != nil && ctx.Err() == nil {
			c.report.Printf("reading events: %v; only the resync goes on", err)
		}
	}()
	<-ctx.Done()
	return nil
}
