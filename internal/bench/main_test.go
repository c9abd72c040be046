//go:build withpools

package main

import (
	"strings"
	"testing"
)

func TestRunRefusesBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"-workloads tiny,tinny": `unknown workload "tinny": choose from tiny`,
		"-rounds 0":             "-rounds must be positive",
		"tiny":                  `unexpected argument "tiny"`,
	} {
		var out strings.Builder
		if err := run(strings.Fields(args), &out); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%s: returned %v and printed %q, want only the error %q", args, err, &out, want)
		}
	}
}
