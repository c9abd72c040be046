package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type outcome struct {
	status         int
	stdout, stderr string
}

// crawl runs the program, and sorts what it printed.
func crawl(ctx context.Context, transport http.RoundTripper, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(ctx, args, transport, &stdout, &stderr)
	return outcome{status, strings.Join(slices.Sorted(strings.Lines(stdout.String())), ""), stderr.String()}
}

// web answers requests with no network, so that it works on synctest's clock.
type web struct {
	*http.ServeMux
	start time.Time

	mu   sync.Mutex
	asks map[string][]time.Duration
}

func newWeb() *web {
	return &web{ServeMux: http.NewServeMux(), start: time.Now(), asks: map[string][]time.Duration{}}
}

func (w *web) RoundTrip(request *http.Request) (*http.Response, error) {
	w.mu.Lock()
	name := request.URL.Host + request.URL.Path
	w.asks[name] = append(w.asks[name], time.Since(w.start))
	w.mu.Unlock()
	recorder := httptest.NewRecorder()
	w.ServeHTTP(recorder, request)
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

func (w *web) expect(t *testing.T, want string) {
	t.Helper()
	if got := fmt.Sprint(w.asks); got != want {
		t.Errorf("requests came at\n%s, want\n%s", got, want)
	}
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestCrawlsItsOwnSite(t *testing.T) {
	t.Parallel()
	got := crawl(t.Context(), &http.Transport{})
	const want = "200 /\n200 /busy\n200 /flaky\n200 /guide/\n200 /guide/install\n200 /guide/new\n200 /guide/use\n301 /old\n"
	pages := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).ReplaceAllString(got.stdout, "")
	if got.status != exitOK || pages != want || strings.Count(got.stderr, "trying again") != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestEachHostHasItsOwnRateAndConcurrency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWeb()
		w.Handle("/{$}", linkingTo("1", "2", "3"))
		w.Handle("quick.test/{n}", linkingTo("/", "1"))
		w.HandleFunc("slow.test/{n}", func(http.ResponseWriter, *http.Request) { time.Sleep(10 * time.Second) })
		if got := crawl(t.Context(), w, "http://slow.test", "http://QUICK.test:80"); got.status != exitOK {
			t.Errorf("got %+v", got)
		}
		w.expect(t, "map[quick.test/:[0s] quick.test/1:[200ms] quick.test/2:[400ms] quick.test/3:[600ms] "+
			"slow.test/:[0s] slow.test/1:[200ms] slow.test/2:[400ms] slow.test/3:[10.2s]]")
	})
}

func TestRetryAfterPausesOnlyThatHost(t *testing.T) {
	for name, header := range map[string]http.Header{
		"seconds":                 {"Retry-After": {"90"}},
		"date":                    {"Retry-After": {"Sat, 01 Jan 2000 00:01:30 GMT"}}, // synctest starts on that day
		"date on the other clock": {"Retry-After": {"Sun, 06 Nov 1994 08:01:30 GMT"}, "Date": {"Sun, 06 Nov 1994 08:00:00 GMT"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWeb()
				w.Handle("/", linkingTo())
				busy := failingOnce(http.StatusTooManyRequests, header.Get("Retry-After"))
				w.HandleFunc("a.test/1", func(w http.ResponseWriter, r *http.Request) {
					w.Header()["Date"] = header["Date"]
					busy(w, r)
				})
				got := crawl(t.Context(), w, "http://a.test/1", "http://a.test/2", "http://b.test/1", "http://b.test/2")
				if got.status != exitOK {
					t.Errorf("got %+v", got)
				}
				w.expect(t, "map[a.test/1:[0s 1m30s] a.test/2:[1m30.2s] b.test/1:[0s] b.test/2:[200ms]]")
			})
		})
	}
}

func TestUselessRetryAfterMeansTheUsualBackOff(t *testing.T) {
	for _, value := range []string{"0", "-5", "1.5", "soon", "Sun, 06 Nov 1994 08:00:00 GMT"} {
		synctest.Test(t, func(t *testing.T) {
			w := newWeb()
			w.Handle("/", failingOnce(http.StatusServiceUnavailable, value))
			crawl(t.Context(), w, "http://a.test")
			if asks := w.asks["a.test/"]; len(asks) != 2 || asks[1] < 800*time.Millisecond || asks[1] > time.Second {
				t.Errorf("with %q, requests came at %v", value, asks)
			}
		})
	}
}

func TestLeavesAHostThatAsksForTooLongAPause(t *testing.T) {
	for _, value := range []string{"601", "99999999999999999999999", "Fri, 31 Dec 9999 23:59:59 GMT"} {
		synctest.Test(t, func(t *testing.T) {
			w := newWeb()
			w.Handle("/", failingOnce(http.StatusServiceUnavailable, value))
			got := crawl(t.Context(), w, "http://a.test/1", "http://a.test/2")
			if got.status != exitFailed || strings.Count(got.stderr, errHostClosed.Error()) != 2 {
				t.Errorf("with %q, got %+v", value, got)
			}
			w.expect(t, "map[a.test/1:[0s]]")
		})
	}
}

