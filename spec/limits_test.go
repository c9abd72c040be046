package spec

import (
	"fmt"
	"strings"
	"testing"
)

// numbered repeats format, whose arguments are a count from 1 and the one before.
func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i+1, i)
	}
	return b.String()
}

func TestLimits(t *testing.T) {
	const pool = "  P%[1]d: {task: Job}\n"
	padded := onePool("") + strings.Repeat("\n", MaxBytes-len(onePool("")))
	checkDiagnostics(t, []diagnosed{
		{padded, ""},
		{padded + "\n", "1:1: the spec is larger than 1 MiB; split it among several packages"},
		{"pools:\n" + numbered(pool, 1000), ""},
		{"pools:\n" + numbered(pool, 1001), "1002:3: the spec has more than 1000 pools; split it among several packages"},
		{
			"a0: &a0 x\n" + numbered("a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]\n", 60),
			"16:18: the spec has more than 100000 nodes once its aliases expand; use fewer aliases, or split it",
		},
		{
			"a0: &a0 {}\n" + numbered("a%[1]d: &a%[1]d {<<: [*a%[2]d, *a%[2]d]}\n", 60),
			"15:23: the spec has more than 100000 nodes once its aliases expand; use fewer aliases, or split it",
		},
		{
			"a: &a " + strings.Repeat("x", 100_000) + "\n" + numbered("b%[1]d: *a\n", 100),
			"42:6: the spec has more than 4 MiB of text once its aliases expand; use fewer aliases, or split it",
		},
		{"pools: &a {P: {<<: *a}}", "1:20: the alias *a is inside its own anchor, so it never ends; remove it, or quote it if it is a Go type"},
		{
			onePool(`result: "` + strings.Repeat("*", 10_000) + `T"`),
			"4:13: result is longer than 8192 bytes; declare it in Go and give its name",
		},
	})
}
