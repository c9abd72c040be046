package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type outcome struct {
	status         int
	stdout, stderr string
}

func du(ctx context.Context, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(ctx, args, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// enterTree makes files of the given sizes in a new folder, and changes to it.
func enterTree(t *testing.T, sizes map[string]int) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, size := range sizes {
		check(t, os.MkdirAll(filepath.Dir(name), 0o777))
		check(t, os.WriteFile(name, make([]byte, size), 0o666))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// walkSerially returns the line that du should print for root.
func walkSerially(t *testing.T, root string) string {
	var total int64
	check(t, filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		check(t, err)
		info, err := entry.Info()
		check(t, err)
		if info.Mode().IsRegular() {
			total += info.Size()
		}
		return nil
	}))
	return fmt.Sprintf("%d\t%s\n", total, root)
}

func TestAgreesWithASerialWalk(t *testing.T) {
	sizes := make(map[string]int)
	for i := range 1500 { // more folders than the queue has slots
		sizes[fmt.Sprintf("wide/%d/file", i)] = i
	}
	for i := range 100 { // more levels than the pool has workers
		sizes["deep/"+strings.Repeat("d/", i)+"file"] = i
	}
	for i := range 256 {
		sizes[fmt.Sprintf("bushy/%d/%d/%d/%d/file", i/64, i/16%4, i/4%4, i%4)] = i
	}
	enterTree(t, sizes)
	check(t, os.Mkdir("empty", 0o777))

	for _, root := range []string{"wide", "deep", "bushy", "empty", "."} {
		want := outcome{stdout: walkSerially(t, root)}
		for _, workers := range []string{"1", "2", "32"} {
			if got := du(t.Context(), "-workers", workers, root); got != want {
				t.Errorf("on %s workers, got %+v\nwant %+v", workers, got, want)
			}
		}
	}
}

func TestMeasuresTheCurrentFolderByDefault(t *testing.T) {
	enterTree(t, map[string]int{"a/b": 1, "z": 10})
	want := outcome{stdout: "11\t.\n"}
	if got := du(t.Context()); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestReportsAMissingPathAndGoesOnInOrder(t *testing.T) {
	enterTree(t, map[string]int{"a/b": 1, "z": 10})
	got := du(t.Context(), "z", "missing", "./a/")
	if got.status != exitFailed || got.stdout != "10\tz\n1\t./a/\n" || !strings.Contains(got.stderr, "missing") {
		t.Errorf("got %+v", got)
	}
}

func TestPrintsNoSumThatWasCutShort(t *testing.T) {
	enterTree(t, map[string]int{"a/b": 1})
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("enough"))
	want := outcome{status: exitInterrupted, stderr: "du: enough\n"}
	if got := du(ctx); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestRefusesWrongArguments(t *testing.T) {
	for _, arg := range []string{"-workers=0", "-workers=-1", "-what"} {
		if got := du(t.Context(), arg); got.status != exitUsage || got.stderr == "" {
			t.Errorf("%s: got %+v", arg, got)
		}
	}
}
