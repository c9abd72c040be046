package spec

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// shorten keeps a message short whatever the spec holds.
func shorten(s string) string {
	const limit = 80
	if len(s) > limit {
		return strings.ToValidUTF8(s[:limit], "") + "..."
	}
	return s
}

// quote shows text from the spec in a message, in quotes.
func quote(s string) string { return strconv.Quote(shorten(s)) }

// clip shows text from the spec in a message, on one line and without quotes.
func clip(s string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsPrint(c) {
			return c
		}
		return ' '
	}, shorten(s))
}

const curlyQuotes = "“”„‘’‚«»"

// uncurled returns s without the typographic quotes around it, and whether it opens with one.
func uncurled(s string) (string, bool) {
	if first, _ := utf8.DecodeRuneInString(s); !strings.ContainsRune(curlyQuotes, first) {
		return s, false
	}
	return strings.Trim(s, curlyQuotes+`"'`), true
}

// describe names what was found where something else belongs.
func describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.MappingNode:
		return "a map"
	case yaml.SequenceNode:
		return "a list"
	default:
		return quote(n.Value)
	}
}

// oneOf returns "a, b or c".
func oneOf(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}

// sizeText returns s as a spec writes it.
func sizeText(s Size) string {
	switch s {
	case Auto:
		return "auto"
	case Unbounded:
		return "unbounded"
	default:
		return strconv.FormatInt(int64(s), 10)
	}
}
