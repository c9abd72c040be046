package buildtags

import (
	"go/parser"
	"go/token"
	"testing"
)

func TestOfFile(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"linux.go", "package p", ""},
		{"a_unix.go", "package p", ""},
		{"a_linux.pb.go", "package p", "linux"},
		{"a_linux_arm64.go", "package p", "linux && arm64"},
		{"a_arm64_linux.go", "package p", "linux"},
		{"a_linux.go", "//go:build linux && x\n\npackage p", "linux && x"},
		{"a.go", "//go:build a || b\n\npackage p\nimport \"C\"", "(a || b) && cgo"},
	} {
		file, err := parser.ParseFile(token.NewFileSet(), c.name, c.source, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		var got string
		if expr := OfFile(c.name, file); expr != nil {
			got = expr.String()
		}
		if got != c.want {
			t.Errorf("%s, %q: got %q, want %q", c.name, c.source, got, c.want)
		}
	}
}

func TestImplies(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"", "unix || !linux"}: true, {"", "x || !x"}: true, {"android", "linux"}: true, {"linux", "!windows"}: true,
		{"", "unix || windows"}: false, {"unix", "linux"}: false, {"x || y", "x"}: false,
	} {
		if got := Implies(Parse(pair[0]), Parse(pair[1])); got != want {
			t.Errorf("%q implies %q: got %t", pair[0], pair[1], got)
		}
	}
}

func TestNearest(t *testing.T) {
	here := Target{"linux", "arm64", []string{"cgo", "mine"}, []string{"gc", "go1.26"}}
	for build, want := range map[string]string{
		"integration && go1.26": "GOOS=linux GOARCH=arm64 CGO_ENABLED=1 -tags=mine,integration",
		"windows || x":          "GOOS=linux GOARCH=arm64 CGO_ENABLED=1 -tags=mine,x",
		"!cgo && !mine":         "GOOS=linux GOARCH=arm64 CGO_ENABLED=0 -tags=",
		"wasm":                  "GOOS=js GOARCH=wasm CGO_ENABLED=1 -tags=mine",
		"linux && windows":      "",
		"go1.99":                "",
	} {
		if got, ok := here.Nearest(Parse(build)); ok != (want != "") || ok && got.String() != want {
			t.Errorf("%s: got %s, %t, want %q", build, got, ok, want)
		}
	}
}
