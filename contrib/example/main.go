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
	"sync"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/contrib/poolprom"
)

type options struct {
	url, listen string
	every       time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.url, "url", "", "the `URL` of a NATS server or cluster, in place of an embedded one")
	flag.StringVar(&o.listen, "listen", "127.0.0.1:2112", "the `address` of /metrics")
	flag.DurationVar(&o.every, "every", 20*time.Millisecond, "how often to publish a task; 0 for never")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "unexpected argument %q: give a server with -url\n", flag.Arg(0))
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, stop) // a second signal does not wait for the running tasks
	if err := run(ctx, o, slog.Default()); err != nil {
		slog.Error("stopped", "error", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, log *slog.Logger) (err error) {
	if o.url == "" {
		var stop func() error
		o.url, stop, err = startEmbedded()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	conn, err := nats.Connect(o.url, nats.MaxReconnects(-1))
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	queue, err := poolnats.Open(ctx, js, poolnats.Config[invoice]{
		Name:     "invoices",
		Attempts: 3,
		Logger:   log,
		Key:      func(inv invoice) string { return inv.To }, // each address gets its invoices in order
	})
	if err != nil {
		return err
	}

	pool, err := newInvoicePool()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pool.Close()) }()
	metrics, err := serveMetrics(o.listen, pool, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, metrics.Close()) }()
	log.Info("running", "nats", conn.ConnectedUrlRedacted(), "metrics", "http://"+metrics.Addr+"/metrics")

	ctx, cancel := context.WithCancel(ctx)
	var publisher sync.WaitGroup
	defer publisher.Wait()
	defer cancel()
	if o.every > 0 {
		publisher.Go(func() { issueInvoices(ctx, queue, o.every, log) })
		publisher.Go(func() { replayLetters(ctx, queue, log) })
	}
	return queue.Consume(ctx, pool)
}

func serveMetrics(address string, pool poolprom.Pool, log *slog.Logger) (*http.Server, error) {
	registry := prometheus.NewRegistry()
	if _, err := poolprom.Register(registry, pool); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	server := &http.Server{Addr: listener.Addr().String(), Handler: mux, ReadTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("no longer serving metrics", "error", err)
		}
	}()
	return server, nil
}
