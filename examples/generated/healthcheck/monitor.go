package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

type monitor struct {
	client *http.Client

	mu  sync.Mutex
	out io.Writer
}

// check polls t once, and prints its state if that has changed.
func (m *monitor) check(ctx context.Context, t *target) {
	err := m.get(ctx, t)
	if ctx.Err() != nil {
		return // cut off by the shutdown, which says nothing about t
	}
	state, reason := "up", ""
	if err != nil {
		state, reason = "down", fmt.Sprintf(": %q", err)
	}
	if state != t.state {
		t.state = state
		m.mu.Lock()
		defer m.mu.Unlock()
		fmt.Fprintf(m.out, "%s %s is %s%s\n", time.Now().Format(time.TimeOnly), t.url.Redacted(), state, reason)
	}
}

// list prints the checks in progress. It reads only what a check never changes of its target.
func (m *monitor) list(runs []pools.Run[*target]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	fmt.Fprintf(m.out, "checks in progress: %d\n", len(runs))
	for _, run := range runs {
		fmt.Fprintf(m.out, "  %s for %v\n", run.Task.url.Redacted(), time.Since(run.Started).Round(time.Millisecond))
	}
}

func (m *monitor) get(ctx context.Context, t *target) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.url.String(), nil)
	if err != nil {
		return err
	}
	response, err := m.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("status %d", response.StatusCode)
	}
	return nil
}
