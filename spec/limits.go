package spec

import (
	"math"

	"gopkg.in/yaml.v3"
)

// MaxBytes is the size of the largest spec that [Parse] accepts. A caller
// need read only one byte more.
const MaxBytes = 1 << 20

const (
	maxPools      = 1000
	maxNodes      = 100_000       // once aliases expand
	maxTextBytes  = 4 * MaxBytes  // likewise: aliases of one long string make few nodes
	maxExprBytes  = 8 << 10       // go/parser's stack grows with an expression's depth
	maxArraySlots = 1 << 24       // an array queue is allocated up front
	maxSize       = math.MaxInt32 // the output must compile where int has 32 bits
	maxFileName   = 200           // of the usual 255 bytes, leaving room for a temporary name
)

// expansion measures a document as if its aliases were written out. Decoding
// to a yaml.Node skips yaml.v3's own guards, so every later walk relies on
// this one to be finite and short.
type expansion struct {
	*reader
	nodes, textBytes int
	open             map[*yaml.Node]bool // the anchors that enclose the current node
}

func (r *reader) withinLimits(root *yaml.Node) bool {
	e := expansion{reader: r, open: map[*yaml.Node]bool{}}
	return e.visit(root, nil)
}

// visit reports whether n fits. via is the outermost alias that led to n, if
// any: the place where the reader of the file can see the growth.
func (e *expansion) visit(n, via *yaml.Node) bool {
	blamed := via
	if via == nil {
		blamed = n
	}
	if n.Kind == yaml.AliasNode {
		if e.open[n.Alias] {
			e.diags.Errorf(e.pos(n), "the alias *%s is inside its own anchor, so it never ends; remove it, or quote it if it is a Go type", clip(n.Value))
			return false
		}
		return e.visit(n.Alias, blamed)
	}
	e.nodes++
	e.textBytes += len(n.Value)
	switch {
	case e.nodes > maxNodes:
		e.diags.Errorf(e.pos(blamed), "the spec has more than %d nodes once its aliases expand; use fewer aliases, or split it", maxNodes)
		return false
	case e.textBytes > maxTextBytes:
		e.diags.Errorf(e.pos(blamed), "the spec has more than %d MiB of text once its aliases expand; use fewer aliases, or split it", maxTextBytes>>20)
		return false
	}
	if n.Anchor != "" {
		e.open[n] = true
		defer delete(e.open, n)
	}
	for _, child := range n.Content {
		if !e.visit(child, via) {
			return false
		}
	}
	return true
}
