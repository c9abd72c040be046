package poolimpl_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"log/slog"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

type logLine struct{ Level, Msg, Pool, Error, Stack string }

// logBook collects the lines of a JSON logger.
type logBook []logLine

func (b *logBook) Write(p []byte) (int, error) {
	var line logLine
	err := json.Unmarshal(p, &line)
	*b = append(*b, line)
	return len(p), err
}

func (b *logBook) logger() *slog.Logger { return slog.New(slog.NewJSONHandler(b, nil)) }

func newReporter(t *testing.T, opts ...pools.Option) *poolimpl.Reporter {
	t.Helper()
	_, reporter, err := arraySpec.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	return reporter
}

func setDefaultLogger(t *testing.T, logger *slog.Logger) {
	// SetDefault also redirects package log, and does not undo that for the old default.
	old, writer, flags := slog.Default(), log.Writer(), log.Flags()
	t.Cleanup(func() {
		slog.SetDefault(old)
		log.SetOutput(writer)
		log.SetFlags(flags)
	})
	slog.SetDefault(logger)
}

func TestReporterName(t *testing.T) {
	if got := newReporter(t).Name(); got != arraySpec.Name {
		t.Errorf("Name() = %q, want the spec's", got)
	}
	if got := newReporter(t, pools.WithName("thumbs")).Name(); got != "thumbs" {
		t.Errorf("Name() = %q, want the option's", got)
	}
}

func TestFailedLogsOneLine(t *testing.T) {
	panicked := &pools.PanicError{Value: "boom", Stack: []byte("goroutine 1")}
	for name, test := range map[string]struct {
		err            error
		message, stack string
	}{
		"error":         {io.EOF, "EOF", ""},
		"panic":         {panicked, "panic: boom", "goroutine 1"},
		"wrapped panic": {fmt.Errorf("inner: %w", panicked), "inner: panic: boom", "goroutine 1"},
		"nil pointer":   {(*pools.PanicError)(nil), "<nil>", ""},
	} {
		t.Run(name, func(t *testing.T) {
			var got logBook
			newReporter(t, pools.WithLogger(got.logger())).Failed("task", test.err)
			want := logBook{{Level: "ERROR", Msg: "task failed", Pool: "Resize", Error: test.message, Stack: test.stack}}
			if !slices.Equal(got, want) {
				t.Errorf("logged %+v, want %+v", got, want)
			}
		})
	}
}

// A pool in a package variable is made before main sets up logging.
func TestFailedFollowsTheDefaultLogger(t *testing.T) {
	reporter := newReporter(t)
	var got logBook
	setDefaultLogger(t, got.logger())
	reporter.Failed("task", io.EOF)
	if len(got) != 1 {
		t.Errorf("the new default logger got %+v, want one line", got)
	}
}

func TestNilLoggerSelectsTheDefault(t *testing.T) {
	var got, overridden logBook
	reporter := newReporter(t, pools.WithLogger(overridden.logger()), pools.WithLogger(nil))
	setDefaultLogger(t, got.logger())
	reporter.Failed("task", io.EOF)
	if len(got) != 1 || len(overridden) != 0 {
		t.Errorf("the default logger got %+v, and the overridden one %+v", got, overridden)
	}
}

func panickingHook() { panic("boom") }

func TestRecoverLogsOnlyPanics(t *testing.T) {
	var got logBook
	reporter := newReporter(t, pools.WithLogger(got.logger()))
	for _, hook := range []func(){func() {}, panickingHook} {
		func() {
			defer reporter.Recover("hooks.drop")
			hook()
		}()
	}
	if len(got) != 1 || got[0].Msg != "hooks.drop failed" || got[0].Error != "panic: boom" {
		t.Fatalf("logged %+v, want only the panic", got)
	}
	if !strings.Contains(got[0].Stack, "panickingHook") {
		t.Errorf("the stack does not show where the panic began:\n%s", got[0].Stack)
	}
}

func TestLabelReplacesTheSubmittersLabels(t *testing.T) {
	reporter := newReporter(t, pools.WithName("labelled"))
	var profile bytes.Buffer
	pprof.Do(t.Context(), pprof.Labels("request", "42"), func(context.Context) {
		reporter.SetProfileLabel()
		if err := pprof.Lookup("goroutine").WriteTo(&profile, 1); err != nil {
			t.Fatal(err)
		}
	})
	if want := `labels: {"pool":"labelled"}`; !strings.Contains(profile.String(), want) {
		t.Errorf("no goroutine has %s:\n%s", want, &profile)
	}
}
