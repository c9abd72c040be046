package spec

import (
	"bytes"
	"errors"
	"io"

	"gopkg.in/yaml.v3"
)

// document returns the root of the one YAML document in data that has
// content, or nil if there is none that is safe to walk.
func (r *reader) document(data []byte) *yaml.Node {
	if len(data) > MaxBytes {
		r.diags.Errorf(r.at(1, 1), "the spec is larger than %d MiB; split it among several packages", MaxBytes>>20)
		return nil
	}
	r.lines = sourceLines(data)

	roots, err := decodeDocuments(data)
	switch {
	case err != nil:
		r.syntaxError(err, data)
		return nil
	case len(roots) == 0:
		r.diags.Errorf(r.at(1, 1), "the spec is empty; add a pool, such as %s", specKey.child("pools").sample())
		return nil
	case len(roots) > 1:
		r.diags.Errorf(r.pos(roots[1]), "a second YAML document starts here, and a spec has only one; remove the --- and put every pool under one pools key")
	}
	if !r.withinLimits(roots[0]) {
		return nil
	}
	return roots[0]
}

// decodeDocuments returns the roots of the first two documents in data that have content.
func decodeDocuments(data []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for len(roots) < 2 {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if root := doc.Content[0]; !isNull(root) { // a stray --- makes an empty document
			roots = append(roots, root)
		}
	}
	return roots, nil
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// unalias returns the node that n stands for. An alias cannot have an anchor,
// so one step is enough.
func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
