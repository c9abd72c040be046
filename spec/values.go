package spec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// Values are read from their text, never from the type that YAML infers: that
// makes "4" the same as 4, and keeps 010 from turning into 8.
var (
	wholeNumber = regexp.MustCompile(`^(0|[1-9][0-9]*)$`)
	leadingZero = regexp.MustCompile(`^0[0-9]+$`)
	bareNumber  = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?$`)
)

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

// enum returns the value of f in the table's spelling: fallback if f is
// absent, and "" if it is wrong.
func enum[E ~string](r *reader, f field, fallback E) E {
	if !f.written() {
		return fallback
	}
	s, ok := r.scalar(f)
	if !ok {
		return ""
	}
	folded := fold(s)
	for _, value := range f.key.values {
		if fold(value) == folded {
			return E(value)
		}
	}
	r.diags.Errorf(r.pos(f.value), "%s cannot be %s; %s", f.key.path, quote(s), suggestValue(f.key, s))
	return ""
}

// is reports whether the enumerated field f is written and has this value.
func (r *reader) is(f field, value string) bool { return enum(r, f, "") == value }

func (r *reader) boolean(f field) bool {
	s, ok := r.scalar(f)
	if s := fold(s); !ok || s == "true" || s == "false" {
		return s == "true"
	}
	r.diags.Errorf(r.pos(f.value), "%s cannot be %s; write true or false", f.key.path, quote(s))
	return false
}

// sizeRange says which sizes a key takes besides the positive numbers.
type sizeRange struct {
	zero, auto, unbounded bool
}

func (sr sizeRange) String() string {
	choices := []string{"a positive whole number"}
	if sr.zero {
		choices = append(choices, "0")
	}
	if sr.auto {
		choices = append(choices, "auto")
	}
	if sr.unbounded {
		choices = append(choices, "unbounded")
	}
	return oneOf(choices)
}

func (r *reader) size(f field, allowed sizeRange) (Size, bool) {
	s, ok := r.scalar(f)
	if !ok {
		return 0, false
	}
	// On overflow n is the largest int64, which is too large all the same.
	n, _ := strconv.ParseInt(s, 10, 64)
	switch pos := r.pos(f.value); {
	case allowed.auto && fold(s) == "auto":
		return Auto, true
	case allowed.unbounded && fold(s) == "unbounded":
		return Unbounded, true
	case allowed.unbounded && meansUnbounded(s):
		r.diags.Errorf(pos, "%s cannot be %s; for no limit, write unbounded", f.key.path, quote(s))
	case leadingZero.MatchString(s):
		r.diags.Errorf(pos, "%s cannot be %s, which YAML may read as octal; drop the leading zero", f.key.path, quote(s))
	case !wholeNumber.MatchString(s) || n == 0 && !allowed.zero:
		r.diags.Errorf(pos, "%s cannot be %s; write %s", f.key.path, quote(s), allowed)
	case n > maxSize:
		r.diags.Errorf(pos, "%s cannot be %s, which overflows a 32-bit int; write at most %d", f.key.path, quote(s), maxSize)
	default:
		return Size(n), true
	}
	return 0, false
}

// sizeOr returns the size f, or fallback if f is absent.
func (r *reader) sizeOr(f field, allowed sizeRange, fallback Size) Size {
	if !f.written() {
		return fallback
	}
	n, _ := r.size(f, allowed)
	return n
}

// duration returns a duration that is not negative.
func (r *reader) duration(f field) (time.Duration, bool) {
	s, ok := r.scalar(f)
	if !ok {
		return 0, false
	}
	d, err := time.ParseDuration(s)
	switch pos := r.pos(f.value); {
	case err != nil && bareNumber.MatchString(s):
		r.diags.Errorf(pos, "%s has no unit; write %[2]ss for seconds or %[2]sms for milliseconds", f.key.path, clip(s))
	case err != nil:
		r.diags.Errorf(pos, "%s cannot be %s; %s", f.key.path, quote(s), durationAdvice(s))
	case d < 0:
		r.diags.Errorf(pos, "%s cannot be negative; drop the minus sign", f.key.path)
	default:
		return d, true
	}
	return 0, false
}

// positiveDuration returns the duration f, or 0 if f is absent or wrong. ifZero ends the
// message that refuses a zero.
func (r *reader) positiveDuration(f field, ifZero string) time.Duration {
	d, ok := r.duration(f)
	if ok && d == 0 {
		r.diags.Errorf(r.pos(f.value), "%s must be positive, %s", f.key.path, ifZero)
	}
	return d
}
