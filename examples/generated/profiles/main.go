// Profiles serves a page for each user, and stays quick when it gets more requests than it can serve.
//
//	go run ./examples/generated/profiles
//	curl http://127.0.0.1:8080/users/7
//
// A page takes two calls of a backend, of which the program serves a mock itself. The first loads the
// user: requests that arrive together share one call, which has each id once. The second renders the
// page, and the service finds out how many of those the backend can do at a time. A request that has
// waited 100 ms for either gets 503 with Retry-After.
//
// On SIGTERM or Ctrl-C it finishes the requests under way. The exit status is 1 if the service failed,
// and 2 for wrong arguments.
package main

//go:generate go tool poolgen

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "the `address` to serve pages on")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "usage: profiles [-listen address]")
		os.Exit(exitUsage)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process

	listener, err := net.Listen("tcp", *listen)
	if err == nil {
		slog.Info("listening", "address", listener.Addr())
		err = serve(ctx, listener)
	}
	if err != nil {
		slog.Error("stopped", "error", err)
		os.Exit(exitFailed)
	}
}

// serve answers requests until ctx ends.
func serve(ctx context.Context, listener net.Listener) error {
	address, stopDemo, err := serveDemo()
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer stopDemo()
	transport := &http.Transport{MaxIdleConnsPerHost: 512} // the default of 2 would redial for most calls
	s, err := newService(&backend{url: address, http: &http.Client{Transport: transport}})
	if err != nil {
		return errors.Join(err, listener.Close())
	}

	server := &http.Server{Handler: s.routes(), ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	// The server stops first, so that requests under way still find the pools open.
	err = errors.Join(err, server.Shutdown(context.WithoutCancel(ctx)))
	return errors.Join(err, s.close())
}
