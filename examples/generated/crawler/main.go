// Crawler follows the links of web sites, and prints the status and address of each page it gets.
//
//	crawler [-rate 5] [-pages 1000] [URL...]
//
// It stays on the hosts of the given URLs. Without any, it crawls a small site that it serves itself.
// A host gets two requests at a time and five a second, and none while its Retry-After lasts. It
// does not read robots.txt, so point it only at sites that you may crawl.
//
// A failure that may pass is tried four times in all. The exit status is 1 if a page failed for good,
// 2 for wrong arguments, and 130 after Ctrl-C.
package main

//go:generate go tool poolgen

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process
	os.Exit(run(ctx, os.Args[1:], http.DefaultTransport, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, transport http.RoundTripper, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("crawler", flag.ContinueOnError)
	flags.SetOutput(stderr)
	rate := flags.Int("rate", 5, "requests a second, for each host")
	maxPages := flags.Int64("pages", 1000, "the most pages to visit")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return exitOK
	} else if err != nil {
		return exitUsage
	}
	report := log.New(stderr, "crawler: ", 0)
	if *rate < 1 || *maxPages < 1 {
		report.Print("-rate and -pages must be positive")
		return exitUsage
	}

	addresses := flags.Args()
	if len(addresses) == 0 {
		address, stop, err := serveDemo()
		if err != nil {
			report.Print(err)
			return exitFailed
		}
		defer stop()
		addresses = []string{address}
	}
	seeds, err := parseSeeds(addresses)
	if err != nil {
		report.Print(err)
		return exitUsage
	}

	c := newCrawler(seeds, *maxPages, transport, log.New(stdout, "", 0), report)
	if c.pool, err = newFetchPool(c, pools.WithKeyRate(*rate, time.Second, 1)); err == nil {
		err = c.crawl(ctx, seeds)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		report.Print(err)
		return exitInterrupted
	case err != nil:
		report.Print(err)
		return exitFailed
	case c.pool.Stats().Failed > 0:
		return exitFailed
	}
	return exitOK
}

// crawl returns when no page is left or ctx ends, with the pool closed.
func (c *crawler) crawl(ctx context.Context, seeds []page) error {
	err := c.visit(ctx, seeds)
	// Close would also wait for every link, but Drain stops at the end of ctx and returns what is left.
	if left, cut := c.pool.Drain(ctx); cut != nil {
		err = fmt.Errorf("%w, with %d pages not fetched", context.Cause(ctx), len(left))
	}
	if c.found.Load() > c.maxPages {
		c.report.Printf("stopped at the limit of %d pages", c.maxPages)
	}
	return err
}
