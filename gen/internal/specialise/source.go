package specialise

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// source is a piece, and the edits that one pass wants to make to it.
type source struct {
	*piece
	edits []edit
}

type edit struct {
	start, end int
	text       string
}

// edited applies the edits. Of two that overlap, the later is left for the next pass.
func (s *source) edited() string {
	slices.SortStableFunc(s.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})
	var out strings.Builder
	done := 0
	for _, e := range s.edits {
		if e.start >= done {
			out.WriteString(s.text[done:e.start])
			out.WriteString(e.text)
			done = e.end
		}
	}
	out.WriteString(s.text[done:])
	return out.String()
}

func (s *source) offset(pos token.Pos) int { return int(pos - s.file.FileStart) }

func (s *source) textOf(n ast.Node) string { return s.text[s.offset(n.Pos()):s.offset(n.End())] }

func (s *source) replace(from, to token.Pos, text string) {
	s.edits = append(s.edits, edit{s.offset(from), s.offset(to), text})
}

func (s *source) lineStart(offset int) int { return strings.LastIndexByte(s.text[:offset], '\n') + 1 }

// top returns the start of the line at pos, or of the comment above it. A comment that
// is indented further belongs to what went before.
func (s *source) top(pos token.Pos) int {
	start := s.lineStart(s.offset(pos))
	comment := s.text[start:s.offset(pos)] + "//"
	for start > 0 && strings.HasPrefix(s.text[s.lineStart(start-1):], comment) {
		start = s.lineStart(start - 1)
	}
	return start
}

// cutLines cuts the lines of n, with the comments on and above them.
func (s *source) cutLines(n ast.Node) {
	end := s.offset(n.End())
	s.edits = append(s.edits, edit{start: s.top(n.Pos()), end: end + strings.IndexByte(s.text[end:], '\n') + 1})
}

// cutItem cuts list[i] from a list that has commas between its items.
func cutItem[N ast.Node](s *source, list []N, i int) {
	switch {
	case i+1 < len(list):
		s.replace(list[i].Pos(), list[i+1].Pos(), "")
	case i > 0:
		s.replace(list[i-1].End(), list[i].End(), "")
	default:
		s.replace(list[i].Pos(), list[i].End(), "")
	}
}
