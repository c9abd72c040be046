package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// lines passes on each line that is written to it.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

// watch runs the program until stop, which returns whatever it printed unread.
func watch(t *testing.T, timeout time.Duration, args ...string) (out lines, stop func() []string) {
	return watchWith(t, nil, timeout, args...)
}

func watchWith(t *testing.T, requests <-chan os.Signal, timeout time.Duration, args ...string) (out lines, stop func() []string) {
	ctx, interrupt := context.WithCancel(t.Context())
	out = make(lines, 100)
	go func() {
		defer close(out)
		if err := run(ctx, args, timeout, requests, out); err != nil {
			t.Error(err)
		}
	}()
	return out, func() (unread []string) {
		interrupt()
		for line := range out {
			unread = append(unread, line)
		}
		return unread
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestPrintsOnlyChangesAndKeepsEachInterval(t *testing.T) {
	var oftenPolls, seldomPolls atomic.Int32
	often := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if n := oftenPolls.Add(1); n > 3 && n <= 6 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	seldom := serve(t, func(http.ResponseWriter, *http.Request) { seldomPolls.Add(1) })

	out, stop := watch(t, time.Minute, "1ms="+often, "1h="+seldom+"/?a=b")
	got := map[string]string{}
	for range 4 {
		_, line, _ := strings.Cut(<-out, " ")
		address, state, _ := strings.Cut(line, " is ")
		got[address] += state
	}
	if unread := stop(); got[often] != "up\ndown: \"status 503\"\nup\n" || got[seldom+"/?a=b"] != "up\n" || unread != nil {
		t.Errorf("printed %q and then %q", got, unread)
	}
	if n := seldomPolls.Load(); n != 1 {
		t.Errorf("the hourly URL was polled %d times", n)
	}
}

func TestAServerThatDoesNotAnswerInTimeIsDown(t *testing.T) {
	out, stop := watch(t, time.Millisecond, serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer stop()
	if line := <-out; !strings.Contains(line, "is down") {
		t.Errorf("printed %q", line)
	}
}

func TestAnInterruptAbandonsACheckSilently(t *testing.T) {
	polled := make(chan struct{})
	_, stop := watch(t, time.Hour, serve(t, func(_ http.ResponseWriter, r *http.Request) {
		close(polled)
		<-r.Context().Done()
	}))
	<-polled
	if unread := stop(); unread != nil {
		t.Errorf("printed %q", unread)
	}
}

// transport answers requests without a network, which fake time cannot wait for.
type transport func(*http.Request)

func (visit transport) RoundTrip(r *http.Request) (*http.Response, error) {
	visit(r)
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func (visit transport) install(t *testing.T) {
	original := http.DefaultTransport
	http.DefaultTransport = visit
	t.Cleanup(func() { http.DefaultTransport = original })
}

func TestPollsDailyAtATimeOfDay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var polls []string
		transport(func(*http.Request) { polls = append(polls, time.Now().Format("15:04:05")) }).install(t)
		_, stop := watch(t, time.Second, "@02:07=http://localhost/?a=b")
		time.Sleep(48 * time.Hour)
		if stop(); !slices.Equal(polls, []string{"02:07:00", "02:07:00"}) {
			t.Errorf("polled at %q", polls)
		}
	})
}

func TestListsTheChecksInProgressOnRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport(func(r *http.Request) {
			if r.URL.Path == "/slow" {
				<-r.Context().Done()
			}
		}).install(t)
		requests := make(chan os.Signal)
		out, stop := watchWith(t, requests, time.Hour, "http://user:secret@localhost/slow", "http://localhost/quick")
		<-out
		time.Sleep(3 * time.Second)
		requests <- syscall.SIGQUIT
		want := []string{"checks in progress: 1\n", "  http://user:xxxxx@localhost/slow for 3s\n"}
		if got := stop(); !slices.Equal(got, want) {
			t.Errorf("printed %q, want %q", got, want)
		}
	})
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for arg, want := range map[string]string{
		"localhost:80":            "must begin with http",
		"5=http://localhost":      "positive duration",
		"0s=http://localhost":     "positive duration",
		"@24:00=http://localhost": "time of day",
		"@02:00":                  "must begin with http",
		"1s=":                     "must begin with http",
	} {
		if err := run(t.Context(), []string{arg}, time.Second, nil, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arg, err, want)
		}
	}
}
