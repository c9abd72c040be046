package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
)

func TestDemoOverLoopback(t *testing.T) {
	f := newFiles(t, questions(20))
	var stderr strings.Builder
	if status := run(t.Context(), []string{f.input, f.output}, http.DefaultTransport, &stderr); status != exitOK {
		t.Fatalf("got the status %d and %q", status, &stderr)
	}
	f.wantAnswered(t, 20)
}

// outage fails the requests that arrive in a period, and those that are under way when it begins.
type outage struct {
	api         http.Handler
	from, until time.Time
	failed      atomic.Int64
}

func (n *network) planOutage(after, length time.Duration) *outage {
	from := time.Now().Add(after)
	o := &outage{api: n.api, from: from, until: from.Add(length)}
	n.api = o
	return o
}

func (o *outage) isOn() bool { return !time.Now().Before(o.from) && time.Now().Before(o.until) }

func (o *outage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	served := httptest.NewRecorder()
	arrivedInOutage := o.isOn()
	if arrivedInOutage {
		time.Sleep(10 * time.Millisecond)
	} else {
		o.api.ServeHTTP(served, r)
	}
	if arrivedInOutage || o.isOn() {
		o.failed.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	w.WriteHeader(served.Code)
	_, _ = io.Copy(w, served.Body)
}

func TestOutageOfAMinuteLosesNothing(t *testing.T) {
	for _, c := range []struct {
		prompts int
		after   time.Duration
	}{{5000, 10 * time.Second}, {100, 0}, {3, 0}, {1, 0}} {
		t.Run(fmt.Sprintf("%d prompts", c.prompts), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFiles(t, questions(c.prompts))
				n := newNetwork()
				o := n.planOutage(c.after, time.Minute)
				began := time.Now()
				f.runJob(t.Context(), t, n, exitOK)
				f.wantAnswered(t, c.prompts)
				t.Logf("the outage failed %d requests, and the job took %v", o.failed.Load(), time.Since(began))
				if failed := o.failed.Load(); failed == 0 || failed >= 100 {
					t.Errorf("the dead API got %d requests, want 1 to 99", failed)
				}
			})
		})
	}
}

func TestFindsTheCapacityOfTheAPI(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const prompts, meanRun = 2000, 210 * time.Millisecond
		f := newFiles(t, questions(prompts))
		n := newNetwork()
		began := time.Now()
		f.runJob(t.Context(), t, n, exitOK)
		f.wantAnswered(t, prompts)
		took, best := time.Since(began), prompts*meanRun/demoCapacity
		t.Logf("took %v where %v is possible, with %d requests refused", took, best, n.refused.Load())
		if took > best*3/2 || n.refused.Load() > prompts/10 {
			t.Error("want at most half as long again, and a tenth refused")
		}
	})
}

func TestBudgetCountsWhatTheAPICharges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const prompts = 600
		f := newFiles(t, questions(prompts))
		began := time.Now()
		f.runJob(t.Context(), t, newNetwork(), exitOK, "-budget", fmt.Sprint(prompts*tokensPerQuestion/3))
		f.wantAnswered(t, prompts)
		// The first third is there at the start. By the estimates alone, the rest would take 43 seconds.
		if took := time.Since(began); (took - 2*time.Minute).Abs() > 2*time.Second {
			t.Errorf("took %v, want two minutes", took)
		}
	})
}

func TestRetryAfterHoldsBackEveryPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFiles(t, questions(300))
		api := &demoAPI{quota: 200 * tokensPerQuestion}
		type period struct{ from, until time.Time }
		var quiet atomic.Pointer[period] // what the first Retry-After asked for
		watch := func(w http.ResponseWriter, r *http.Request) {
			if q := quiet.Load(); q != nil && time.Now().After(q.from) && time.Now().Before(q.until) {
				t.Errorf("a request was sent %v early", time.Until(q.until))
			}
			api.ServeHTTP(w, r)
			if wait := retryAfter(w.Header()); wait > 0 {
				quiet.CompareAndSwap(nil, &period{time.Now(), time.Now().Add(wait)})
			}
		}
		f.runJob(t.Context(), t, &network{api: http.HandlerFunc(watch)}, exitOK)
		f.wantAnswered(t, 300)
		if quiet.Load() == nil {
			t.Error("the API never sent Retry-After")
		}
	})
}