func TestRetriesOnlyWhatMayPass(t *testing.T) {
	const hang = 0
	for status, want := range map[int]int{403: 1, 404: 1, 501: 1, 408: 4, 429: 4, 500: 4, 503: 4, hang: 4} {
		synctest.Test(t, func(t *testing.T) {
			w := newWeb()
			w.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
				if status == hang {
					<-r.Context().Done()
				} else {
					w.WriteHeader(status)
				}
			})
			got := crawl(t.Context(), w, "http://a.test")
			if len(w.asks["a.test/"]) != want || got.status != exitFailed || strings.Count(got.stderr, "\n") != want {
				t.Errorf("status %d: got %+v after %v, want %d requests", status, got, w.asks, want)
			}
		})
	}
}

func TestAnUntrustedCertificateIsFinal(t *testing.T) {
	server := httptest.NewUnstartedServer(linkingTo())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	got := crawl(t.Context(), &http.Transport{}, server.URL)
	if got.status != exitFailed || !strings.Contains(got.stderr, "certificate") || strings.Contains(got.stderr, "again") {
		t.Errorf("got %+v", got)
	}
}

func TestNeitherLinksNorRedirectsLeaveTheHost(t *testing.T) {
	var strays atomic.Int32
	other := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	site := http.NewServeMux()
	site.Handle("/{$}", linkingTo(other, strings.TrimPrefix(other, "http:"), "/away", "/loop"))
	site.Handle("/away", http.RedirectHandler(other, http.StatusFound))
	site.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	home := serve(t, site)

	want := outcome{stdout: fmt.Sprintf("200 %s/\n302 %[1]s/away\n302 %[1]s/loop\n", home)}
	if got := crawl(t.Context(), &http.Transport{}, "-rate=1000", home); got != want || strays.Load() != 0 {
		t.Errorf("got %+v and %d stray requests\nwant %+v", got, strays.Load(), want)
	}
}

func TestReadsOnlyTheStartOfAHugePage(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/", linkingTo())
	site.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		linkingTo("/early")(w, r)
		fmt.Fprint(w, strings.Repeat(" ", maxBody))
		linkingTo("/late")(w, r)
	})
	home := serve(t, site)
	want := outcome{stdout: fmt.Sprintf("200 %s/\n200 %[1]s/early\n", home)}
	if got := crawl(t.Context(), &http.Transport{}, "-rate=1000", home); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestStopsAtThePageLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWeb()
		w.Handle("/", linkingTo("a/", "b/")) // has no end
		got := crawl(t.Context(), w, "-pages=20", "http://a.test")
		if got.status != exitOK || len(w.asks) != 20 || got.stderr != "crawler: stopped at the limit of 20 pages\n" {
			t.Errorf("got %+v after %d pages", got, len(w.asks))
		}
	})
}

func TestFollowsMoreLinksThanTheQueueHasSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		links := make([]string, 1500)
		for i := range links {
			links[i] = fmt.Sprint("/", i)
		}
		w := newWeb()
		w.Handle("/{$}", linkingTo(links...))
		w.Handle("/", linkingTo())
		got := crawl(t.Context(), w, "-pages=2000", "http://a.test")
		if got.status != exitOK || len(w.asks) != 1+len(links) {
			t.Errorf("got status %d and %q after %d pages", got.status, got.stderr, len(w.asks))
		}
	})
}

func TestAnInterruptCountsThePagesThatItCutsOffAndReportsNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWeb()
		w.Handle("/{$}", linkingTo("/1", "/2", "/3"))
		w.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		want := outcome{exitInterrupted, "200 http://a.test/\n", "crawler: context deadline exceeded, with 3 pages not fetched\n"}
		if got := crawl(ctx, w, "http://a.test"); got != want {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	})
}

func TestFindsLinks(t *testing.T) {
	const body = `<A class=x HREF='b?x=1&amp;y=a b#top'>
		<a href=/c> <a href=" HTTPS://A.test:443 "> <a data-href="no"> <abbr href="no">
		<!-- <a href="no"> --> <script>"<a href='no'>"</script>
		<a href="mailto:no@a.test"> <a href="http://user@a.test/no"> <a href="http://[no">
		<base href="/d/"> <a href="e"> <a href=/cut-sho`
	want := []page{
		{"http://a.test/dir/b?x=1&y=a%20b", "a.test"}, {"http://a.test/c", "a.test"},
		{"https://a.test/", "a.test"}, {"http://a.test/d/e", "a.test"},
	}
	if got := linksIn(&url.URL{Scheme: "http", Host: "a.test", Path: "/dir/"}, []byte(body)); !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestRefusesWrongArguments(t *testing.T) {
	for _, arg := range []string{"a.test", "ftp://a.test", "http://", "-rate=0", "-pages=0", "-what"} {
		if got := crawl(t.Context(), newWeb(), arg); got.status != exitUsage || got.stderr == "" {
			t.Errorf("%s: got %+v", arg, got)
		}
	}
}
