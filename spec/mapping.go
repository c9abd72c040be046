package spec

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// entry is a key and its value in a YAML mapping.
type entry struct {
	name, value *yaml.Node // aliases resolved
	merged      bool       // it came through <<
}

// field is a key of the table as one mapping has it. Reading a field that is
// absent, or whose fault has been reported, yields nothing and says nothing.
type field struct {
	key    *key
	name   *yaml.Node // nil if absent
	value  *yaml.Node // nil if absent or misspelt
	merged bool
	inFlow bool // it stands between { and }
}

// written reports whether the author wrote the key, or evidently meant to.
func (f field) written() bool { return f.name != nil }

// under returns f, as merged if the mapping that holds it is.
func (f field) under(parent field) field {
	f.merged = f.merged || parent.merged
	return f
}

// section is a mapping whose keys the table fixes.
type section struct {
	key    *key
	fields map[*key]field
	broken bool // written, but not as a mapping
}

// get returns the field of a key, which must be in the table.
func (s section) get(name string) field {
	k := s.key.child(name)
	if k == nil {
		panic("spec: no key " + name + " in " + s.key.path)
	}
	f := s.fields[k]
	f.key = k
	return f
}

// section reads f as a mapping and reports its unknown keys.
func (r *reader) section(f field) section {
	entries, ok := r.entries(f, fold)
	s := section{key: f.key, fields: map[*key]field{}, broken: f.written() && !ok}
	for _, e := range entries {
		if k := f.key.child(e.name.Value); k != nil {
			child := field{name: e.name, value: e.value, merged: e.merged, inFlow: f.value.Style&yaml.FlowStyle != 0}
			if !child.isOneOf(k.absentIf) {
				s.fields[k] = child
			}
			continue
		}
		meant, advice := suggestKey(f.key, e)
		r.diags.Errorf(r.pos(e.name), "unknown key %s in %s; %s", quote(e.name.Value), f.key.path, advice)
		if meant != nil && !s.fields[meant].written() {
			s.fields[meant] = field{name: e.name} // or it would be reported again, as missing
		}
	}
	return s
}

// entries reads f as a mapping, with its merge keys applied. Two keys are the
// same if canonical maps them to the same string.
func (r *reader) entries(f field, canonical func(string) string) ([]entry, bool) {
	if !r.hasValue(f) {
		return nil, false
	}
	if f.value.Kind != yaml.MappingNode {
		r.diags.Errorf(r.pos(f.value), "%s must be a map, not %s; write it like %s", f.key.path, describe(f.value), f.key.sample())
		return nil, false
	}
	m := merger{reader: r, canonical: canonical, taken: map[string]bool{}}
	m.add(f.value, false)
	return m.entries, true
}

// merger flattens a mapping and those merged into it. As YAML has it, a
// mapping's own keys win, and then the earlier of two merged mappings.
type merger struct {
	*reader
	canonical func(string) string
	taken     map[string]bool
	entries   []entry
}

func (m *merger) add(mapping *yaml.Node, merged bool) {
	var sources []*yaml.Node
	own := map[string]*yaml.Node{}
	content := m.rejoinNumbers(mapping)
	for i := 0; i < len(content); i += 2 {
		name, value := unalias(content[i]), unalias(content[i+1])
		if name.Kind != yaml.ScalarNode {
			m.diags.Errorf(m.pos(name), "a key must be a name, not %s; quote it, or remove the brackets", describe(name))
			continue
		}
		id := m.canonical(name.Value)
		if first := own[id]; first != nil {
			m.diags.Errorf(m.pos(name), "key %s repeats %s on line %d; keep one of them", quote(name.Value), quote(first.Value), first.Line)
			continue
		}
		own[id] = name
		switch {
		case name.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		case name.ShortTag() == "!!merge":
			sources = append(sources, content[i+1])
		case !m.taken[id]:
			m.taken[id] = true
			m.entries = append(m.entries, entry{name: name, value: value, merged: merged})
		}
	}
	for _, source := range sources {
		if n := unalias(source); n.Kind == yaml.MappingNode {
			m.add(n, true)
		} else {
			m.diags.Errorf(m.pos(source), "<< merges maps, not %s; write it like <<: *base or <<: [*base, *other]", describe(n))
		}
	}
}

// rejoinNumbers returns the keys and values of a mapping. YAML reads {capacity: 1,000} as a value 1
// and a key 000, so it reports such a number, and puts it together again to spare further errors.
func (r *reader) rejoinNumbers(mapping *yaml.Node) []*yaml.Node {
	var content []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		last := len(content) - 1
		if last < 0 || !isNull(pair[1]) || !startsWithDigit(pair[0].Value) || !startsWithDigit(content[last].Value) {
			content = append(content, pair...)
			continue
		}
		number := *content[last]
		r.diags.Errorf(r.pos(&number), "a comma ends a value between { and }, and so cuts this number short; write it without commas")
		number.Value = shorten(number.Value + "," + pair[0].Value)
		content[last] = &number
	}
	return content
}

// conflict returns the place at which to report that f does not go with other.
// That is f, unless f came from an anchor, where it may well be right.
func (r *reader) conflict(f, other field) Pos {
	if f.merged && other.written() && !other.merged {
		return r.pos(other.name)
	}
	return r.pos(f.name)
}
