// Demo serves pooldebug's page over generated pools under synthetic load, some healthy and one in
// each kind of trouble, until it is interrupted. It prints the page's URL.
//
//	go -C contrib/pooldebug run ./demo
//	curl http://127.0.0.1:6060/debug/pools/
//
// The diagnoses appear within the first 40 seconds. The flag -addr changes the address, and
// -extra 200 adds 200 idle pools.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

//go:generate go tool poolgen

const pagePath = "/debug/pools/"

func main() {
	addr := flag.String("addr", "127.0.0.1:6060", "the `address` to listen on; port 0 picks a free one")
	extra := flag.Uint("extra", 0, "add this `number` of idle pools")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := serve(ctx, *addr, *extra, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

// serve prints the page's URL to out, and serves the page until ctx ends.
func serve(ctx context.Context, addr string, extra uint, out io.Writer) error {
	d, err := startDemo(extra)
	if err != nil {
		return err
	}
	defer d.stop()

	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return fmt.Errorf("%w (choose another address with -addr)", err)
	}
	fmt.Fprintf(out, "http://%s%s\n", listener.Addr(), pagePath)

	mux := http.NewServeMux()
	mux.Handle(pagePath, d.page)
	mux.Handle("/{$}", http.RedirectHandler(pagePath, http.StatusFound))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
		return server.Close()
	}
}
