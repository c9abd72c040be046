package spec

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A toggle is a key that takes true, false or a map. True stands for the map's defaults, and false
// for an absent key, so that a pool can switch off what an anchor gives it.

// isOn reports whether the toggle f is written, and as anything but a word for off.
func isOn(f field) bool { return f.value != nil && !meansOff(f.value.Value) }

// toggle reads f as a section, which is empty for true. on is false if f is absent, off or wrong.
func (r *reader) toggle(f field) (s section, on bool) {
	if f.value == nil || f.value.Kind != yaml.ScalarNode {
		s = r.section(f)
		return s, f.value != nil && !s.broken
	}
	s = section{key: f.key}
	text, ok := r.scalar(f)
	if ok && fold(text) != "true" && fold(text) != "false" {
		r.diags.Errorf(r.pos(f.value), "%s cannot be %s; write true, false or a map, such as %s", f.key.path, quote(text), f.key.sample())
	}
	return s, fold(text) == "true"
}

func meansOff(s string) bool {
	return slices.Contains([]string{"false", "no", "off", "none", "never"}, fold(strings.TrimSpace(s)))
}
