package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"gopkg.in/yaml.v3"
)

// jsonSchema has the keywords that schema.json uses. Decoding refuses any
// other, so the checker below cannot overlook one.
type jsonSchema struct {
	Dialect              string `json:"$schema"`
	Ref                  string `json:"$ref"`
	Comment              string `json:"$comment"`
	Title, Description   string
	Definitions          map[string]*jsonSchema
	AllOf, AnyOf         []*jsonSchema
	Not, PropertyNames   *jsonSchema
	Type                 typeNames
	Pattern              *regexp.Regexp
	Enum                 []json.RawMessage
	Minimum, Maximum     *float64
	MinLength            int
	Required             []string
	Properties           map[string]*jsonSchema
	PatternProperties    map[string]*jsonSchema
	AdditionalProperties *jsonSchema
	MinProperties        int
	MaxProperties        *int

	never bool // the schema false
}

// typeNames is the keyword type, which has one name or a list.
type typeNames []string

func (names *typeNames) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]string)(names))
}

func (s *jsonSchema) UnmarshalJSON(data []byte) error {
	if s.never = string(data) == "false"; s.never {
		return nil
	}
	type keywords jsonSchema
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*keywords)(s))
}

func loadSchema(t testing.TB) *jsonSchema {
	t.Helper()
	var s jsonSchema
	if err := json.Unmarshal(Schema(), &s); err != nil {
		t.Fatal(err)
	}
	return &s
}

// validate checks a spec against the root schema s.
func (s *jsonSchema) validate(t *testing.T, source string) error {
	t.Helper()
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil {
		t.Fatal(err)
	}
	return s.check(s, doc.Content[0])
}

// resolve returns the schema to which a $ref points from the root schema s.
func (s *jsonSchema) resolve(ref string) *jsonSchema {
	for step := range slices.Chunk(strings.Split(ref, "/")[1:], 2) {
		switch keyword, name := step[0], step[1]; keyword {
		case "definitions":
			s = s.Definitions[name]
		case "properties":
			s = s.Properties[name]
		default:
			i, _ := strconv.Atoi(name)
			s = s.AnyOf[i]
		}
	}
	return s
}

var jsonTypes = map[string]string{"!!map": "object", "!!str": "string", "!!timestamp": "string", "!!int": "number", "!!float": "number", "!!bool": "boolean"}

// jsonValue is a node as JSON has it.
type jsonValue struct {
	kind, literal string
	number        float64
}

func asJSON(n *yaml.Node) jsonValue {
	v := jsonValue{kind: jsonTypes[n.ShortTag()], literal: strings.ToLower(n.Value)}
	switch {
	case v.kind == "string":
		v.literal = strconv.Quote(n.Value)
	case v.kind == "number" && n.Decode(&v.number) == nil:
		v.literal = strings.Replace(fmt.Sprint(v.number), "-0", "0", 1)
	}
	return v
}

func (v jsonValue) hasType(name string) bool {
	return name == v.kind || name == "integer" && v.kind == "number" && v.number == math.Trunc(v.number)
}

// plainSpaces makes up for Go's \s, which takes fewer spaces than that of JSON Schema.
func plainSpaces(c rune) rune {
	if unicode.IsSpace(c) {
		return ' '
	}
	return c
}

func (s *jsonSchema) check(root *jsonSchema, n *yaml.Node) error {
	n = unalias(n)
	if s.Ref != "" {
		return root.resolve(s.Ref).check(root, n)
	}
	for _, part := range s.AllOf {
		if err := part.check(root, n); err != nil {
			return err
		}
	}
	switch v := asJSON(n); {
	case s.never,
		s.Type != nil && !slices.ContainsFunc(s.Type, v.hasType),
		s.Not != nil && s.Not.check(root, n) == nil,
		s.AnyOf != nil && !slices.ContainsFunc(s.AnyOf, func(alt *jsonSchema) bool { return alt.check(root, n) == nil }),
		s.Enum != nil && !slices.ContainsFunc(s.Enum, func(allowed json.RawMessage) bool { return string(allowed) == v.literal }),
		v.kind == "string" && len(n.Value) < s.MinLength,
		v.kind == "string" && s.Pattern != nil && !s.Pattern.MatchString(strings.Map(plainSpaces, n.Value)),
		v.kind == "number" && (s.Minimum != nil && v.number < *s.Minimum || s.Maximum != nil && v.number > *s.Maximum):
		return fmt.Errorf("line %d: the value does not fit", n.Line)
	case v.kind == "object":
		return s.checkObject(root, n)
	}
	return nil
}

func (s *jsonSchema) checkObject(root *jsonSchema, n *yaml.Node) error {
	var members map[string]yaml.Node
	errs := []error{n.Decode(&members)}
	if len(members) < s.MinProperties || s.MaxProperties != nil && len(members) > *s.MaxProperties {
		errs = append(errs, fmt.Errorf("line %d: wrong number of keys", n.Line))
	}
	for _, name := range s.Required {
		if _, ok := members[name]; !ok {
			errs = append(errs, fmt.Errorf("line %d: no %s", n.Line, name))
		}
	}
	for name, value := range members {
		if s.PropertyNames != nil {
			errs = append(errs, s.PropertyNames.check(root, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: name}))
		}
		if property := s.property(name); property != nil {
			errs = append(errs, property.check(root, &value))
		}
	}
	return errors.Join(errs...)
}

