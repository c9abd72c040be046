// Prompts sends a file of prompts to a metered API, and writes the answers in the same order.
//
//	prompts [-api URL] [-budget 90000] prompts.jsonl answers.jsonl
//
// Without -api, the program serves a mock of one itself:
//
//	seq 2000 | sed 's/.*/{"prompt": "question &"}/' > /tmp/prompts.jsonl
//	go run ./examples/generated/prompts /tmp/prompts.jsonl /tmp/answers.jsonl
//
// It finds out how many requests the API takes at a time, keeps within a budget of tokens, obeys
// Retry-After, and waits for an outage to end. It sends nothing if a line of the input is bad.
//
// Each prompt gets one line of output, with its answer or with the error that it ended in. After Ctrl-C
// or a crash, the same command carries on from the last whole line. Answers that were still waiting
// for an earlier one are then asked for again.
//
// The exit status is 1 if the job or one of its prompts failed, 2 for wrong arguments, and 130 after Ctrl-C.
package main

//go:generate go tool poolgen

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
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
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns // the default of 2 would redial for most requests
	os.Exit(run(ctx, os.Args[1:], transport, os.Stderr))
}

func run(ctx context.Context, args []string, transport http.RoundTripper, stderr io.Writer) int {
	flags := flag.NewFlagSet("prompts", flag.ContinueOnError)
	flags.SetOutput(stderr)
	api := flags.String("api", "", "the API's `URL`; without it, a mock that the program serves itself")
	budget := flags.Int64("budget", 90000, "how many `tokens` to use in a minute")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return exitOK
	} else if err != nil {
		return exitUsage
	}
	if flags.NArg() != 2 || *budget < 1 || *api != "" && !isHTTP(*api) {
		fmt.Fprintln(stderr, "usage: prompts [-api http://...] [-budget 1 or more] prompts.jsonl answers.jsonl")
		return exitUsage
	}
	if *api == "" {
		address, stop, err := serveDemo()
		if err != nil {
			fmt.Fprintln(stderr, err)
			return exitFailed
		}
		defer stop()
		*api = address
	}

	log := slog.New(slog.NewTextHandler(stderr, nil))
	c := &client{url: *api, http: &http.Client{Transport: transport}, log: log}
	pool, err := newAskPool(c, pools.WithLogger(log), pools.WithWeightRate(*budget, time.Minute, *budget))
	if err == nil {
		err = answerFile(ctx, pool, flags.Arg(0), flags.Arg(1), stderr)
		err = errors.Join(err, pool.Close())
	}
	switch {
	case err == nil:
		return exitOK
	case ctx.Err() != nil:
		fmt.Fprintf(stderr, "%v; run the same command to carry on\n", context.Cause(ctx))
		return exitInterrupted
	}
	fmt.Fprintln(stderr, err)
	return exitFailed
}

func isHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}
