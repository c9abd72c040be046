package contract

import (
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/poolgen/poolgen/internal/testmod"
)

// The frozen pools cannot use every name, and users' own code uses others.
func TestTheRuntimeKeepsItsReleasedExports(t *testing.T) {
	released, err := os.ReadFile("testdata/released/exports.txt")
	check(t, err)
	current := runtimeExports(t)
	for line := range strings.SplitSeq(strings.TrimSpace(string(released)), "\n") {
		if !slices.Contains(current, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
}

// runtimeExports returns a line for each exported name, field and method.
func runtimeExports(t *testing.T) (lines []string) {
	mod, err := testmod.New(t.TempDir())
	check(t, err)
	const runtime = "github.com/poolgen/poolgen/runtime/"
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: mod.Dir, Env: append(os.Environ(), "GOWORK=off")}
	pkgs, err := packages.Load(config, runtime+"pools", runtime+"poolimpl")
	check(t, err)
	if packages.PrintErrors(pkgs) > 0 {
		t.Fatal("the runtime does not compile")
	}
	for _, pkg := range pkgs {
		for _, name := range pkg.Types.Scope().Names() {
			if object := pkg.Types.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe(pkg.Name+"."+name, object)...)
			}
		}
	}
	return lines
}

func describe(name string, object types.Object) []string {
	line := func(kind, name string, of types.Type) string { return fmt.Sprint(kind, " ", name, " ", spell(of)) }
	switch object.(type) {
	case *types.Const:
		return []string{line("const", name, object.Type())}
	case *types.Var:
		return []string{line("var", name, object.Type())}
	case *types.Func:
		return []string{line("func", name, object.Type())}
	}

	lines := []string{"type " + spell(object.Type())}
	if structure, ok := object.Type().Underlying().(*types.Struct); ok {
		for field := range structure.Fields() {
			if field.Exported() {
				lines = append(lines, line("field", name+"."+field.Name(), field.Type()))
			}
		}
	} else {
		lines[0] += " " + spell(object.Type().Underlying())
	}
	for prefix, receiver := range map[string]types.Type{"": object.Type(), "*": types.NewPointer(object.Type())} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				lines = append(lines, line("method", prefix+name+"."+method.Obj().Name(), method.Type()))
			}
		}
	}
	return lines
}

// spell leaves out the names of a function's parameters and results, which are free to change.
func spell(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, (*types.Package).Name)
	}
	var generics []string
	for param := range signature.TypeParams().TypeParams() {
		generics = append(generics, spell(param)+" "+spell(param.Constraint()))
	}
	list := func(tuple *types.Tuple, variadic bool) string {
		var parts []string
		for v := range tuple.Variables() {
			parts = append(parts, spell(v.Type()))
		}
		if variadic {
			parts[len(parts)-1] = "..." + strings.TrimPrefix(parts[len(parts)-1], "[]")
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	text := list(signature.Params(), signature.Variadic()) + " " + list(signature.Results(), false)
	if generics != nil {
		text = "[" + strings.Join(generics, ", ") + "]" + text
	}
	return "func" + text
}