// property returns the schema for the member of this name, or nil if there is none.
func (s *jsonSchema) property(name string) *jsonSchema {
	if property := s.Properties[name]; property != nil {
		return property
	}
	for pattern, property := range s.PatternProperties {
		if regexp.MustCompile(pattern).MatchString(name) {
			return property
		}
	}
	return s.AdditionalProperties
}

// object returns the alternative of s that is a map with fixed keys, or nil.
func (s *jsonSchema) object(root *jsonSchema) *jsonSchema {
	if s.Ref != "" {
		return root.resolve(s.Ref).object(root)
	}
	if s.Properties != nil {
		return s
	}
	for _, alt := range slices.Concat(s.AllOf, s.AnyOf) {
		if object := alt.object(root); object != nil {
			return object
		}
	}
	return nil
}

func TestSchemaListsTheParsersKeys(t *testing.T) {
	root := loadSchema(t)
	var compare func(k *key, s *jsonSchema)
	compare = func(k *key, s *jsonSchema) {
		if s.Description == "" {
			t.Errorf("%s has no description", k.path)
		}
		if k.values != nil {
			if got, want := fmt.Sprintf("%s", s.AnyOf[0].Enum), fmt.Sprintf("%q", k.values); got != want {
				t.Errorf("%s: the schema has the values %s, the parser %s", k.path, got, want)
			}
		}
		s = cmp.Or(s.object(root), s)
		var names []string
		for _, child := range k.keys {
			names = append(names, child.name)
		}
		slices.Sort(names)
		if got := slices.Sorted(maps.Keys(s.Properties)); !slices.Equal(got, names) {
			t.Fatalf("%s: the schema has the keys %q, the parser %q", k.path, got, names)
		}
		if k.keys != nil && (s.AdditionalProperties == nil || !s.AdditionalProperties.never) {
			t.Errorf("%s: the schema allows other keys", k.path)
		}
		for _, child := range k.keys {
			compare(child, s.Properties[child.name])
		}
	}
	compare(specKey, root)
	compare(poolKey, root.Definitions["pool"])
}

// samples returns the line that write gives for each key below parent, within the keys
// above it and beside those that are required there.
func samples(parent *key, write func(*key) string) []string {
	var all []string
	for _, k := range parent.keys {
		if k.path == "task" {
			continue // onePool has it
		}
		var required string
		for _, other := range parent.keys {
			if other.required && other != k && other.path != "task" {
				required += "\n" + other.sample()
			}
		}
		all = append(all, write(k)+required)
		for _, lines := range samples(k, write) {
			all = append(all, k.name+":\n  "+strings.ReplaceAll(lines, "\n", "\n  ")+required)
		}
	}
	return all
}

// checkSchemaTakesValue tries a value under every key. The schema must take it wherever the
// reader has no complaint about the value itself.
func checkSchemaTakesValue(t *testing.T, root *jsonSchema, value string) {
	t.Helper()
	write := func(k *key) string { return k.name + ": " + value }
	specs := []string{"version: " + value + "\n" + onePool(""), "build: " + value + "\n" + onePool("")}
	for _, lines := range samples(poolKey, write) {
		specs = append(specs, onePool(withWhatItNeeds(lines)))
	}
	for _, source := range specs {
		if _, diags := Parse("poolgen.yaml", []byte(source)); diags.HasErrors() {
			continue
		}
		if err := root.validate(t, source); err != nil {
			t.Errorf("the parser accepts this, but the schema says %v:\n%s", err, source)
		}
	}
}

// withWhatItNeeds adds the keys without which a sample is refused whatever its value.
func withWhatItNeeds(lines string) string {
	for _, need := range []struct{ start, lines string }{
		{"workers:\n  adaptive", "  max: 2147483647"},
		{"workers:\n  core:", "  max: unbounded"},
		{"per_key", "queue: keyed"},
		{"schedule", "kind: scheduled"},
		{"kind", "handler: h"},
		{"batch:\n  weight", "weight: {by: w}"},
	} {
		if strings.HasPrefix(lines, need.start) {
			return lines + "\n" + need.lines
		}
	}
	return lines
}

func TestSchemaTakesWhatTheParserDoes(t *testing.T) {
	root := loadSchema(t)
	values := slices.Concat(spelledValues(), onWords, noLimitWords, slices.Collect(maps.Keys(javaValues)), []string{"386", "v1", "1.0"})
	for _, k := range allKeys {
		values = append(values, k.values...)
	}
	slices.Sort(values)
	for i, value := range slices.Compact(values) {
		// Each value gets one of its forms, since FuzzValue tries the others.
		forms := []string{value, strconv.Quote(" " + value + " "), strings.ToUpper(value)}
		checkSchemaTakesValue(t, root, forms[i%len(forms)])
	}
}

