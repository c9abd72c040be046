package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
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
	ctx, interrupt := context.WithCancel(t.Context())
	out = make(lines, 100)
	go func() {
		defer close(out)
		if err := run(ctx, args, timeout, out); err != nil {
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

func TestBadArgumentsAreNamed(t *testing.T) {
	for arg, want := range map[string]string{
		"localhost:80":        "must begin with http",
		"5=http://localhost":  "positive duration",
		"0s=http://localhost": "positive duration",
		"1s=":                 "must begin with http",
	} {
		if err := run(t.Context(), []string{arg}, time.Second, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arg, err, want)
		}
	}
}
