//go:build withpools

package typedpools

// Span is the leaves from From up to To.
type Span struct {
	From, To int
	Visit    func(leaf int) error
}

func (s Span) isLeaf() bool { return s.To-s.From == 1 }

func (s Span) halves() (lower, upper Span) {
	middle := (s.From + s.To) / 2
	return Span{s.From, middle, s.Visit}, Span{middle, s.To, s.Visit}
}

func plain(s *PlainScope, span Span) {
	if span.isLeaf() {
		_ = span.Visit(span.From)
		return
	}
	s.Both(span.halves())
}

func failing(s *FailingScope, span Span) error {
	if span.isLeaf() {
		return span.Visit(span.From)
	}
	return s.Both(span.halves())
}

func sum(s *SumScope, span Span) int {
	if span.isLeaf() {
		_ = span.Visit(span.From)
		return span.From
	}
	lower, upper := s.Both(span.halves())
	return lower + upper
}

func checked(s *CheckedScope, span Span) (int, error) {
	if span.isLeaf() {
		return span.From, span.Visit(span.From)
	}
	lower, upper, err := s.Both(span.halves())
	return lower + upper, err
}
