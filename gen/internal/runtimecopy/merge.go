package runtimecopy

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"slices"
	"strings"
)

// merge returns the package in dir, without its tests, as one file that imports the rest of the
// runtime from importPath. It returns the empty string if dir has no package.
func merge(tree fs.FS, dir, importPath string) (string, error) {
	names, err := fs.Glob(tree, dir+"/*.go")
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	if err != nil || len(names) == 0 {
		return "", err
	}

	var doc, clause string
	var standard, own strings.Builder // the imports of the standard library, and of the runtime
	var bodies strings.Builder
	for _, name := range names {
		text, err := readText(tree, name)
		if err != nil {
			return "", err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly|parser.ParseComments)
		if err != nil {
			return "", err
		}
		slice := func(from, to token.Pos) string { return text[from-file.FileStart : to-file.FileStart] }
		if strings.Contains("\n"+slice(file.FileStart, file.Package), "\n//go:build") {
			return "", fmt.Errorf("%s has a build constraint, which a merged file cannot keep", name)
		}
		if file.Doc != nil {
			doc += slice(file.Doc.Pos(), file.Package)
		}
		clause = slice(file.Package, file.Name.End())
		for _, imp := range file.Imports {
			line := slice(imp.Pos(), imp.End()) + "\n"
			if alias, rest, isOwn := strings.Cut(line, `"`+Original+"/"); isOwn {
				own.WriteString(alias + `"` + importPath + "/" + rest)
			} else {
				standard.WriteString(line)
			}
		}
		if body := strings.TrimSpace(slice(endOfImports(file), file.FileEnd)); body != "" {
			bodies.WriteString("\n" + body + "\n")
		}
	}

	// Formatting sorts the imports and drops the repeats. The rest has been formatted already.
	head := doc + clause + "\n"
	if standard.Len()+own.Len() > 0 {
		head += "import (\n" + standard.String() + "\n" + own.String() + ")\n"
	}
	formatted, err := format.Source([]byte(head))
	return string(formatted) + bodies.String(), err
}

func endOfImports(file *ast.File) token.Pos {
	if len(file.Decls) == 0 {
		return file.Name.End()
	}
	return file.Decls[len(file.Decls)-1].End()
}
