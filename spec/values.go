package spec

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Values are read from their text, never from the type that YAML infers: that
// makes "4" the same as 4, and keeps 010 from turning into 8.

// harmlessTags are the explicit tags that do not change how a value reads.
var harmlessTags = []string{"!!str", "!!int", "!!bool", "!!map", "!!null"}

// hasValue reports whether f has a value to read, and complains if a written
// key has none.
func (r *reader) hasValue(f field) bool {
	switch n := f.value; {
	case n == nil:
	case n.Style&yaml.TaggedStyle != 0 && !slices.Contains(harmlessTags, n.ShortTag()):
		r.diags.Errorf(r.pos(n), "YAML reads %s as a tag; put the whole value in quotes", quote(n.Tag))
	case isNull(n):
		r.noValue(f)
	default:
		return true
	}
	return false
}

func (r *reader) noValue(f field) {
	fix := "write one, such as " + f.key.sample()
	if !f.key.required {
		fix += ", or remove the key"
	}
	r.diags.Errorf(r.pos(f.name), "%s has no value; %s", f.key.path, fix)
}

// text returns the value of f exactly as written.
func (r *reader) text(f field) (string, bool) {
	if !r.hasValue(f) {
		return "", false
	}
	if f.value.Kind == yaml.ScalarNode {
		return f.value.Value, true
	}
	fix := "write it like " + f.key.sample()
	if f.key.code {
		fix = "if it is Go, put it in quotes"
	}
	r.diags.Errorf(r.pos(f.value), "%s must be a single value, not %s; %s", f.key.path, describe(f.value), fix)
	return "", false
}

// scalar returns the value of f, trimmed and not empty.
func (r *reader) scalar(f field) (string, bool) {
	s, ok := r.text(f)
	if s = strings.TrimSpace(s); ok && s == "" {
		r.noValue(f)
	}
	if inner, curly := uncurled(s); curly {
		r.diags.Errorf(r.pos(f.value), "%s is in curly quotes, which YAML takes for letters; write %s, in straight quotes", f.key.path, quote(inner))
		return "", false
	}
	return s, s != ""
}

// flaw ends the message that refuses a value: KEY cannot be "VALUE". It is empty for a good value.
// A parser's parameter named general is the flaw of a value whose meaning cannot be told.
type flaw string

func flawf(format string, args ...any) flaw { return flaw(fmt.Sprintf(format, args...)) }

// parsed returns the value of f as parse reads it. parse sees each run of spaces, of any kind, as one plain space.
func parsed[T any](r *reader, f field, parse func(string) (T, flaw)) (T, bool) {
	var none T
	s, ok := r.scalar(f)
	if !ok {
		return none, false
	}
	value, wrong := parse(strings.Join(strings.Fields(s), " "))
	switch {
	case doubtfulSeparator.MatchString(s):
		wrong = mayBeEither
	case wrong == "":
		return value, true
	case decimalComma.MatchString(s):
		wrong = mayBeFraction
	}
	r.diags.Errorf(r.pos(f.value), "%s cannot be %s%s", f.key.path, quote(s), wrong)
	return none, false
}
