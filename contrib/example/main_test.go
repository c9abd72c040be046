package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"testing"
	"time"
)

type entry struct{ Msg, NATS, Metrics string }

// entries is a log's destination.
type entries chan entry

func (to entries) Write(line []byte) (int, error) {
	var e entry
	err := json.Unmarshal(line, &e)
	to <- e
	return len(line), err
}

// start runs a copy until the test ends, and returns where it listens.
func start(t *testing.T, o options) entry {
	log, ended := make(entries, 1000), make(chan error, 1)
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	o.listen = "127.0.0.1:0"
	go func() { ended <- run(ctx, o, slog.New(slog.NewJSONHandler(log, nil))) }()
	select {
	case err := <-ended:
		cancel()
		t.Fatal(err)
		return entry{}
	case first := <-log:
		t.Cleanup(func() {
			cancel()
			if err := <-ended; err != nil {
				t.Error(err)
			}
		})
		return first
	}
}

func TestTwoCopiesShareTheWork(t *testing.T) {
	first := start(t, options{every: time.Millisecond})
	second := start(t, options{url: first.NATS})

	hasRun := regexp.MustCompile(`(?m)^poolgen_task_run_seconds_count\{pool="invoice"\} [1-9]`)
	deadline := time.Now().Add(time.Minute)
	for _, url := range []string{first.Metrics, second.Metrics} {
		for page := []byte(nil); !hasRun.Match(page); time.Sleep(10 * time.Millisecond) {
			response, err := http.Get(url)
			if err != nil {
				t.Fatal(err)
			}
			page, err = io.ReadAll(response.Body)
			if err = errors.Join(err, response.Body.Close()); err != nil || time.Now().After(deadline) {
				t.Fatalf("%s shows no task: %v\n%s", url, err, page)
			}
		}
	}
}

func TestItSendsADelayedTaskAndReplaysALetter(t *testing.T) {
	log, ended := make(entries, 1000), make(chan error, 1)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewJSONHandler(log, nil)))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	go func() {
		ended <- run(ctx, options{listen: "127.0.0.1:0", every: 20 * time.Millisecond}, slog.Default())
	}()

	missing := map[string]bool{"sending the delayed reminder": true, "replayed a dead letter": true}
	for {
		select {
		case e := <-log:
			if delete(missing, e.Msg); len(missing) == 0 {
				cancel()
			}
		case err := <-ended:
			if err != nil || len(missing) > 0 {
				t.Errorf("it ended with %v, and never logged %v", err, missing)
			}
			return
		}
	}
}
