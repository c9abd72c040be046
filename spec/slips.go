package spec

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxSlips bounds the work on a file that is nothing but slips.
const maxSlips = 50

var anchorName = regexp.MustCompile(`^[0-9A-Za-z_-]*`)

// slipFinder looks through YAML that did not parse for tabs in the indentation
// and for Go that needs quotes. It follows just enough of YAML to tell a value
// from the inside of a comment, a string or a block of text.
type slipFinder struct {
	*reader
	number     int    // of the current line
	line       string // the current line
	key        string // the key whose value comes next
	flowDepth  int    // how many { and [ are open
	openQuote  byte   // the quote of a string that is still open, or 0
	textIndent int    // lines indented further than this continue a text; -1 outside one
	anchors    map[string]bool
	foundTab   bool
	errorLine  int  // yaml.v3 stopped on this line or a later one
	mayBeTab   bool // a tab could have caused its error

	pasted        Diagnostics // see blamePasting
	foundOddSpace bool
}

func newSlipFinder(r *reader) *slipFinder {
	return &slipFinder{reader: r, textIndent: -1, anchors: map[string]bool{}}
}

// findSlips reports the slips in the source, and whether there were any.
func (r *reader) findSlips(errorLine int, mayBeTab bool) bool {
	before := len(r.diags)
	s := newSlipFinder(r)
	s.errorLine, s.mayBeTab = errorLine, mayBeTab
	for i, line := range r.lines {
		s.number, s.line = i+1, line
		s.scanLine()
	}
	return len(r.diags) > before
}

func (s *slipFinder) posOf(rest string) Pos {
	return s.at(s.number, 1+utf8.RuneCountInString(s.line[:len(s.line)-len(rest)]))
}

func (s *slipFinder) scanLine() {
	rest := strings.TrimLeft(s.line, " ")
	indent := len(s.line) - len(rest)
	if rest == "" || s.textIndent >= 0 && indent > s.textIndent {
		return
	}
	s.textIndent = -1
	if s.openQuote == 0 && s.noteFence(rest) {
		return
	}
	// One tab is enough to report: a file that has one usually has one on every line.
	if rest[0] == '\t' && s.flowDepth == 0 && s.openQuote == 0 && !s.foundTab && s.tabMatters(rest) {
		s.foundTab = true
		s.diags.Errorf(s.posOf(rest), "YAML does not allow a tab in the indentation; use spaces, here and on any later line")
	}
	for len(s.diags) < maxSlips {
		if rest = strings.TrimLeft(rest, " \t"); rest == "" {
			return
		}
		rest = s.scanToken(rest, indent)
	}
}

// tabMatters reports whether the tab that starts rest is an error. Before a
// comment or nothing, yaml.v3 refuses it only in some places.
func (s *slipFinder) tabMatters(rest string) bool {
	content := strings.TrimSpace(rest)
	return content != "" && content[0] != '#' || s.mayBeTab && s.number >= s.errorLine
}

// scanToken consumes at least one byte of rest, and returns what is left.
func (s *slipFinder) scanToken(rest string, indent int) string {
	if s.openQuote != 0 {
		return s.skipString(rest)
	}
	switch rest[0] {
	case '#':
		return ""
	case '&':
		name := anchorName.FindString(rest[1:])
		s.anchors[name] = true
		return rest[1+len(name):]
	}
	key := s.key
	s.key = ""
	if key == "" { // a value may start with what it likes
		s.noteOddSpace(rest)
	}
	if takesCode(key) {
		if value := s.goValue(rest); s.needsQuotes(value) {
			if inner, curly := uncurled(value); curly {
				s.diags.Errorf(s.posOf(rest), "YAML takes curly quotes for letters; write %s: %s, in straight quotes", key, quote(inner))
			} else {
				s.diags.Errorf(s.posOf(rest), "YAML cannot read %s without quotes; write %s: %s", clip(value), key, quote(value))
			}
			return rest[len(value):]
		}
	}
	switch rest[0] {
	case '"', '\'':
		s.openQuote = rest[0]
	case '{', '[':
		s.flowDepth++
	case '}', ']':
		s.flowDepth = max(0, s.flowDepth-1)
	case ',', ':':
	case '*':
		alias := "*" + anchorName.FindString(rest[1:])
		if !s.anchors[alias[1:]] {
			s.noSuchAnchor(s.posOf(rest), alias)
		}
		return rest[len(alias):]
	default:
		return s.skipPlain(rest, key, indent)
	}
	return rest[1:]
}

func (s *slipFinder) skipString(rest string) string {
	for i := 0; i < len(rest); i++ {
		switch {
		case rest[i] == '\\' && s.openQuote == '"':
			i++
		case rest[i] == s.openQuote: // '' closes and at once reopens, to the same effect
			s.openQuote = 0
			return rest[i+1:]
		}
	}
	return ""
}

// skipPlain consumes an unquoted key, or an unquoted value of key. To it the
// | or > that opens a block of text is such a value.
func (s *slipFinder) skipPlain(rest, key string, indent int) string {
	for i := 1; i < len(rest) && rest[i-1:i+1] != " #"; i++ {
		switch {
		case rest[i] == ':' && (i+1 == len(rest) || rest[i+1] == ' ' || rest[i+1] == '\t'):
			s.key = strings.TrimSpace(rest[:i])
			return rest[i+1:]
		case rest[i] == ':' && key == "":
			s.noteOddSpace(rest[i+1:])
		case s.flowDepth > 0 && strings.IndexByte(",[]{}", rest[i]) >= 0:
			return rest[i:]
		}
	}
	if key != "" && s.flowDepth == 0 {
		s.textIndent = indent
	}
	return ""
}

func takesCode(name string) bool {
	if name == "" {
		return false
	}
	name = fold(name)
	return slices.ContainsFunc(allKeys, func(k *key) bool { return k.code && fold(k.name) == name })
}

// goValue returns the start of rest that its author meant as one Go value. It
// gives up on a long one, so that the search stays linear.
func (s *slipFinder) goValue(rest string) string {
	const longest = 256
	if rest[0] == '"' || rest[0] == '\'' {
		return ""
	}
	depth, end := 0, 0
	for ; end < min(len(rest), longest); end++ {
		c := rest[end]
		endsFlowValue := s.flowDepth > 0 && depth == 0 && (c == ',' || c == '}')
		if endsFlowValue || strings.HasPrefix(rest[end:], " #") {
			break
		}
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
	}
	return strings.TrimRight(rest[:end], " \t")
}

func (s *slipFinder) needsQuotes(value string) bool {
	switch {
	case value == "" || value[0] == '{' || strings.HasPrefix(value, "!!"):
		return false
	case value[0] == '*':
		return !s.anchors[value[1:]]
	case value[0] == '[' || value[0] == '!':
		return true
	default:
		return s.flowDepth > 0 && strings.ContainsAny(value, ",[{") && !strings.Contains(value, ": ")
	}
}
