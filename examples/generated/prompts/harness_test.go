package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// network takes requests to a handler in memory, so that it works on fake time, and counts them.
type network struct {
	api               http.Handler
	requests, refused atomic.Int64
}

func newNetwork() *network { return &network{api: &demoAPI{quota: demoQuota}} }

func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	n.requests.Add(1)
	w := httptest.NewRecorder()
	n.api.ServeHTTP(w, r)
	if w.Code == http.StatusTooManyRequests {
		n.refused.Add(1)
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

type files struct{ input, output string }

func newFiles(t *testing.T, input string) files {
	dir := t.TempDir()
	f := files{filepath.Join(dir, "prompts.jsonl"), filepath.Join(dir, "answers.jsonl")}
	check(t, os.WriteFile(f.input, []byte(input), 0o666))
	return f
}

// tokensPerQuestion is what the mock charges for each line of questions. The job estimates 8.
const tokensPerQuestion = 14

func question(line int) string { return fmt.Sprintf("question %05d", line) }

func questions(n int) string {
	var text strings.Builder
	for line := 1; line <= n; line++ {
		fmt.Fprintf(&text, "{\"prompt\": %q}\n", question(line))
	}
	return text.String()
}

// runJob runs the command in memory, checks its exit status, and returns its standard error.
func (f files) runJob(ctx context.Context, t *testing.T, n *network, want int, flags ...string) string {
	t.Helper()
	var stderr strings.Builder
	args := append(flags, "-api", "http://api.invalid", f.input, f.output)
	if status := run(ctx, args, n, &stderr); status != want {
		t.Fatalf("got the status %d, want %d, after:\n%s", status, want, &stderr)
	}
	return stderr.String()
}

func (f files) readOutput(t *testing.T) string {
	t.Helper()
	content, err := os.ReadFile(f.output)
	check(t, err)
	return string(content)
}

// answered checks that the output is whole lines which answer the first questions in order, and counts them.
func (f files) answered(t *testing.T) (lines int) {
	t.Helper()
	for text := range strings.Lines(f.readOutput(t)) {
		lines++
		var got answer
		check(t, json.Unmarshal([]byte(text), &got))
		want := answer{Line: lines, Prompt: question(lines), Text: strings.ToUpper(question(lines))}
		if got != want || !strings.HasSuffix(text, "\n") {
			t.Fatalf("line %d is %q, want %+v", lines, text, want)
		}
	}
	return lines
}

func (f files) wantAnswered(t *testing.T, want int) {
	t.Helper()
	if got := f.answered(t); got != want {
		t.Fatalf("got %d answers, want %d", got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
