package spec

import (
	"slices"
	"strings"
)

// These are the words that values share, as foldValue gives them.
var (
	onWords        = []string{"true", "yes", "y", "on", "enabled"}
	offWords       = []string{"false", "no", "n", "off", "disabled", "none", "never"}
	unboundedWords = []string{"unbounded", "unlimited", "nolimit", "infinite", "infinity", "inf", "forever"}

	// noLimitWords do away with a rate, a deadline or a limit on weight. For a count, none could
	// also mean 0, so that takes only unboundedWords.
	noLimitWords = slices.Concat(offWords, unboundedWords)
)

// javaValues maps Java's names, folded, to the enumerated values that mean the same.
var javaValues = map[string]string{
	"threadpoolexecutor":          "executor",
	"scheduledthreadpoolexecutor": "scheduled",
	"newfixedthreadpool":          "fixed",
	"newsinglethreadexecutor":     "single",
	"newcachedthreadpool":         "cached",
	"forkjoinpool":                "forkjoin",
	"arrayblockingqueue":          "array",
	"synchronousqueue":            "synchronous",
	"abortpolicy":                 "abort",
	"callerrunspolicy":            "caller-runs",
	"discardpolicy":               "discard",
	"discardoldestpolicy":         "discard-oldest",
}

// foldValue maps all the spellings of a word to one. It ignores case, -, _, / and spaces.
func foldValue(s string) string {
	words := strings.Fields(strings.ReplaceAll(s, "/", " "))
	return fold(strings.Join(words, ""))
}

// foldJavaName is foldValue for a name that may be qualified, as in ThreadPoolExecutor.AbortPolicy.
func foldJavaName(s string) string { return foldValue(s[strings.LastIndex(s, ".")+1:]) }

// isOneOf reports whether the value of f is one of these words.
func (f field) isOneOf(words []string) bool {
	return f.value != nil && slices.Contains(words, foldValue(f.value.Value))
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
	folded, fromJava := foldValue(s), javaValues[foldJavaName(s)]
	for _, value := range f.key.values {
		if fold(value) == folded || value == fromJava {
			return E(value)
		}
	}
	r.diags.Errorf(r.pos(f.value), "%s cannot be %s; %s", f.key.path, quote(s), suggestValue(f.key, s))
	return ""
}

// is reports whether the enumerated field f is written and has this value.
func (r *reader) is(f field, value string) bool { return enum(r, f, "") == value }

// boolean reads one of onWords or offWords, or 1 or 0.
func (r *reader) boolean(f field) bool {
	switch s, ok := r.scalar(f); {
	case !ok:
	case s == "1" || f.isOneOf(onWords):
		return true
	case s != "0" && !f.isOneOf(offWords):
		r.diags.Errorf(r.pos(f.value), "%s cannot be %s; write true or false", f.key.path, quote(s))
	}
	return false
}
