// Ingester posts the JSON lines of its standard input to a sink, in batches.
//
//	ingester [-to URL] [-grace 10s] < records.jsonl > set-aside.jsonl
//
// The sink gets up to 500 lines in a request. It answers 204 if it has stored them all, or else 200
// with an entry for each line, such as [{"status": 201}, {"status": 422, "error": "no id"}]. Without
// -to, the program serves a sink of its own, which fails now and then and wants an "id":
//
//	printf '{"id":1}\n{"name":"x"}\noops\n' | go run ./examples/generated/ingester
//
// Reading waits while 16 MiB of records are on their way. A failure that may pass is tried six times
// in all, so a record may arrive twice, or out of order. A record that is not stored is set aside: it
// goes to standard output, and its line number and the reason to standard error. Of a line above
// 1 MiB there is only that report.
//
// Ctrl-C or SIGTERM stops the reading. What has been read has the time of -grace to be stored, and is
// then set aside. The exit status is 130 after that, 1 if a line was not stored, and 2 for wrong arguments.
package main

//go:generate go tool poolgen

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"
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
	os.Exit(run(ctx, os.Args[1:], http.DefaultTransport, os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, transport http.RoundTripper, stdin io.Reader, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("ingester", flag.ContinueOnError)
	flags.SetOutput(stderr)
	sink := flags.String("to", "", "the sink's `URL`; without it, one that the program serves itself")
	grace := flags.Duration("grace", 10*time.Second, "how long storing may go on after a signal")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return exitOK
	} else if err != nil {
		return exitUsage
	}
	report := log.New(stderr, "ingester: ", 0)
	if flags.NArg() > 0 {
		report.Print("records are read from standard input, not from arguments")
		return exitUsage
	}
	if *sink == "" {
		address, stop, err := serveDemo()
		if err != nil {
			report.Print(err)
			return exitFailed
		}
		defer stop()
		report.Print("no -to, so the records go to a demonstration that keeps none")
		*sink = address
	} else if u, err := url.Parse(*sink); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		report.Print("-to must be an http or https URL")
		return exitUsage
	}

	in := newIngester(*sink, transport, log.New(stdout, "", 0), report)
	pool, err := newStorePool(in)
	if err != nil {
		report.Print(err)
		return exitFailed
	}
	err = in.read(ctx, pool, stdin)
	in.finish(ctx, pool, *grace)
	if err != nil {
		report.Print(err)
	}

	stats, notStored := pool.Stats(), in.notStored.Load()
	report.Printf("%d stored, %d not", stats.Completed-stats.Failed, notStored)
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case err != nil || notStored > 0:
		return exitFailed
	}
	return exitOK
}

// finish closes the pool once each record is stored or set aside. That takes at most grace after ctx ends.
func (in *ingester) finish(ctx context.Context, pool *storePool, grace time.Duration) {
	_ = pool.WaitIdle(ctx) // the grace counts from the end of ctx
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	left, _ := pool.Drain(deadline) // whose error says no more than left does
	for _, r := range left {
		in.setAside(r, errors.New("not stored in time"))
	}
}
