package spec

import "gopkg.in/yaml.v3"

// isSingle reports whether f is written as one value, and not as a map or with none.
func (f field) isSingle() bool {
	return f.value != nil && f.value.Kind == yaml.ScalarNode && !isNull(f.value)
}

// shorthand reads f as a section in which a single value stands for the key
// named short.
func (r *reader) shorthand(f field, short string) section {
	if !f.isSingle() {
		return r.section(f)
	}
	return section{key: f.key, fields: map[*key]field{f.key.child(short): f}}
}

// shorthandOrDefaults is shorthand for a key that also takes true, for the defaults of its map.
func (r *reader) shorthandOrDefaults(f field, short string) section {
	if f.isOneOf(onWords) {
		return section{key: f.key}
	}
	return r.shorthand(f, short)
}

// toggle reads f as a section, which is empty for true. on is false if f is absent or wrong.
func (r *reader) toggle(f field) (s section, on bool) {
	if !f.isSingle() {
		s = r.section(f)
		return s, f.value != nil && !s.broken
	}
	text, ok := r.scalar(f)
	on = f.isOneOf(onWords)
	if ok && !on {
		r.diags.Errorf(r.pos(f.value), "%s cannot be %s; write true, false or a map, such as %s", f.key.path, quote(text), f.key.sample())
	}
	return section{key: f.key}, on
}
