package resolve_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/spec"
)

// enter unpacks a txtar archive into a new working directory.
func enter(t *testing.T, archive string) {
	t.Helper()
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOFLAGS", "")
	t.Setenv("GOWORK", "")
	t.Setenv("CGO_ENABLED", "1")
	t.Chdir(t.TempDir())
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
}

// specCase is a spec and its outcome: the pools as describe gives them, and
// then the diagnostics without the spec's path.
type specCase struct {
	dir, yaml, want string
}

// checkSpecs resolves all cases in one call, so with one load for each module.
func checkSpecs(t *testing.T, tags string, cases []specCase) {
	t.Helper()
	var files []*spec.File
	for i, c := range cases {
		file, diags := spec.Parse(filepath.Join(c.dir, fmt.Sprintf("spec%d.yaml", i)), []byte(c.yaml))
		if diags.HasErrors() {
			t.Fatalf("%s\n%v", c.yaml, diags)
		}
		files = append(files, file)
	}
	pkgs, diags := resolve.Specs(files, tags)

	got := make(map[string][]string)
	for _, pkg := range pkgs {
		for _, pool := range pkg.Pools {
			got[pkg.Spec.Path] = append(got[pkg.Spec.Path], pkg.Name+": "+describe(pool))
		}
	}
	for _, d := range diags {
		got[d.Pos.File] = append(got[d.Pos.File], fmt.Sprintf("%d:%d: %s", d.Pos.Line, d.Pos.Col, filepath.ToSlash(d.Message)))
	}
	for i, c := range cases {
		if got := strings.Join(got[files[i].Path], "\n"); got != c.want {
			t.Errorf("in %s:\n%s\n got: %s\nwant: %s", c.dir, c.yaml, got, c.want)
		}
	}
}

// describe lists what a pool has, with each import as <path name qualifier>
// less repeated words.
func describe(p *resolve.Pool) string {
	var parts []string
	for _, t := range []struct {
		key  string
		expr resolve.Expr
	}{{"task", p.Task}, {"result", p.Result}, {"state", p.State}, {"key", p.Key}, {"mergekey", p.MergeKey}, {"receiver", p.Receiver}} {
		if t.expr != nil {
			parts = append(parts, t.key+"="+spell(t.expr))
		}
	}
	if p.ConvertKey {
		parts = append(parts, "convert")
	}
	if p.ConvertMergeKey {
		parts = append(parts, "convertmerge")
	}
	if p.KeyCompares {
		parts = append(parts, "compares")
	}
	forms := map[resolve.Form]string{
		resolve.TaskMethod: "task.", resolve.StateMethod: "state.", resolve.ReceiverMethod: "receiver.",
		resolve.TaskField: "field.", resolve.TaskItself: "itself", resolve.Passed: "passed",
	}
	for _, f := range []struct {
		key string
		fn  *resolve.Func
	}{
		{"handler", p.Handler}, {"start", p.Start}, {"stop", p.Stop}, {"by", p.By}, {"before", p.Before},
		{"after", p.After}, {"error", p.Error}, {"drop", p.Drop}, {"reject", p.Reject}, {"terminated", p.Terminated},
		{"retry", p.Retry}, {"weigh", p.Weigh}, {"mergeby", p.MergeBy},
	} {
		if f.fn == nil {
			continue
		}
		part := f.key + "=" + forms[f.fn.Form] + spell(f.fn.Name)
		if f.fn.TakesContext {
			part += "+ctx"
		}
		if f.fn.ReturnsError {
			part += "+err"
		}
		if f.fn.ReturnsContext {
			part += "+amends"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func spell(expr resolve.Expr) string {
	var text strings.Builder
	for _, fragment := range expr {
		if imp := fragment.Import; imp != nil {
			fmt.Fprintf(&text, "<%s>", strings.Join(slices.Compact([]string{imp.Path, imp.Name, imp.Qualifier}), " "))
		}
		text.WriteString(fragment.Text)
	}
	return text.String()
}
