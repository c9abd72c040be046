//go:build withpools

package pooldebug_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/contrib/pooldebug"
	"github.com/poolgen/poolgen/contrib/pooldebug/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

type job = testpool.Job

type jobPool interface {
	pooldebug.Pool
	TryExecute(context.Context, job) error
	ShutdownNow() []job
	Close() error
}

// newPool makes a pool that logs nothing, and that stops with the test.
func newPool[P jobPool](t testing.TB, construct func(...pools.Option) (P, error), opts ...pools.Option) P {
	t.Helper()
	pool, err := construct(append(opts, pools.WithLogger(slog.New(slog.DiscardHandler)))...)
	check(t, err)
	t.Cleanup(func() {
		pool.ShutdownNow()
		_ = pool.Close() // It reports the failures that the test has caused.
	})
	return pool
}

func newPage(t testing.TB, pools ...pooldebug.Pool) *pooldebug.Page {
	page := pooldebug.New(pools...)
	t.Cleanup(page.Close)
	return page
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// offer submits copies of a job at an even pace, until ctx ends.
func offer(ctx context.Context, pool jobPool, perSecond int, j job) {
	go func() {
		gap := time.Second / time.Duration(perSecond)
		time.Sleep(time.Millisecond) // so that no job comes at the instant of a sample
		for ctx.Err() == nil {
			_ = pool.TryExecute(ctx, j) // The page reports refusals.
			select {
			case <-ctx.Done():
			case <-time.After(gap):
			}
		}
	}()
}

// pass lets fake time go by, and the samples that are then due be taken.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func request(handler http.Handler, method, target, accept string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, target, nil)
	r.Header.Set("Accept", accept)
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, r)
	return response
}

func getText(handler http.Handler, target string) string {
	return request(handler, http.MethodGet, target, "*/*").Body.String()
}

// poolJSON is the JSON of one pool. The overview fills in a part of it.
type poolJSON struct {
	ID, Name, State                     string
	Busy, Queued                        int
	Limit, Capacity                     *int
	CompletedPerSecond, FailedPerSecond float64
	Recent                              []float64
	Diagnoses                           []struct{ Kind, Title, Detail, Remedy string }
	Facts                               []struct{ Label, Value string }
	Times                               []int64
	Charts                              []struct {
		ID     string
		Series []struct {
			Name   string
			Values []*float64
		}
	}
	Tasks *struct{ Running, Next []taskJSON }
}

type taskJSON struct {
	Task    string
	Seconds *float64
}

func (p poolJSON) kinds() (kinds []string) {
	for _, d := range p.Diagnoses {
		kinds = append(kinds, d.Kind)
	}
	return kinds
}

// series returns nil if there is no such chart or series.
func (p poolJSON) series(chartID, name string) []*float64 {
	for _, chart := range p.Charts {
		for _, series := range chart.Series {
			if chart.ID == chartID && series.Name == name {
				return series.Values
			}
		}
	}
	return nil
}

func getJSON[T any](t *testing.T, handler http.Handler, target string) (decoded T) {
	t.Helper()
	response := request(handler, http.MethodGet, target, "application/json")
	if err := json.Unmarshal(response.Body.Bytes(), &decoded); err != nil {
		t.Fatalf("%s: status %d, %v in %q", target, response.Code, err, response.Body)
	}
	return decoded
}

func getPool(t *testing.T, handler http.Handler, id string) poolJSON {
	t.Helper()
	return getJSON[poolJSON](t, handler, "/?pool="+url.QueryEscape(id))
}

// getIDs returns those of the overview, in its order.
func getIDs(t *testing.T, handler http.Handler, target string) (ids []string) {
	t.Helper()
	for _, p := range getJSON[struct{ Pools []poolJSON }](t, handler, target).Pools {
		ids = append(ids, p.ID)
	}
	return ids
}
