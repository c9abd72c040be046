package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// jsonSchema has the keywords that schema.json uses. Decoding refuses any
// other, so the checker below cannot overlook one.
type jsonSchema struct {
	Dialect              string `json:"$schema"`
	Ref                  string `json:"$ref"`
	Title, Description   string
	Definitions          map[string]*jsonSchema
	AllOf, AnyOf         []*jsonSchema
	Type, Pattern        string
	Enum                 []json.RawMessage
	Minimum, Maximum     *float64
	MinLength            int
	Required             []string
	Properties           map[string]*jsonSchema
	AdditionalProperties *jsonSchema
	MinProperties        int
	MaxProperties        *int

	never bool // the schema false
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

func loadSchema(t *testing.T) *jsonSchema {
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

var jsonTypes = map[string]string{"!!map": "object", "!!str": "string", "!!int": "integer", "!!float": "number", "!!bool": "boolean"}

func (s *jsonSchema) check(root *jsonSchema, n *yaml.Node) error {
	n = unalias(n)
	if s.Ref != "" {
		return root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")].check(root, n)
	}
	for _, part := range s.AllOf {
		if err := part.check(root, n); err != nil {
			return err
		}
	}
	kind, literal := jsonTypes[n.ShortTag()], n.Value
	if kind == "string" {
		literal = strconv.Quote(n.Value)
	}
	number, _ := strconv.ParseFloat(n.Value, 64)
	numeric := kind == "integer" || kind == "number"
	switch {
	case s.never,
		s.Type != "" && s.Type != kind && (s.Type != "number" || !numeric),
		s.AnyOf != nil && !slices.ContainsFunc(s.AnyOf, func(alt *jsonSchema) bool { return alt.check(root, n) == nil }),
		s.Enum != nil && !slices.ContainsFunc(s.Enum, func(v json.RawMessage) bool { return string(v) == literal }),
		kind == "string" && (len(n.Value) < s.MinLength || !regexp.MustCompile(s.Pattern).MatchString(n.Value)),
		numeric && (s.Minimum != nil && number < *s.Minimum || s.Maximum != nil && number > *s.Maximum):
		return fmt.Errorf("line %d: the value does not fit", n.Line)
	case kind == "object":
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
		if property := s.Properties[name]; property != nil {
			errs = append(errs, property.check(root, &value))
		} else if s.AdditionalProperties != nil {
			errs = append(errs, s.AdditionalProperties.check(root, &value))
		}
	}
	return errors.Join(errs...)
}

func TestSchemaListsTheParsersKeys(t *testing.T) {
	root := loadSchema(t)
	var compare func(k *key, s *jsonSchema)
	compare = func(k *key, s *jsonSchema) {
		if s.Description == "" {
			t.Errorf("%s has no description", k.path)
		}
		if k.values != nil {
			if got, want := fmt.Sprintf("%s", s.Enum), fmt.Sprintf("%q", k.values); got != want {
				t.Errorf("%s: the schema has the values %s, the parser %s", k.path, got, want)
			}
		}
		if len(s.AllOf) == 1 {
			s = root.Definitions[strings.TrimPrefix(s.AllOf[0].Ref, "#/definitions/")]
		}
		for _, alt := range s.AnyOf {
			if alt.Type == "object" {
				s = alt
			}
		}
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

// samples returns the sample of each key below parent, within the keys above it
// and beside those that are required there.
func samples(parent *key) []string {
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
		all = append(all, k.sample()+required)
		for _, lines := range samples(k) {
			all = append(all, k.name+":\n  "+strings.ReplaceAll(lines, "\n", "\n  ")+required)
		}
	}
	return all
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
	for _, lines := range samples(poolKey) {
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
		"colour: red", "result:", "result: [a]", "kind: thread", "workers: 0", "workers: 1.9", "workers: unbounded",
		"workers: 2147483648", "workers: {core: -1}", "workers: {min: 1}", "workers: {keep_alive: 30}", "queue: 8",
		"queue: {capacity: 0}", "queue: {size: 8}", "timeout: '30'", "timeout: 0", "timings: yes", "hooks: f", "hooks: {done: f}",
		"kind: scheduled\nschedule: {missed: run}",
		"retry: 0", "retry: true", "retry: {jitter: 1.5}", "retry: {jitter: 20%}", "retry: {backoff: 5}", "rate: 5", "rate: 5/sec", "rate: 0/s",
		"rate: {burst: 2}", "rate: {limit: 5/s, burst: 0}", keyed + "per_key: 2", keyed + "per_key: {rate: 1.5/s}", keyed + "coalesce: true",
		"batch: unbounded", "batch: {wait: 1s}", "weight: {limit: 8}", "weight: {by: w, limit: 0}", "weight: {by: w, limit: 64mb}", "pause: yes",
		"breaker: 5", "breaker: {failures: 0}", "breaker: {cooldown: 0}", "workers: {max: 8, adaptive: yes}", "workers: {max: 8, adaptive: {min: 0}}",
		"queue: {max_wait: 0}", "retry: {within: 10}", "coalesce: {keep: all}", "coalesce: {running: yes}", "weight: {by: w, rate: 90000}",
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
