package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

type outcome struct {
	status         int
	stdout, stderr string
}

// expect compares what was set aside in any order, and looks for each of reports.
func (o outcome) expect(t *testing.T, status int, aside string, reports ...string) {
	t.Helper()
	if o.status != status || !slices.Equal(slices.Sorted(strings.Lines(o.stdout)), slices.Sorted(strings.Lines(aside))) {
		t.Errorf("got status %d and %.200q, want %d and %.200q", o.status, o.stdout, status, aside)
	}
	for _, report := range reports {
		if !strings.Contains(o.stderr, report) {
			t.Errorf("%q is missing from:\n%.2000s", report, o.stderr)
		}
	}
}

func ingest(ctx context.Context, transport http.RoundTripper, input io.Reader, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(ctx, args, transport, input, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// sink answers requests with no network, so that it works on synctest's clock.
type sink func(ctx context.Context, lines []string) (status int, answer string)

func (s sink) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	status, answer := s(request.Context(), strings.Fields(string(body)))
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(answer))}, nil
}

func (s sink) ingest(ctx context.Context, input io.Reader) outcome {
	return ingest(ctx, s, input, "-to=http://sink.test")
}

func storeAll(context.Context, []string) (int, string) { return http.StatusNoContent, "" }

func TestSetsAsideBadLinesAndGoesOn(t *testing.T) {
	long := `{"id":"` + strings.Repeat("x", 2*maxLine) + `"}`
	input := strings.Join([]string{`{"id":1}`, `{"name":"x"}`, "", `{"id":`, long, "{\"id\":2}\r", "\"\xff\"", `{"id":3}`}, "\n")
	ingest(t.Context(), &http.Transport{}, strings.NewReader(input)).expect(t, exitFailed,
		"{\"name\":\"x\"}\n{\"id\":\n\"\xff\"\n",
		`status 503`, `line 2: status 422 "no id"`, "line 4: not JSON", "line 5: longer than 1 MiB", "line 7: not JSON", "3 stored, 4 not")
}

func TestTheLimitOfALine(t *testing.T) {
	longest := strings.Repeat("1", maxLine-1)
	sink(storeAll).ingest(t.Context(), strings.NewReader(longest+"\n"+longest+"1\n"+longest+"11")).
		expect(t, exitFailed, "", "line 2: longer", "line 3: longer", "1 stored, 2 not")
}

func TestFillsBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sizes := make(chan int, 1200)
		sink(func(ctx context.Context, lines []string) (int, string) {
			sizes <- len(lines)
			return storeAll(ctx, lines)
		}).ingest(t.Context(), strings.NewReader(strings.Repeat("{}\n", 1200))).expect(t, exitOK, "", "1200 stored, 0 not")
		if got := []int{<-sizes, <-sizes, <-sizes}; !slices.Equal(slices.Sorted(slices.Values(got)), []int{200, 500, 500}) {
			t.Errorf("batches of %v", got)
		}
	})
}

func TestRetriesOnlyTheRecordsThatMayPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]string
		sink(func(ctx context.Context, lines []string) (int, string) {
			switch batches = append(batches, lines); len(batches) {
			case 1:
				return http.StatusServiceUnavailable, ""
			case 2:
				return http.StatusOK, `[{"status":201},{"status":429},{"status":400,"error":"odd"},{"status":503}]`
			}
			return storeAll(ctx, lines)
		}).ingest(t.Context(), strings.NewReader("1\n2\n3\n4\n")).expect(t, exitFailed, "3\n", `line 3: status 400 "odd"`, "3 stored, 1 not")
		if got := fmt.Sprint(batches); got != "[[1 2 3 4] [1 2 3 4] [2 4]]" {
			t.Errorf("the sink got %s", got)
		}
	})
}

func TestSetsAsideABatchThatFailsForGood(t *testing.T) {
	for _, c := range []struct {
		status   int
		answer   string
		attempts int
	}{
		{503, "", 6}, {401, "", 1}, {202, "", 1}, {200, "<html>", 6}, {200, "null", 6}, {200, `[{"status":201}]`, 6}, {200, "[{},{}]", 1},
		{200, strings.Repeat(" ", maxAnswer) + `[{"status":201},{"status":201}]`, 6},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			sink(func(context.Context, []string) (int, string) {
				attempts++
				return c.status, c.answer
			}).ingest(t.Context(), strings.NewReader("1\n2\n")).expect(t, exitFailed, "1\n2\n", "0 stored, 2 not")
			if attempts != c.attempts {
				t.Errorf("%d %.20q: %d attempts, want %d", c.status, c.answer, attempts, c.attempts)
			}
		})
	}
}

func TestARedirectIsNoSuccess(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/{$}", http.RedirectHandler("/login", http.StatusFound))
	site.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	server := httptest.NewServer(site)
	defer server.Close()
	ingest(t.Context(), server.Client().Transport, strings.NewReader("1\n"), "-to", server.URL).expect(t, exitFailed, "1\n", "status 302")
}

func TestAStuckSinkStopsTheReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lines, size = 320, 64 << 10 // 20 MiB
		input, feed := io.Pipe()
		var fed atomic.Int64
		go func() {
			line := `"` + strings.Repeat("x", size-2) + `"`
			for range lines {
				fmt.Fprintln(feed, line)
				fed.Add(size)
			}
			feed.CloseWithError(nil)
		}()
		mended := make(chan struct{})
		go func() {
			time.Sleep(10 * time.Second)
			if got := fed.Load(); got < 16<<20 || got > 16<<20+maxLine {
				t.Errorf("read %d bytes", got)
			}
			close(mended)
		}()
		sink(func(ctx context.Context, batch []string) (int, string) {
			if <-mended; len(batch)*size > 1<<20 {
				t.Errorf("a batch of %d bytes", len(batch)*size)
			}
			return storeAll(ctx, batch)
		}).ingest(t.Context(), input).expect(t, exitOK, "", "320 stored")
	})
}

func TestInterruptSetsAsideWhatTheGraceLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		// Four batches take the workers, and the first is stored within the grace. Then one more starts.
		input := strings.Repeat("1\n", 500) + strings.Repeat("2\n", 2500)
		sink(func(ctx context.Context, lines []string) (int, string) {
			if lines[0] == "1" {
				time.Sleep(5 * time.Second)
			} else {
				<-ctx.Done()
			}
			return storeAll(ctx, lines)
		}).ingest(ctx, strings.NewReader(input)).expect(t, exitInterrupted, strings.Repeat("2\n", 2500), "500 stored, 2500 not")
		if took := time.Since(start); took != 11*time.Second {
			t.Errorf("took %v", took)
		}
	})
}

func TestAFailedReadSendsNoHalfLine(t *testing.T) {
	input := io.MultiReader(strings.NewReader("1\n23"), iotest.ErrReader(errors.New("bad disk")))
	sink(storeAll).ingest(t.Context(), input).expect(t, exitFailed, "", "stopped before line 2: bad disk", "1 stored, 0 not")
}

func TestRefusesWrongArguments(t *testing.T) {
	for _, arg := range []string{"records.jsonl", "-to=sink.test", "-to=http://", "-grace=1"} {
		ingest(t.Context(), sink(storeAll), strings.NewReader("1\n"), arg).expect(t, exitUsage, "", "ingester")
	}
}
