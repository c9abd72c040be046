package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const maxWait = 100 * time.Millisecond // as in the spec

func TestOverLoopback(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := make(chan error, 1)
	go func() { stopped <- serve(ctx, listener) }()

	for path, want := range map[string]string{
		"/users/7":     "200 <h1>User 7</h1>\n",
		"/users/0":     "404 no such user\n",
		"/users/seven": "400 the id must be a number\n",
	} {
		url := "http://" + listener.Addr().String() + path
		got := fetch(t, url)
		// A stall of this machine can make the service shed even a lone request.
		for tries := 1; got == "503 too busy\n" && tries < 10; tries++ {
			got = fetch(t, url)
		}
		if got != want {
			t.Errorf("for %s, got %q, want %q", path, got, want)
		}
	}
	stop()
	check(t, <-stopped)
}

func fetch(t *testing.T, url string) string {
	response, err := http.Get(url)
	check(t, err)
	body, err := io.ReadAll(response.Body)
	check(t, err)
	check(t, response.Body.Close())
	return fmt.Sprintf("%d %s", response.StatusCode, body)
}

// network takes calls to a backend in memory, so that it works on fake time, and counts the loads of users.
type network struct {
	backend     http.Handler
	loads, keys atomic.Int64
}

func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Path == "/users" {
		n.loads.Add(1)
		n.keys.Add(int64(len(r.URL.Query()["id"])))
	}
	w := httptest.NewRecorder()
	n.backend.ServeHTTP(w, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func startService(t *testing.T, n *network) http.Handler {
	s, err := newService(&backend{url: "http://backend.invalid", http: &http.Client{Transport: n}})
	check(t, err)
	t.Cleanup(func() { check(t, s.close()) })
	return s.routes()
}

// visit asks for a profile, and checks that it gets that user's page or is told when to come back.
func visit(ctx context.Context, t *testing.T, service http.Handler, id int) (served bool) {
	w := get(ctx, service, id)
	served = w.Code == http.StatusOK && w.Body.String() == fmt.Sprintf("<h1>User %d</h1>\n", id)
	shed := w.Code == http.StatusServiceUnavailable && w.Header().Get("Retry-After") == "1"
	if !served && !shed {
		t.Errorf("for the user %d, got %d and %q", id, w.Code, w.Body)
	}
	return served
}

func get(ctx context.Context, service http.Handler, id int) *httptest.ResponseRecorder {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("/users/%d", id), nil)
	w := httptest.NewRecorder()
	service.ServeHTTP(w, request)
	return w
}

// offerLoad sends requests to a new service at random moments, at a multiple of the backend's capacity.
// It returns how many it sent, and the sorted latencies of those that were served within the period.
func offerLoad(t *testing.T, multiple float64, period time.Duration) (sent int, latencies []time.Duration) {
	service := startService(t, &network{backend: demoBackend()})
	meanGap := float64(demoRenderTime) / demoRenderers / multiple
	end := time.Now().Add(period)
	var visitors sync.WaitGroup
	var mu sync.Mutex
	for ; time.Now().Before(end); sent++ {
		visitors.Go(func() {
			began := time.Now()
			if visit(t.Context(), t, service, 1+rand.N(demoUsers)) && time.Now().Before(end) {
				mu.Lock()
				defer mu.Unlock()
				latencies = append(latencies, time.Since(began))
			}
		})
		time.Sleep(time.Duration(rand.ExpFloat64() * meanGap))
	}
	visitors.Wait()
	slices.Sort(latencies)
	return sent, latencies
}

func TestTwiceTheCapacityFromAColdStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const period = 20 * time.Second
		const possible = int(demoRenderers * period / demoRenderTime)
		sent, latencies := offerLoad(t, 2, period)
		served := len(latencies)
		if served < possible*85/100 {
			t.Fatalf("served %d, want 85%% of %d", served, possible)
		}
		p99 := latencies[served*99/100]
		t.Logf("served %d of %d, where %d are possible, with a p99 of %v", served, sent, possible, p99)
		if limit := maxWait + 3*demoRenderTime; p99 >= limit {
			t.Errorf("got a p99 of %v, want under %v", p99, limit)
		}
	})
}

func TestLightLoadIsServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent, latencies := offerLoad(t, 0.25, 20*time.Second)
		t.Logf("served %d of %d", len(latencies), sent)
		if len(latencies) < sent*95/100 {
			t.Error("want 95%")
		}
	})
}

func TestConcurrentLoadsAskForEachUserOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &network{backend: demoBackend()}
		service := startService(t, n)
		var visitors sync.WaitGroup
		// Most of these arrive after the batch has left, and join it while it runs.
		for i := range 1000 {
			visitors.Go(func() { visit(t.Context(), t, service, 1+i%50) })
			time.Sleep(demoLoadTime / 1000)
		}
		visitors.Wait()
		if n.keys.Load() != 50 || n.loads.Load() != 1 {
			t.Errorf("got %d keys in %d calls, want 50 in one", n.keys.Load(), n.loads.Load())
		}

		visit(t.Context(), t, service, 1)
		if n.keys.Load() != 51 {
			t.Error("a later request did not load its user afresh")
		}
	})
}

func TestUnknownUserOrLostClientFailsNoOtherInTheBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &network{backend: demoBackend()}
		service := startService(t, n)
		impatient, cancel := context.WithTimeout(t.Context(), demoLoadTime/2)
		defer cancel()
		var visitors sync.WaitGroup
		visitors.Go(func() { get(impatient, service, 7) })
		synctest.Wait()
		for id, want := range map[int]int{0: http.StatusNotFound, 7: http.StatusOK, 8: http.StatusOK} {
			visitors.Go(func() {
				if got := get(t.Context(), service, id).Code; got != want {
					t.Errorf("for the user %d, got %d, want %d", id, got, want)
				}
			})
		}
		visitors.Wait()
		if n.loads.Load() != 1 {
			t.Errorf("got %d calls, want one", n.loads.Load())
		}
	})
}

func TestFailingBackendIsABadGateway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := startService(t, &network{backend: http.NotFoundHandler()})
		if got := get(t.Context(), service, 7).Code; got != http.StatusBadGateway {
			t.Errorf("got %d", got)
		}
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
