package spec

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Parse reads the spec in data; path serves only to label positions.
//
// It returns all the errors and warnings that it can find, in order of
// position and without repeats. Despite errors the File holds the pools that
// have none, so that a caller can go on to check their types. It is nil only
// if nothing could be read.
func Parse(path string, data []byte) (*File, Diagnostics) {
	r := &reader{path: path, unparsable: map[string]bool{}}
	var file *File
	if root := r.document(data); root != nil {
		file = r.file(root)
	}
	slices.SortFunc(r.diags, func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Col, b.Pos.Col),
			cmp.Compare(a.Message, b.Message),
		)
	})
	r.blamePasting()
	// A mistake under an anchor is found again at each of its aliases.
	return file, slices.Compact(r.diags)
}

// reader is the state of one call of Parse.
type reader struct {
	path  string
	lines []string // the source, for what yaml.v3 does not report
	diags Diagnostics

	// go/parser can be slow to give up, and aliases repeat a value many times.
	unparsable map[string]bool
}

func (r *reader) pos(n *yaml.Node) Pos { return r.at(n.Line, n.Column) }

func (r *reader) at(line, col int) Pos { return Pos{File: r.path, Line: line, Col: col} }

func (r *reader) file(root *yaml.Node) *File {
	top := r.section(field{key: specKey, name: root, value: root})
	if top.broken {
		return nil
	}
	r.version(top.get("version"))
	file := &File{
		Path:    r.path,
		Package: r.packageName(top.get("package")),
		Imports: r.imports(top.get("imports")),
		Build:   r.buildConstraint(top.get("build")),
		Runtime: r.folder(top.get("runtime")),
	}
	file.Header, _ = r.text(top.get("header"))
	if pools := top.get("pools"); pools.written() {
		file.Pools = r.pools(pools)
	} else {
		r.diags.Errorf(r.pos(root), "the spec has no pools; add some, such as %s", pools.key.sample())
	}
	return file
}

var versionOne = regexp.MustCompile(`^[vV]?1(\.0)*$`)

func (r *reader) version(f field) {
	if v, ok := r.scalar(f); ok && !versionOne.MatchString(v) {
		r.diags.Errorf(r.pos(f.value), "version %s is not one that this poolgen reads; write version: 1, or upgrade poolgen", quote(v))
	}
}

// folder reads a path that means the same on every machine.
func (r *reader) folder(f field) Text {
	s, ok := r.scalar(f)
	switch {
	case !ok:
	case path.IsAbs(s) || strings.ContainsAny(s, `\:`):
		r.diags.Errorf(r.pos(f.value), "%s must be a path from the spec's folder, with forward slashes, not %s; write it like %s", f.key.path, quote(s), f.key.sample())
	case fold(s) == "true" || fold(s) == "false":
		r.diags.Errorf(r.pos(f.value), "%s takes a folder, not %s; write it like %s, or remove the key", f.key.path, s, f.key.sample())
	default:
		return Text{Value: path.Clean(s), Pos: r.pos(f.value)}
	}
	return Text{}
}

func (r *reader) imports(f field) []Import {
	entries, _ := r.entries(f, asWritten)
	var imports []Import
	for _, e := range entries {
		qualifier := r.qualifier(e.name)
		path := r.importPath(field{key: importKey, name: e.name, value: e.value})
		if qualifier.IsSet() && path.IsSet() {
			imports = append(imports, Import{Qualifier: qualifier, Path: path})
		}
	}
	return imports
}

// pools returns the pools that have no error.
func (r *reader) pools(f field) []*Pool {
	entries, ok := r.entries(f, asWritten)
	switch {
	case !ok:
		return nil
	case len(entries) == 0:
		r.diags.Errorf(r.pos(f.name), "the spec has no pools; add some, such as %s", f.key.sample())
		return nil
	case len(entries) > maxPools:
		r.diags.Errorf(r.pos(entries[maxPools].name), "the spec has more than %d pools; split it among several packages", maxPools)
		return nil
	}
	var pools []*Pool
	taken := newNamespace()
	for _, e := range entries {
		before := len(r.diags)
		name := Text{Value: e.name.Value, Pos: r.pos(e.name)}
		names, err := NamesOf(name.Value)
		if err == nil {
			err = taken.claim(name, names)
		}
		if err != nil {
			r.diags.Errorf(name.Pos, "%v", err)
		}
		pool := r.pool(field{key: poolKey, name: e.name, value: e.value})
		if !r.diags[before:].HasErrors() {
			pool.Key, pool.Names = name, names
			pools = append(pools, pool)
		}
	}
	return pools
}
