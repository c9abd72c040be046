package main

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// startReceiver runs the far end on loopback and returns its URL. The status of each delivery is answer's.
func startReceiver(t *testing.T, answer func(context.Context, event) int) string {
	t.Helper()
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var e event
		// Only after reading to the end does the server notice that a client has left.
		body, err := io.ReadAll(r.Body)
		if err != nil || json.Unmarshal(body, &e) != nil {
			t.Errorf("received %q, %v; want an event", body, err)
		}
		w.WriteHeader(answer(r.Context(), e))
	}))
	t.Cleanup(receiver.Close)
	return receiver.URL
}

type outcome struct {
	leftovers, log string
	err            error
}

// startService runs the service on loopback. It returns the address, and a function that acts as SIGTERM and waits.
func startService(t *testing.T, to string, grace time.Duration) (address string, stop func() outcome) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var leftovers, log strings.Builder
	c := newCourier(to, slog.New(slog.NewTextHandler(&log, nil)))
	done := make(chan error)
	go func() { done <- serve(ctx, listener, c, grace, &leftovers) }()
	stop = sync.OnceValue(func() outcome {
		cancel()
		err := <-done
		return outcome{leftovers.String(), log.String(), err}
	})
	t.Cleanup(func() { stop() })
	return listener.Addr().String(), stop
}

// post sends an event to the service, and checks the status of the answer.
func post(t *testing.T, address, account, data string, want int) http.Header {
	t.Helper()
	response, err := http.Post("http://"+address+"/accounts/"+account+"/events", "application/json", strings.NewReader(data))
	check(t, err)
	check(t, response.Body.Close())
	if response.StatusCode != want {
		t.Fatalf("posting %.20q for %s: got %s, want %d", data, account, response.Status, want)
	}
	return response.Header
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
