package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// lines keeps each line that is written to it.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- strings.TrimSuffix(string(line), "\n")
	return len(line), nil
}

// take returns the lines so far, sorted.
func (l lines) take() (taken []string) {
	for len(l) > 0 {
		taken = append(taken, <-l)
	}
	slices.Sort(taken)
	return taken
}

// session is the program at work on the folders "source" and "mirror", in a synctest bubble.
type session struct {
	t              *testing.T
	events         io.Writer
	stdout, stderr lines
}

func start(t *testing.T, args ...string) *session {
	stdin, events := io.Pipe()
	s := &session{t, events, make(lines, 1000), make(lines, 1000)}
	status := make(chan int)
	go func() { status <- run(t.Context(), append(args, "source", "mirror"), stdin, s.stdout, s.stderr) }()
	t.Cleanup(func() {
		if got := <-status; got != exitOK {
			t.Errorf("exit status %d", got)
		}
		check(t, events.Close())
	})
	return s
}

// expect waits until the program is at rest, and compares what it has printed since the last call.
func (s *session) expect(want ...string) {
	s.t.Helper()
	synctest.Wait()
	if got := s.stdout.take(); !slices.Equal(got, want) {
		s.t.Errorf("printed %q, want %q", got, want)
	}
}

func enterTree(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		write(t, name, text)
	}
}

func write(t *testing.T, name, text string) {
	check(t, os.MkdirAll(filepath.Dir(name), 0o777))
	check(t, os.WriteFile(name, []byte(text), 0o666))
}

func expectFile(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("%s has %q (%v), want %q", name, got, err, want)
	}
}

func TestFollowsEventsAndResyncs(t *testing.T) {
	enterTree(t, map[string]string{"source/a": "1", "source/b": "2", "source/.hidden": "", "source/dir/c": ""})
	synctest.Test(t, func(t *testing.T) {
		s := start(t, "-resync=1h")
		s.expect(`copied "a"`, `copied "b"`)

		write(t, "source/a", "3")
		check(t, os.Remove("source/b"))
		fmt.Fprint(s.events, "a\nb\r\nunknown\n")
		s.expect(`copied "a"`, `removed "b"`)

		write(t, "source/unannounced", "4")
		write(t, "mirror/a", "5")
		write(t, "mirror/stray", "")
		time.Sleep(time.Hour - time.Second)
		s.expect()
		time.Sleep(time.Second)
		s.expect(`copied "a"`, `copied "unannounced"`, `removed "stray"`)
		expectFile(t, "mirror/a", "3")

		time.Sleep(3 * time.Hour)
		s.expect()
		if got := s.stderr.take(); got != nil {
			t.Errorf("reported %q", got)
		}
	})
}

func TestEventsAndResyncsMergeIntoABackOff(t *testing.T) {
	// A folder is in the way of one file.
	enterTree(t, map[string]string{"source/stuck": "1", "mirror/stuck/x": "", "mirror/" + marker: ""})
	synctest.Test(t, func(t *testing.T) {
		s := start(t, "-resync=1s")
		for range 80 {
			fmt.Fprint(s.events, "stuck\nstuck\n")
			time.Sleep(time.Second)
		}
		s.expect()
		write(t, "source/other", "2")
		fmt.Fprint(s.events, "other\n")
		s.expect(`copied "other"`)
		// Nine delays that double from 100 ms come to 41 to 51 s, and ten to at least 81 s.
		if got := s.stderr.take(); len(got) != 10 {
			t.Errorf("%d failures: %q", len(got), got)
		}

		check(t, os.RemoveAll("mirror/stuck"))
		write(t, "source/stuck", "3")
		time.Sleep(30 * time.Second)
		s.expect(`copied "stuck"`)
		expectFile(t, "mirror/stuck", "3")
	})
}

func TestIgnoresLinesThatAreNoNames(t *testing.T) {
	enterTree(t, map[string]string{"source/dir/a": "", "outside": "kept"})
	synctest.Test(t, func(t *testing.T) {
		s := start(t)
		s.expect()
		write(t, "source/good", "")
		bad := []string{"", ".", "..", "../outside", "dir/a", marker, "a\x00b", strings.Repeat("x", 256), strings.Repeat("x", 1<<20)}
		fmt.Fprint(s.events, strings.Join(bad, "\n")+"\ngood\n")
		s.expect(`copied "good"`)
		got := s.stderr.take()
		if len(got) != len(bad) || strings.Count(strings.Join(got, ""), "ignoring") != len(bad) {
			t.Errorf("reported %q", got)
		}
		expectFile(t, "outside", "kept")
	})
}

func TestOnce(t *testing.T) {
	enterTree(t, map[string]string{"source/a": "1", "source/stuck": "2", "mirror/stuck/x": "", "mirror/" + marker: ""})
	synctest.Test(t, func(t *testing.T) {
		once := func(ctx context.Context, status, reports int) {
			t.Helper()
			stderr := make(lines, 100)
			got := run(ctx, []string{"-once", "source", "mirror"}, nil, io.Discard, stderr)
			if got != status || len(stderr) != reports {
				t.Errorf("got %d and %q, want %d and %d lines", got, stderr.take(), status, reports)
			}
		}
		once(t.Context(), exitFailed, 3)
		expectFile(t, "mirror/a", "1")
		if entries, err := os.ReadDir("mirror"); err != nil || len(entries) != 3 {
			t.Errorf("the mirror has %v (%v)", entries, err)
		}

		duringBackOff, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		once(duringBackOff, exitInterrupted, 2)

		check(t, os.RemoveAll("mirror/stuck"))
		once(t.Context(), exitOK, 0)
		expectFile(t, "mirror/stuck", "2")
	})
}

func TestRefusesWrongArguments(t *testing.T) {
	enterTree(t, map[string]string{"source/a": "", "precious/b": "kept"})
	for _, args := range []string{"source", "source precious", "missing mirror", "-resync=0s source mirror"} {
		var stderr strings.Builder
		if got := run(t.Context(), strings.Fields("-once "+args), nil, io.Discard, &stderr); got != exitUsage || stderr.Len() == 0 {
			t.Errorf("%s: got %d and %q", args, got, &stderr)
		}
	}
	expectFile(t, "precious/b", "kept")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
