package spec

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A spec that came through a web page, a chat or a word processor has faults that are hard to
// see, and that yaml.v3 blames on something else.

// blamePasting replaces the errors of a spec with those marks of pasting that explain them.
func (r *reader) blamePasting() {
	scratch := *r
	s := newSlipFinder(&scratch)
	for i, line := range r.lines {
		scratch.diags = nil // the other slips have been reported, if they matter
		s.number, s.line = i+1, line
		s.scanLine()
	}
	if len(s.pasted) > 0 {
		r.diags = s.pasted
	}
}

// isOddSpace reports whether c looks like a space or like nothing, but is a letter to YAML.
func isOddSpace(c rune) bool {
	return c >= utf8.RuneSelf && (unicode.Is(unicode.Zs, c) || unicode.Is(unicode.Cf, c))
}

// noteOddSpace notes an odd space at the start of rest. One is enough, as with tabs.
func (s *slipFinder) noteOddSpace(rest string) {
	if c, _ := utf8.DecodeRuneInString(rest); isOddSpace(c) && !s.foundOddSpace {
		s.foundOddSpace = true
		kind := "an invisible character"
		switch {
		case c == '\u00a0':
			kind = "a no-break space"
		case unicode.Is(unicode.Zs, c):
			kind = "a typographic space"
		}
		s.pasted.Errorf(s.posOf(rest), "YAML takes %s (%U) for a letter; use plain spaces, here and on any later line", kind, c)
	}
}

// noteFence reports whether rest, a line less its indentation, opens or closes a block of Markdown.
func (s *slipFinder) noteFence(rest string) bool {
	if !strings.HasPrefix(rest, "```") && !strings.HasPrefix(rest, "~~~") {
		return false
	}
	if len(s.pasted) < maxSlips {
		s.pasted.Errorf(s.posOf(rest), "%s is a Markdown fence, not YAML; remove this line", rest[:3])
	}
	return true
}

const curlyQuotes = "“”„‘’‚«»"

// uncurled returns s without the typographic quotes around it, and whether it opens with one.
func uncurled(s string) (string, bool) {
	if first, _ := utf8.DecodeRuneInString(s); !strings.ContainsRune(curlyQuotes, first) {
		return s, false
	}
	return strings.Trim(s, curlyQuotes+`"'`), true
}

// findBadCharacter reports the first character that yaml.v3 cannot read, for which it gives no
// position. It finds nothing in UTF-16.
func (r *reader) findBadCharacter(data []byte) bool {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return false
	}
	pos := r.at(1, 1)
	for data = bytes.TrimPrefix(data, []byte("\ufeff")); len(data) > 0; pos.Col++ {
		c, size := utf8.DecodeRune(data)
		switch {
		case c == utf8.RuneError && size == 1:
			r.diags.Errorf(pos, "the byte 0x%02X is not UTF-8; save the file as UTF-8", data[0])
			return true
		case c == '\n':
			pos = r.at(pos.Line+1, 0)
		case unicode.IsControl(c) && !strings.ContainsRune("\t\r\u0085", c):
			r.diags.Errorf(pos, "YAML does not allow the control character %U; remove it, and save the file as UTF-8", c)
			return true
		}
		data = data[size:]
	}
	return false
}
