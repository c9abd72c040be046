package main

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// ample is a drain time that no passing test uses up.
const ample = 30 * time.Second

// hold answers a delivery once gate is closed or the sender has given up.
func hold(ctx context.Context, gate <-chan struct{}) int {
	select {
	case <-gate:
	case <-ctx.Done():
	}
	return http.StatusOK
}

func TestDrainsInOrderPerAccount(t *testing.T) {
	var mu sync.Mutex
	got, want := make(map[string][]string), make(map[string][]string)
	gate := make(chan struct{})
	address, stop := startService(t, startReceiver(t, func(ctx context.Context, e event) int {
		// Were an account's later events not held back, they would overtake its first.
		if string(e.Data) == "0" {
			hold(ctx, gate)
		}
		mu.Lock()
		defer mu.Unlock()
		got[e.Account] = append(got[e.Account], string(e.Data))
		return http.StatusOK
	}), ample)

	for i := range 40 {
		for _, account := range []string{"a", "b", "c"} {
			post(t, address, account, strconv.Itoa(i), http.StatusAccepted)
			want[account] = append(want[account], strconv.Itoa(i))
		}
	}
	close(gate)
	if end := stop(); end != (outcome{}) {
		t.Errorf("got %+v, want a clean stop", end)
	}
	mu.Lock()
	defer mu.Unlock()
	if !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestAnswers503WhenFullAndStillServesAFreeAccount(t *testing.T) {
	var delivered atomic.Int64
	gate := make(chan struct{})
	address, stop := startService(t, startReceiver(t, func(ctx context.Context, e event) int {
		delivered.Add(1)
		if e.Account == "quick" {
			close(gate)
		}
		return hold(ctx, gate)
	}), ample)

	accepted := 1 + deliveryPoolSpec.Capacity // one under way, and a full queue
	for range accepted {
		post(t, address, "slow", "{}", http.StatusAccepted)
	}
	if header := post(t, address, "slow", "{}", http.StatusServiceUnavailable); header.Get("Retry-After") == "" {
		t.Error("the 503 has no Retry-After")
	}
	post(t, address, "quick", "{}", http.StatusAccepted)
	if end := stop(); end != (outcome{}) || int(delivered.Load()) != accepted+1 {
		t.Errorf("got %+v and %d deliveries, want a clean stop and %d", end, delivered.Load(), accepted+1)
	}
}

func TestLogsAFailedDeliveryAndGoesOn(t *testing.T) {
	var delivered atomic.Int64
	address, stop := startService(t, startReceiver(t, func(context.Context, event) int {
		if delivered.Add(1) == 1 {
			return http.StatusBadGateway
		}
		return http.StatusNoContent
	}), ample)
	post(t, address, "a", "1", http.StatusAccepted)
	post(t, address, "a", "2", http.StatusAccepted)

	end := stop()
	const want = `account=a data=1 error="the receiver answered 502 Bad Gateway"`
	if end.err != nil || !strings.Contains(end.log, want) || strings.Count(end.log, "\n") != 1 || delivered.Load() != 2 {
		t.Errorf("got %+v and %d deliveries, want 2 and one line with %s", end, delivered.Load(), want)
	}
}

func TestRefusesBadEvents(t *testing.T) {
	address, _ := startService(t, startReceiver(t, func(_ context.Context, e event) int {
		t.Errorf("delivered %.20q", e.Data)
		return http.StatusOK
	}), ample)
	post(t, address, "a", "", http.StatusBadRequest)
	post(t, address, "a", "{", http.StatusBadRequest)
	post(t, address, "a", strings.Repeat("1", maxEventBytes+1), http.StatusRequestEntityTooLarge)
}

func TestNeedsADeliveryURL(t *testing.T) {
	for _, args := range [][]string{nil, {"-to", "/hook"}, {"-to", "http://"}} {
		var stdout, stderr strings.Builder
		status := run(t.Context(), append(args, "-listen", "127.0.0.1:0"), &stdout, &stderr)
		if status != exitUsage || stdout.Len() > 0 || !strings.Contains(stderr.String(), "give -to") {
			t.Errorf("%q: got status %d, %q and %q", args, status, &stdout, &stderr)
		}
	}
}
