//go:build withpools

package pooldebug_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/contrib/pooldebug/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestStatusAndHeaders(t *testing.T) {
	page := newPage(t, newPool(t, testpool.NewPlainPool))
	for _, c := range []struct {
		method, target, accept string
		status                 int
		contentType, cache     string
	}{
		{"GET", "/", "*/*", 200, "text/plain; charset=utf-8", "no-store"},
		{"GET", "/", "application/json", 200, "application/json", "no-store"},
		{"GET", "/", "text/html", 200, "text/html; charset=utf-8", "no-cache"},
		{"GET", "/?pool=Plain", "application/json", 200, "application/json", "no-store"},
		{"GET", "/?pool=absent", "text/html", 200, "text/html; charset=utf-8", "no-cache"},
		{"GET", "/?pool=absent", "application/json", 404, "text/plain; charset=utf-8", "no-store"},
		{"GET", "/?pool=", "*/*", 404, "text/plain; charset=utf-8", "no-store"},
		{"GET", "/?asset=icon.svg", "text/html", 200, "image/svg+xml", "no-cache"},
		{"GET", "/?asset=", "*/*", 404, "text/plain; charset=utf-8", "no-store"},
		{"GET", "/?asset=../go.mod", "*/*", 404, "text/plain; charset=utf-8", "no-store"},
		{"HEAD", "/", "*/*", 200, "text/plain; charset=utf-8", "no-store"},
		{"HEAD", "/", "text/html", 200, "text/html; charset=utf-8", "no-cache"},
		{"POST", "/", "*/*", 405, "text/plain; charset=utf-8", "no-store"},
		{"DELETE", "/?pool=Plain", "application/json", 405, "text/plain; charset=utf-8", "no-store"},
		{"OPTIONS", "/?asset=icon.svg", "*/*", 405, "text/plain; charset=utf-8", "no-store"},
	} {
		t.Run(fmt.Sprint(c.method, " ", c.target, " ", c.accept), func(t *testing.T) {
			response := request(page, c.method, c.target, c.accept)
			if response.Code != c.status || (response.Body.Len() == 0) != (c.method == "HEAD") {
				t.Errorf("got status %d and %d bytes, want status %d", response.Code, response.Body.Len(), c.status)
			}
			want := map[string]string{"Content-Type": c.contentType, "Cache-Control": c.cache, "Vary": "Accept", "X-Content-Type-Options": "nosniff"}
			if c.status == http.StatusMethodNotAllowed {
				want["Allow"] = "GET, HEAD"
			}
			for name, value := range want {
				if got := response.Header().Get(name); got != value {
					t.Errorf("%s is %q, want %q", name, got, value)
				}
			}
			if policy := response.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none';") {
				t.Errorf("the policy is %q", policy)
			}
		})
	}
}

func TestUnchangedAssetIsNotSentAgain(t *testing.T) {
	page := newPage(t)
	tag := request(page, http.MethodGet, "/?asset=icon.svg", "*/*").Header().Get("ETag")
	for asset, want := range map[string]int{"icon.svg": http.StatusNotModified, "index.html": http.StatusOK} {
		r := httptest.NewRequest(http.MethodGet, "/?asset="+asset, nil)
		r.Header.Set("If-None-Match", tag)
		response := httptest.NewRecorder()
		page.ServeHTTP(response, r)
		if response.Code != want {
			t.Errorf("%s has status %d, want %d", asset, response.Code, want)
		}
	}
}

func TestWorksUnderAnyPrefixAndMiddleware(t *testing.T) {
	page := newPage(t, newPool(t, testpool.NewPlainPool))
	mux := http.NewServeMux()
	mux.Handle("/debug/pools/", page)
	mux.Handle("GET /exact", page)
	mux.Handle("/stripped/", http.StripPrefix("/stripped/", page))
	mux.HandleFunc("/wrapped/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Vary", "Cookie")
		page.ServeHTTP(w, r)
	})
	for _, path := range []string{"/debug/pools/", "/debug/pools/index.html", "/exact", "/stripped/", "/wrapped/"} {
		if got := getJSON[poolJSON](t, mux, path+"?pool=Plain"); got.Name != "Plain" {
			t.Errorf("%s has the pool %q", path, got.Name)
		}
		for _, query := range []string{"", "?asset=icon.svg"} {
			if code := request(mux, http.MethodGet, path+query, "text/html").Code; code != http.StatusOK {
				t.Errorf("%s has status %d", path+query, code)
			}
		}
	}
	if vary := request(mux, http.MethodGet, "/wrapped/", "*/*").Header().Values("Vary"); !slices.Equal(vary, []string{"Cookie", "Accept"}) {
		t.Errorf("Vary is %q", vary)
	}
}

func TestOverview(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetch := newPool(t, testpool.NewPlainPool, pools.WithName("fetch"))
		store := newPool(t, testpool.NewFlowPool, pools.WithName("Store"))
		page := newPage(t, fetch, store, newPool(t, testpool.NewEvictingPool, pools.WithName("Refetch")))
		offer(t.Context(), fetch, 4, slowJob)
		store.Pause()
		pass(21 * time.Second)

		for target, want := range map[string][]string{
			"/":               {"Store", "fetch", "Refetch"},
			"/?filter=FETCH":  {"fetch", "Refetch"},
			"/?filter=absent": nil,
		} {
			if got := getIDs(t, page, target); !slices.Equal(got, want) {
				t.Errorf("%s has %q, want %q", target, got, want)
			}
		}
		const want = `POOL     STATE    BUSY  QUEUED       COMPLETED/S  FAILED/S  TROUBLE
Store    Paused   0/4   0/unbounded  0            0         paused
fetch    Running  2/4   0/1,024      4            0         -
Refetch  Running  0/4   0/8          0            0         -

Store: Left paused
  The pool has been paused for at least 20 s, with 0 tasks waiting.
  Remedy: Call Resume. If the pause was meant to be short, look for a path that returns between
  Pause and Resume.

Add ?pool=NAME for one pool, or ?filter=TEXT for some.
`
		if got := getText(page, "/"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func TestNoArrayIsNullBeforeTheFirstSecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := newPage(t, newPool(t, testpool.NewPlainPool))
		for _, target := range []string{"/", "/?filter=absent", "/?pool=Plain"} {
			if body := request(page, http.MethodGet, target, "application/json").Body.String(); strings.Contains(body, "null") {
				t.Errorf("%s has %s", target, body)
			}
		}
	})
}

func TestNameStaysText(t *testing.T) {
	const shown = `<script>&\x1b[2J\n\t\xff`
	page := newPage(t, newPool(t, testpool.NewPlainPool, pools.WithName("<script>&\x1b[2J\n\t\xff")))
	if got := getPool(t, page, getIDs(t, page, "/")[0]).Name; got != shown {
		t.Errorf("got %q, want %q", got, shown)
	}
	if text := getText(page, "/"); !strings.Contains(text, "\n"+shown+"  Running") {
		t.Errorf("got %q", text)
	}
}