func FuzzValue(f *testing.F) {
	root := loadSchema(f)
	for _, value := range []string{"1,000.5 k", "1 h and 30 min", "P1DT2H", "0.5 req per 2 sec", "64Mi/s", "90k TPM", "20%", "No-Limit"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		// Go's folding of case reaches beyond ASCII, as to the Kelvin sign, and the schema's does not.
		if !strings.ContainsFunc(value, func(c rune) bool { return c > unicode.MaxASCII }) {
			checkSchemaTakesValue(t, root, strconv.Quote(value))
		}
	})
}

func TestSchemaTakesEachSpellingOfAKey(t *testing.T) {
	root := loadSchema(t)
	names := regexp.MustCompile(`(?m)^ *[a-z_]+:`)
	for _, lines := range samples(poolKey, (*key).sample) {
		source := names.ReplaceAllStringFunc(onePool(lines), func(name string) string {
			return strings.ToUpper(strings.ReplaceAll(name, "_", "-"))
		})
		if err := root.validate(t, source); err != nil {
			t.Errorf("%v in:\n%s", err, source)
		}
	}
}

func TestSchemaAcceptsGoodSpecs(t *testing.T) {
	root := loadSchema(t)
	specs := []string{
		everyKey,
		"version: '1'\npools: {A: &a {task: Job, workers: '4'}, B: {<<: *a, timings: 'true'}}",
		onePool("workers: {core: 0, max: unbounded, keep_alive: 0}\ntimeout: 1.5s"),
		onePool("workers: auto\nqueue: {kind: linked, capacity: unbounded}"),
	}
	// What the messages recommend must be right too.
	for _, lines := range samples(poolKey, (*key).sample) {
		specs = append(specs, onePool(lines))
	}
	for _, kind := range poolKey.child("queue").child("kind").values {
		specs = append(specs, onePool("queue: "+kind))
	}
	for _, source := range specs {
		if err := root.validate(t, source); err != nil {
			t.Errorf("%v in:\n%s", err, source)
		}
	}
}

func TestSchemaAcceptsGoldenSpecs(t *testing.T) {
	root := loadSchema(t)
	paths, err := filepath.Glob("../internal/golden/testdata/accepted/*/poolgen.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no golden specs: %v", err)
	}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := root.validate(t, string(source)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestSchemaAndParserRejectMisshapenSpecs(t *testing.T) {
	root := loadSchema(t)
	specs := []string{
		"[]", "version: 1", "pools: {}", "pools: [P]", "pools: {P: Job}", "pools: {P: {}}", "pools: {P: {task: ''}}",
		"version: 2\n" + onePool(""), "colour: red\n" + onePool(""), "imports: [a]\n" + onePool(""), "imports: {a: [b]}\n" + onePool(""),
		"pools:\n" + numbered("  P%[1]d: {task: Job}\n", maxPools+1),
	}
	for _, lines := range []string{
		"colour: red", "result:", "result: [a]", "kind: thread", "workers: 0", "workers: 1.9", "workers: '010'", "workers: '1.9'", "workers: 64m", "Workers: 0",
		"workers: 2147483648", "workers: {core: -1}", "workers: {min: 1}", "workers: {keep_alive: 30}", "queue: none",
		"queue: {capacity: 0}", "queue: {size: 8}", "timeout: '30'", "timeout: 0", "timings: maybe", "timeout: 1 month", "timeout: 1:30", "hooks: f", "hooks: {done: f}",
		"kind: scheduled\nschedule: {missed: run}",
		"retry: 0", "retry: -1", "retry: {jitter: 1.5}", "retry: {jitter: lots}", "retry: {backoff: 5}", "rate: 5", "rate: 5/month", "rate: true", "rate: 0/s",
		"rate: {burst: 2}", "rate: {limit: 5/s, burst: 0}", keyed + "per_key: 2", keyed + "per_key: {rate: 5 thousand/s}", keyed + "coalesce: all",
		"batch: unbounded", "batch: {wait: 1s}", "weight: {limit: 8}", "weight: {by: w, limit: 0}", "weight: {by: w, limit: 64mb}", "weight: {by: w, limit: 64m}", "pause: 2",
		"breaker: 5", "breaker: {failures: 0}", "breaker: {cooldown: 0}", "workers: {max: 8, adaptive: 1}", "workers: {max: 8, adaptive: {min: 0}}",
		"queue: {max_wait: 0}", "retry: {within: 10}", "coalesce: {keep: all}", "coalesce: {running: 2}", "weight: {by: w, rate: 90000}",
		"weight: {by: w, rate: 10mb/s}", "weight: {by: w, rate: {burst: 8}}", "weight: {by: w, rate: {limit: 8/s, burst: unbounded}}",
	} {
		specs = append(specs, onePool(lines))
	}
	for _, source := range specs {
		if root.validate(t, source) == nil {
			t.Errorf("the schema accepts:\n%.200s", source)
		}
		if _, diags := Parse("poolgen.yaml", []byte(source)); !diags.HasErrors() {
			t.Errorf("the parser accepts:\n%.200s", source)
		}
	}
}
