//go:build withpools

package pooldebug_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/contrib/pooldebug"
	"github.com/poolgen/poolgen/contrib/pooldebug/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

// countingPool counts the calls of Stats, and can make them slow.
type countingPool struct {
	*testpool.PlainPool
	calls atomic.Int64
	delay time.Duration
}

func (p *countingPool) Stats() pools.Stats {
	time.Sleep(p.delay)
	p.calls.Add(1)
	return p.PlainPool.Stats()
}

func TestSamplesOnceASecondUntilRemovedOrClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		removed := &countingPool{PlainPool: newPool(t, testpool.NewPlainPool)}
		kept := &countingPool{PlainPool: newPool(t, testpool.NewPlainPool)}
		page := newPage(t, removed, kept)
		for range 10 {
			pass(time.Second)
			getText(page, "/")
			getPool(t, page, "Plain")
		}
		page.Remove(removed)
		pass(10 * time.Second)
		page.Close()
		pass(10 * time.Second)
		if removed.calls.Load() != 11 || kept.calls.Load() != 21 {
			t.Errorf("Stats was called %d and %d times, want 11 and 21", removed.calls.Load(), kept.calls.Load())
		}
		if state := kept.State(); state != pools.Running {
			t.Errorf("Close left the pool at %v", state)
		}
	})
}

func TestAddAndRemoveKeepIDsStable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		named := func(name string) pooldebug.Pool { return newPool(t, testpool.NewPlainPool, pools.WithName(name)) }
		first, second := named("a"), named("a")
		page := newPage(t, first, second, first)
		page.Add(named("a-2"), named(""), second)
		if got, want := getIDs(t, page, "/"), []string{"unnamed", "a", "a-2", "a-2-2"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		page.Remove(first, first, named("absent"))
		if got, want := getIDs(t, page, "/"), []string{"unnamed", "a-2", "a-2-2"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestTakesAWrapperThatCannotBeCompared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type wrapper struct {
			pooldebug.Pool
			_ []string
		}
		page := newPage(t, wrapper{Pool: newPool(t, testpool.NewPlainPool)}, wrapper{Pool: newPool(t, testpool.NewFlowPool)})
		if got, want := getIDs(t, page, "/"), []string{"Flow", "Plain"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// A goroutine that is left makes synctest.Test panic, and this test has no cleanup that would close the page again.
func TestCloseWaitsForSamplingAndIsFinal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := &countingPool{PlainPool: newPool(t, testpool.NewPlainPool), delay: 500 * time.Millisecond}
		page := pooldebug.New(pool)
		pass(1100 * time.Millisecond)
		var closers sync.WaitGroup
		for range 2 {
			closers.Go(func() {
				page.Close()
				if pool.calls.Load() != 2 {
					t.Error("Close returned during a call of Stats")
				}
			})
		}
		closers.Wait()
		page.Add(pool)
		page.Remove(pool)
		if code := request(page, http.MethodGet, "/", "*/*").Code; code != http.StatusServiceUnavailable {
			t.Errorf("a closed page gives status %d", code)
		}
	})
}

func TestSlowPoolHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := &countingPool{PlainPool: newPool(t, testpool.NewPlainPool), delay: time.Minute}
		page := newPage(t, slow, newPool(t, testpool.NewFlowPool))
		pass(10 * time.Second)
		if n := len(getPool(t, page, "Flow").Times); n != 10 {
			t.Errorf("got %d samples, want 10", n)
		}
	})
}

// stalledClient takes no byte until its channel is closed.
type stalledClient struct {
	http.ResponseWriter
	resume <-chan struct{}
}

func (c stalledClient) Write(p []byte) (int, error) {
	<-c.resume
	return c.ResponseWriter.Write(p)
}

func TestSlowClientHoldsUpNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, testpool.NewPlainPool)
		page := newPage(t, pool)
		for _, target := range []string{"/", "/?pool=Plain"} {
			go page.ServeHTTP(stalledClient{httptest.NewRecorder(), t.Context().Done()}, httptest.NewRequest(http.MethodGet, target, nil))
		}
		offer(t.Context(), pool, 10, quickJob)
		pass(10 * time.Second)
		if got := getPool(t, page, "Plain"); len(got.Times) != 10 || got.CompletedPerSecond != 10 {
			t.Errorf("got %d samples and %v tasks a second, want 10 of each", len(got.Times), got.CompletedPerSecond)
		}
		page.Close()
	})
}

func TestConcurrentUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := newPage(t)
		var users sync.WaitGroup
		for range 4 {
			pool := newPool(t, testpool.NewPlainPool)
			offer(t.Context(), pool, 10, slowJob)
			users.Go(func() {
				for range 10 {
					page.Add(pool)
					time.Sleep(time.Second)
					getText(page, "/")
					getText(page, "/?pool=Plain")
					page.Remove(pool)
				}
			})
		}
		users.Wait()
		if got := getText(page, "/"); got != "No pools.\n" {
			t.Errorf("got %q", got)
		}
	})
}
