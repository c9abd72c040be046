package spec

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
)

// onePool returns a spec whose pool has a task and, from line 4 and column 5,
// the given lines.
func onePool(lines string) string {
	return "pools:\n  P:\n    task: Job\n    " + strings.ReplaceAll(lines, "\n", "\n    ") + "\n"
}

// mustParse parses a spec that should draw neither error nor warning.
func mustParse(t *testing.T, source string) *File {
	t.Helper()
	file, diags := Parse("poolgen.yaml", []byte(source))
	if len(diags) > 0 {
		t.Fatalf("unexpected diagnostics:\n%s", render(diags))
	}
	return file
}

// render prints diagnostics one to a line, without the file's name.
func render(diags Diagnostics) string {
	lines := make([]string, len(diags))
	for i, d := range diags {
		lines[i] = strings.TrimPrefix(d.String(), "poolgen.yaml:")
	}
	return strings.Join(lines, "\n")
}

// diagnosed is a spec and all that Parse should say about it.
type diagnosed struct{ source, want string }

func checkDiagnostics(t *testing.T, tests []diagnosed) {
	t.Helper()
	for _, tt := range tests {
		if _, diags := Parse("poolgen.yaml", []byte(tt.source)); render(diags) != tt.want {
			t.Errorf("spec:\n%.400s\n got: %s\nwant: %s", tt.source, render(diags), tt.want)
		}
	}
}

var position = regexp.MustCompile(`poolgen\.yaml:\d+:\d+`)

// meaning prints all of a File but its positions.
func meaning(file *File) string {
	s := fmt.Sprintf("%+v %+v %+v", file.Package, file.Imports, file.Build)
	for _, p := range file.Pools {
		s += fmt.Sprintf("\n%+v", *p)
	}
	return position.ReplaceAllString(s, "")
}

func inUTF16(order binary.AppendByteOrder, s string) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}
