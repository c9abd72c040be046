// Webhook accepts events over HTTP and delivers them to one URL, in order for each account.
//
//	go run ./examples/generated/webhook -to http://127.0.0.1:9000/hook
//	curl -d '{"paid": 12}' http://127.0.0.1:8080/accounts/acme/events
//
// It answers 202 once an event is accepted, and 503 if too many are waiting. Each event is posted once,
// as {"account": "acme", "data": {"paid": 12}}, and is logged if that fails. A slow account holds up
// only its own events, though all accounts share the queue's capacity.
//
// On SIGTERM or Ctrl-C it stops listening and goes on delivering for as long as -drain allows. Then it
// cuts off the deliveries under way, and prints their events and those that it never tried on standard
// output, one JSON object to a line and in order for each account. The receiver may have had one that
// was cut off. The exit status is 1 if time ran out or the service failed, and 2 for bad flags.
package main

//go:generate go tool poolgen

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	// A second signal ends the process without waiting for the drain.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	flags := flag.NewFlagSet("webhook", flag.ContinueOnError)
	flags.SetOutput(stderr)
	to := flags.String("to", "", "the `URL` to deliver events to (required)")
	listen := flags.String("listen", "127.0.0.1:8080", "the `address` to accept events on")
	drain := flags.Duration("drain", 10*time.Second, "how long to go on delivering after SIGTERM")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return exitOK
	} else if err != nil {
		return exitUsage
	}
	if !isHTTP(*to) || flags.NArg() > 0 {
		fmt.Fprintln(stderr, "webhook: give -to an http or https URL, and no arguments after the flags")
		flags.Usage()
		return exitUsage
	}

	log := slog.New(slog.NewTextHandler(stderr, nil))
	listener, err := net.Listen("tcp", *listen)
	if err == nil {
		log.Info("listening", "address", listener.Addr())
		err = serve(ctx, listener, newCourier(*to, log), *drain, stdout)
	}
	if err != nil {
		log.Error("stopped", "error", err)
		return exitFailed
	}
	return exitOK
}

func isHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}
