package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// hint names a cause for which YAML rejects a line.
type hint struct {
	problem string         // a part of what yaml.v3 says
	pattern *regexp.Regexp // matches the line; its last group is the fault, and if it has two, the first is the key
	message func(fault) string

	// YAML reads the fault as a part of some text, so it objects on the next line, or not at all.
	readAsText bool
}

// fault is what a hint has found.
type fault struct {
	problem   string // as yaml.v3 words it
	key, text string // key has its colon and a space, or is empty
}

const (
	anyProblem = ""

	// maxFaults bounds the report on a long line that has many.
	maxFaults = 50

	// oddSpace looks like a space or like nothing, but is a letter to YAML.
	oddSpace = `[^ \P{Zs}]|\p{Cf}`

	// brackets is a part of a Go value in which a comma or a brace does not end the value.
	brackets = `(?:\[[^]]*\]|\{[^}]*\}|\([^)]*\))`
	goRest   = `(?: *(?:` + brackets + `|[^\s,}#]))*`

	// YAML takes a leading * for an alias, a leading [ for a list and a leading ! for a tag.
	goWithIndicator = `(?:\*[^\s,}]|\[[^]]*\][^\s,}]|![^!])` + goRest

	// Between { and }, it also takes a bracket within a value for a list or a map.
	goWithBracket = `[\w(<` + curlyQuotes + `][^"'{}[,:]*(?:\[[^]]*\]|\{[^}]*\})` + goRest
)

// codeKey matches a key whose value is Go, or else the indentation of a value on a line of its own.
var codeKey = `(?i)(?:^ *|\b((?:` + strings.Join(codeKeyNames(), "|") + `): )\s*)`

// wholeLine is the pattern of a hint that goes by the problem alone.
var wholeLine = regexp.MustCompile(`^()`)

// hints are tried in order, and the last one fits every line.
var hints = []hint{
	{problem: "UTF-8", pattern: regexp.MustCompile(`^.*?(\x{FFFD})`), message: notUTF8, readAsText: true},
	{problem: "control characters", pattern: regexp.MustCompile(`^.*?([^\t\x85\P{Cc}])`), message: controlCharacter},
	{problem: "control characters", pattern: wholeLine, message: advise("save the file as UTF-8, without them")},
	{problem: "UTF-", pattern: wholeLine, message: advise("save the file as UTF-8")},
	{problem: "Unicode", pattern: wholeLine, message: advise("save the file as UTF-8")},
	{problem: "surrogate", pattern: wholeLine, message: advise("save the file as UTF-8")},
	{pattern: regexp.MustCompile("^ *(```|~~~)"), message: fence, readAsText: true},
	{pattern: regexp.MustCompile(`^(?:[^#]*?[-:,{}"' ])??(` + oddSpace + `)`), message: notASpace, readAsText: true},
	{pattern: regexp.MustCompile(`^[^#]*?(` + oddSpace + `) *[:#]`), message: notASpace, readAsText: true},
	{pattern: regexp.MustCompile(`(?i)\b(?:schedule|cron): +(@|\*[ /])`), message: cronLine},
	{pattern: regexp.MustCompile(codeKey + `(` + goWithIndicator + `)`), message: unquotedGo},
	{problem: "expected ',' or", pattern: regexp.MustCompile(codeKey + `(` + goWithBracket + `)`), message: unquotedGo},
	{problem: "unknown anchor", pattern: regexp.MustCompile(`(?:^|[\s,[{])(\*[\w-]+)`), message: noAnchor},
	{problem: "expected ',' or", pattern: wholeLine, message: advise("close each { and [ up to this line, and put commas between their entries")},
	{pattern: regexp.MustCompile(`^ *(\t)`), message: tab},
	{problem: "mapping values", pattern: wholeLine, message: advise(`check the indentation here and on the line before, and quote a value that holds ": "`)},
	{problem: "expected ':'", pattern: wholeLine, message: advise("write each key as key: value, with a space after the colon")},
	{problem: "expected key", pattern: wholeLine, message: advise("line up the keys of each map, and quote values that hold brackets or quotes")},
	{problem: "end of stream", pattern: wholeLine, message: advise("close the quote")},
	{problem: "unknown escape", pattern: wholeLine, message: advise("double the backslash, or use single quotes")},
	{problem: "cannot start any token", pattern: wholeLine, message: advise("quote a value that starts with @, ` or %")},
	{pattern: wholeLine, message: advise("check the indentation, brackets and quotes up to this line")},
}

func codeKeyNames() []string {
	var names []string
	for _, k := range allKeys {
		if k.code {
			names = append(names, k.name)
		}
	}
	return names
}

// apply returns an error for each fault that h finds on the line with this number.
func (r *reader) apply(h hint, number int, problem string) Diagnostics {
	line := r.sourceLine(number)
	var found Diagnostics
	for _, match := range h.pattern.FindAllStringSubmatchIndex(line, maxFaults) {
		start, end := match[len(match)-2], match[len(match)-1]
		f := fault{problem: problem, text: line[start:end]}
		if h.pattern.NumSubexp() == 2 && match[2] >= 0 {
			f.key = line[match[2]:match[3]]
		}
		if !r.isAlias(f.text) {
			found.Errorf(r.at(number, 1+utf8.RuneCountInString(line[:start])), "%s", h.message(f))
		}
	}
	return found
}

// isAlias reports whether text is an alias that has its anchor, and so is no fault.
func (r *reader) isAlias(text string) bool {
	name, hasStar := strings.CutPrefix(text, "*")
	anchor := "&" + name + " "
	return hasStar && slices.ContainsFunc(r.lines, func(line string) bool { return strings.Contains(line+" ", anchor) })
}

func advise(fix string) func(fault) string {
	return func(f fault) string { return fmt.Sprintf("invalid YAML: %s; %s", clip(f.problem), fix) }
}

func notUTF8(f fault) string {
	return fmt.Sprintf("the byte 0x%02X is not UTF-8; save the file as UTF-8", f.text[0])
}

func controlCharacter(f fault) string {
	return fmt.Sprintf("YAML does not allow the control character %U; remove it, and save the file as UTF-8", []rune(f.text)[0])
}

func fence(f fault) string {
	return f.text + " is a Markdown fence, not YAML; remove this line, and any other fence"
}

func notASpace(f fault) string {
	c := []rune(f.text)[0]
	kind := "an invisible character"
	switch {
	case c == '\u00a0':
		kind = "a no-break space"
	case unicode.Is(unicode.Zs, c):
		kind = "a typographic space"
	}
	return fmt.Sprintf("YAML takes %s (%U) for a letter; use plain spaces, here and on any later line", kind, c)
}

func cronLine(fault) string { return "this looks like a cron line, but " + timesAdvice }

func unquotedGo(f fault) string {
	if inner, curly := uncurled(f.text); curly {
		return fmt.Sprintf("YAML takes curly quotes for letters; write %s%s, in straight quotes", f.key, quote(inner))
	}
	return fmt.Sprintf("YAML cannot read %s without quotes; write %s%s", clip(f.text), f.key, quote(f.text))
}

func noAnchor(f fault) string {
	return fmt.Sprintf("the alias %s has no anchor; define &%s above it, or put the value in quotes if it is text", clip(f.text), clip(f.text[1:]))
}

func tab(fault) string {
	return "YAML does not allow a tab in the indentation; use spaces, here and on any later line"
}
