package main

import (
	"strings"
	"testing"
)

func TestRunPrintsTheSelectedWorkload(t *testing.T) {
	var out strings.Builder
	if err := run(strings.Fields("-workloads tiny -rounds 2 -tasks 100"), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"2 rounds", "tiny:", "100 tasks", "P64 W64", "channel"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%s", want, &out)
		}
	}
}

func TestRunRefusesBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"-workloads tiny,tinny": `unknown workload "tinny": choose from tiny`,
		"-rounds 0":             "-rounds must be positive",
		"-tasks -1":             "-tasks must not be negative",
		"tiny":                  `unexpected argument "tiny"`,
	} {
		var out strings.Builder
		if err := run(strings.Fields(args), &out); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%s: returned %v and printed %q, want only the error %q", args, err, &out, want)
		}
	}
}
