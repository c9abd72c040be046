package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// serve accepts events until ctx ends. Those that it has not delivered within grace after that go to leftovers.
func serve(ctx context.Context, listener net.Listener, c *courier, grace time.Duration, leftovers io.Writer) error {
	pool, err := newDeliveryPool(c)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: intake(pool), ReadTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	// The server stops first, so that requests under way still find the pool open.
	if server.Shutdown(deadline) != nil {
		err = errors.Join(err, server.Close())
	}
	return errors.Join(err, drain(deadline, pool, leftovers))
}

// drain delivers until ctx ends, and then writes out the events that were cut off or still queued.
func drain(ctx context.Context, pool *deliveryPool, leftovers io.Writer) error {
	events, err := pool.Drain(ctx)
	if len(events) == 0 {
		return err
	}
	out := json.NewEncoder(leftovers)
	for _, e := range events {
		if err := out.Encode(e); err != nil {
			return err
		}
	}
	return fmt.Errorf("out of time, with %d events not delivered", len(events))
}