func TestResumesAfterEachInterruption(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFiles(t, questions(300))
		n := newNetwork()
		n.planOutage(2*time.Second, 3*time.Second)
		for range 6 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			f.runJob(ctx, t, n, exitInterrupted)
			cancel()
			f.answered(t)
		}
		done := f.answered(t)
		last := newNetwork()
		f.runJob(t.Context(), t, last, exitOK)
		f.wantAnswered(t, 300)
		if asked := last.requests.Load() - last.refused.Load(); done == 0 || asked != int64(300-done) {
			t.Errorf("asked for %d answers, with %d of 300 there already", asked, done)
		}
	})
}

func TestResumesFromAnyByteOfTheOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFiles(t, questions(2))
		f.runJob(t.Context(), t, newNetwork(), exitOK)
		for size := range len(f.readOutput(t)) + 1 {
			check(t, os.Truncate(f.output, int64(size)))
			f.runJob(t.Context(), t, newNetwork(), exitOK)
			f.wantAnswered(t, 2)
		}
	})
}

func TestLeavesAnotherFileAlone(t *testing.T) {
	const first = `{"line":1,"prompt":"question 00001","answer":"yes"}` + "\n"
	for _, content := range []string{"notes", questions(1), `{"line":1,"prompt":"other"}` + "\n", first + first} {
		f := newFiles(t, questions(1))
		check(t, os.WriteFile(f.output, []byte(content), 0o666))
		stderr := f.runJob(t.Context(), t, newNetwork(), exitFailed)
		if !strings.Contains(stderr, "not an answer to this input") || f.readOutput(t) != content {
			t.Errorf("for %q, got %q and the output %q", content, stderr, f.readOutput(t))
		}
	}
}

func TestBadLinesAreNamedBeforeAnythingIsSent(t *testing.T) {
	f := newFiles(t, questions(1)+"\noops\n{}\n")
	n := newNetwork()
	stderr := f.runJob(t.Context(), t, n, exitFailed)
	want := f.input + ":3: invalid character 'o' looking for beginning of value\n" +
		f.input + ":4: \"prompt\" is missing or empty\n"
	if stderr != want || n.requests.Load() > 0 {
		t.Errorf("got %d requests and %q, want none and %q", n.requests.Load(), stderr, want)
	}
}

func TestRefusedPromptKeepsItsPlaceAndIsSentOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tooLong := strings.Repeat("x", demoMaxPromptBytes+1)
		f := newFiles(t, `{"prompt":"`+tooLong+`"}`+"\n"+`{"prompt":"b"}`)
		want := `{"line":1,"prompt":"` + tooLong + `","error":"413 Request Entity Too Large"}` + "\n" +
			`{"line":2,"prompt":"b","answer":"B"}` + "\n"
		n := newNetwork()
		for range 2 {
			stderr := f.runJob(t.Context(), t, n, exitFailed)
			if !strings.HasPrefix(stderr, "1 of 2 prompts failed") || f.readOutput(t) != want || n.requests.Load() != 2 {
				t.Errorf("got %d requests, %q and the output %q", n.requests.Load(), stderr, f.readOutput(t))
			}
		}
	})
}

// fakeFile keeps what is written to it, and claims to have a mode.
type fakeFile struct {
	strings.Builder
	mode fs.FileMode
}

func (f *fakeFile) Stat() (fs.FileInfo, error) { return fstest.MapFS{"f": {Mode: f.mode}}.Stat("f") }

func TestProgressBarIsOnlyForATerminal(t *testing.T) {
	const bars = "[                              ] 0/2\r[###############               ] 1/2\r[##############################] 2/2\r\n"
	for mode, want := range map[fs.FileMode]string{fs.ModeDevice | fs.ModeCharDevice: bars, fs.ModeNamedPipe: "", 0: ""} {
		synctest.Test(t, func(t *testing.T) {
			f := newFiles(t, questions(2))
			stderr := &fakeFile{mode: mode}
			run(t.Context(), []string{"-api", "http://api.invalid", f.input, f.output}, newNetwork(), stderr)
			if stderr.String() != want {
				t.Errorf("for the mode %v, got %q, want %q", mode, stderr, want)
			}
		})
	}
}

func TestWrongArguments(t *testing.T) {
	for _, args := range [][]string{{}, {"in"}, {"-budget", "0", "in", "out"}, {"-api", "nowhere", "in", "out"}} {
		if status := run(t.Context(), args, newNetwork(), io.Discard); status != exitUsage {
			t.Errorf("for %q, got the status %d", args, status)
		}
	}
}
