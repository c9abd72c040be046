package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Test vectors of FIPS 180.
const (
	sumOfABC   = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	sumOfEmpty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
)

type outcome struct {
	status         int
	stdout, stderr string
}

func checksum(ctx context.Context, paths ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(ctx, paths, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// enterTree makes the files in a new folder, and changes to it.
func enterTree(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		check(t, os.MkdirAll(filepath.Dir(name), 0o777))
		check(t, os.WriteFile(name, []byte(content), 0o666))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPrintsFilesInByteOrderOfTheirPaths(t *testing.T) {
	enterTree(t, map[string]string{"a/b": "abc", "a.go": "", "a0": "", "Z": "abc"})
	want := outcome{stdout: sumOfABC + "  ./Z\n" + sumOfEmpty + "  ./a.go\n" + sumOfABC + "  ./a/b\n" + sumOfEmpty + "  ./a0\n"}
	if got := checksum(t.Context()); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestKeepsTheOrderAndSpellingOfArguments(t *testing.T) {
	enterTree(t, map[string]string{"a/b": "abc", "z": ""})
	want := outcome{stdout: sumOfEmpty + "  z\n" + sumOfABC + "  ./a/b\n"}
	if got := checksum(t.Context(), "z", "./a/"); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestOrderHoldsWhenLaterFilesFinishFirst(t *testing.T) {
	files := make(map[string]string)
	var want strings.Builder
	for i := range 1500 {
		name, content := fmt.Sprintf("%04d", i), fmt.Sprint(i)
		if i%500 == 0 {
			content = strings.Repeat(content, 1<<20)
		}
		files[name] = content
		fmt.Fprintf(&want, "%x  ./%s\n", sha256.Sum256([]byte(content)), name)
	}
	enterTree(t, files)
	if got := checksum(t.Context()); got != (outcome{stdout: want.String()}) {
		t.Errorf("got %+v", got)
	}
}

func TestReportsAMissingFileAndGoesOn(t *testing.T) {
	enterTree(t, map[string]string{"a": "abc", "z": ""})
	got := checksum(t.Context(), "a", "missing", "z")
	if got.status != exitFailed || got.stdout != sumOfABC+"  a\n"+sumOfEmpty+"  z\n" ||
		!strings.Contains(got.stderr, "missing") || strings.Count(got.stderr, "\n") != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestACancelledRunNeverLooksComplete(t *testing.T) {
	enterTree(t, map[string]string{"a": "abc"})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	want := outcome{status: exitInterrupted, stderr: "checksum: context canceled\n"}
	if got := checksum(ctx); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestReportsAFailureToWrite(t *testing.T) {
	enterTree(t, map[string]string{"a": "abc"})
	var stderr strings.Builder
	if status := run(t.Context(), nil, fullDisk{}, &stderr); status != exitFailed || stderr.String() != "checksum: disk full\n" {
		t.Errorf("got status %d and %q", status, &stderr)
	}
}

func TestMemoryDoesNotGrowWithFileSize(t *testing.T) {
	const size, budget = 64 << 20, 2 << 20
	enterTree(t, map[string]string{"large": ""})
	check(t, os.Truncate("large", size))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := checksum(t.Context(), "large")
	runtime.ReadMemStats(&after)

	if want := fmt.Sprintf("%x  large\n", sha256.Sum256(make([]byte, size))); got != (outcome{stdout: want}) {
		t.Errorf("got %+v, want the output %q", got, want)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > budget {
		t.Errorf("allocated %d bytes for a file of %d, want at most %d", allocated, size, budget)
	}
}
