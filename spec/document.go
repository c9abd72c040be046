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

	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			r.syntaxError(err, data)
			return nil
		}
		content := doc.Content[0]
		if isNull(content) {
			continue // a stray ---
		}
		if root != nil {
			r.diags.Errorf(r.pos(content), "a second YAML document starts here, and a spec has only one; remove the --- and put every pool under one pools key")
			break
		}
		root = content
	}
	if root == nil {
		r.diags.Errorf(r.at(1, 1), "the spec is empty; add a pool, such as %s", specKey.child("pools").sample())
		return nil
	}
	if !r.withinLimits(root) {
		return nil
	}
	return root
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
