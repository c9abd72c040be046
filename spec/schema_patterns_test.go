package spec

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"gopkg.in/yaml.v3"
)

var update = flag.Bool("update", false, "rewrite the patterns in schema.json")

// JSON Schema cannot ignore case, so a pattern that takes every spelling is too long to write by
// hand. This test derives those patterns from the reader's tables, and leaves the rest as it is.
func TestSchemaHasThePatternsOfTheReader(t *testing.T) {
	root := parseJSON(t, string(Schema()))
	addSpellings(t, root, "#")
	for name, pattern := range valuePatterns() {
		setMember(member(root, "definitions"), name, stringMatching(t, pattern))
	}
	want := printJSON(root, "") + "\n"
	if *update {
		if err := os.WriteFile("schema.json", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(Schema()) != want {
		t.Error("schema.json is out of date; run go test ./spec -run Schema -update")
	}
}

// valuePatterns returns the pattern of each definition for a kind of value. A pattern may take
// more than the reader does, as it cannot do arithmetic.
func valuePatterns() map[string]string {
	number := strings.ReplaceAll(numberSyntax, " ", `\s+`)
	plural := func(words []string) string { return anyOfWords(words, "") + `[sS]?` }

	unit := plural(slices.Collect(maps.Keys(durationUnits))) + `\.?`
	terms := `\+?(?:(?:` + number + `|[0-9]+\.)\s*` + unit + `(?:,?\s+` + anyCase("and", "") + `\s+|,?\s*))+`
	iso := `[pP](?:[0-9.]+[wW])?(?:[0-9.]+[dD])?(?:[tT](?:[0-9.]+[hHmMsS])*)?`
	duration := either(terms, `-(?:[0.]+`+unit+`)+`, iso, `[0-9]+:[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?`)
	period := either(`\s*/\s*`, `\s+`+anyOfWords([]string{"per", "every", "a", "an", "in"}, "")+`\s+`) + either(unit, duration)

	count := number + `\s*` + either(slices.Sorted(maps.Keys(countUnits))...)
	weightUnit := either(either(slices.Sorted(maps.Keys(decimalUnits))...), anyOfWords(slices.Collect(maps.Keys(binaryUnits)), ""))
	weight := either(number+`\s*`+weightUnit, count+`\s*`+plural(weightNouns))
	const periodLetter = `[sSmMhHdD]`

	return map[string]string{
		"onText":              wordsPattern(onWords),
		"offText":             wordsPattern(offWords),
		"noneText":            wordsPattern([]string{"none"}),
		"unboundedText":       wordsPattern(unboundedWords),
		"autoText":            wordsPattern([]string{"auto"}),
		"countText":           trimmed(count),
		"shareText":           trimmed(number + `\s*%?`),
		"weightText":          trimmed(weight),
		"duration":            trimmed(duration),
		"frequencyText":       trimmed(count + `(?:\s*` + plural(taskNouns) + `)?` + either(period, `\s*[rRqQ][pP]`+periodLetter, `\s*`+anyOfWords([]string{"tps", "hz"}, ""))),
		"weightFrequencyText": trimmed(either(weight+period, count+`\s*[tT][pP]`+periodLetter)),
	}
}

// These match what fold and foldValue ignore.
const (
	keyGap  = `[-_]*`
	wordGap = `[-_/\s]*`
)

func either(patterns ...string) string { return `(?:` + strings.Join(patterns, "|") + `)` }

func trimmed(pattern string) string { return `^\s*` + pattern + `\s*$` }

// anyCase matches word in any case, with gap between its letters.
func anyCase(word, gap string) string {
	var letters []string
	for _, c := range fold(word) {
		letters = append(letters, fmt.Sprintf("[%c%c]", c, unicode.ToUpper(c)))
	}
	return strings.Join(letters, gap)
}

func anyOfWords(words []string, gap string) string {
	var patterns []string
	for _, word := range slices.Sorted(slices.Values(words)) {
		patterns = append(patterns, anyCase(word, gap))
	}
	return either(patterns...)
}

func wordsPattern(words []string) string {
	return `^` + wordGap + anyOfWords(words, wordGap) + wordGap + `$`
}

func keyPattern(name string) string { return `^` + keyGap + anyCase(name, keyGap) + keyGap + `$` }

func enumPattern(values []string) string {
	var javaNames []string
	for name, value := range javaValues {
		if slices.Contains(values, value) {
			javaNames = append(javaNames, name)
		}
	}
	if javaNames == nil {
		return wordsPattern(values)
	}
	return wordsPattern(values) + `|(?:^|\.)` + strings.TrimPrefix(wordsPattern(javaNames), "^")
}

// addSpellings fills in three things at and below n, which lies at a JSON pointer: the
// patternProperties beside properties, and the alternatives that follow a required key and the
// values of an enumeration.
func addSpellings(t *testing.T, n *yaml.Node, pointer string) {
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			addSpellings(t, child, pointer+"/"+strconv.Itoa(i))
		} else if i%2 == 1 {
			addSpellings(t, child, pointer+"/"+n.Content[i-1].Value)
		}
	}
	if properties := member(n, "properties"); properties != nil {
		patterns := parseJSON(t, "{}")
		for pair := range slices.Chunk(properties.Content, 2) {
			name := pair[0].Value
			setMember(patterns, keyPattern(name), parseJSON(t, fmt.Sprintf(`{"$ref": %q}`, pointer+"/properties/"+name)))
		}
		setMember(n, "patternProperties", patterns)
	}
	anyOf := member(n, "anyOf")
	if anyOf == nil {
		return
	}
	if required := member(anyOf.Content[0], "required"); required != nil {
		anyOf.Content[1] = parseJSON(t, fmt.Sprintf(`{"not": {"propertyNames": {"not": {"pattern": %q}}}}`, keyPattern(required.Content[0].Value)))
	}
	if enum := member(anyOf.Content[0], "enum"); enum != nil && len(enum.Content) > 1 {
		var values []string
		if err := enum.Decode(&values); err != nil {
			t.Fatal(err)
		}
		anyOf.Content[1] = stringMatching(t, enumPattern(values))
	}
}

func stringMatching(t *testing.T, pattern string) *yaml.Node {
	return parseJSON(t, fmt.Sprintf(`{"type": "string", "pattern": %q}`, pattern))
}

// parseJSON uses yaml.v3, which keeps the order of an object's members.
func parseJSON(t *testing.T, source string) *yaml.Node {
	t.Helper()
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil {
		t.Fatal(err)
	}
	return doc.Content[0]
}

// member returns nil if n is not an object with this member.
func member(n *yaml.Node, name string) *yaml.Node {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == name {
			return n.Content[i+1]
		}
	}
	return nil
}

func setMember(object *yaml.Node, name string, value *yaml.Node) {
	if old := member(object, name); old != nil {
		*old = *value
		return
	}
	object.Content = append(object.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: name}, value)
}

// printJSON puts n on one line, unless it has a description or a list of schemas in it.
func printJSON(n *yaml.Node, indent string) string {
	if n.Kind == yaml.ScalarNode && n.Tag == "!!str" {
		return strconv.Quote(n.Value)
	}
	if n.Kind == yaml.ScalarNode {
		return n.Value
	}
	inner := indent + "  "
	opener, closer := "[", "]"
	var parts []string
	for _, child := range n.Content {
		parts = append(parts, printJSON(child, inner))
	}
	if n.Kind == yaml.MappingNode {
		opener, closer = "{", "}"
		var members []string
		for pair := range slices.Chunk(parts, 2) {
			members = append(members, pair[0]+": "+pair[1])
		}
		parts = members
	}
	oneLine := strings.Join(parts, ", ")
	holdsSchemas := strings.HasPrefix(oneLine, "{") || strings.Contains(oneLine, "}, ")
	if !holdsSchemas && !strings.Contains(oneLine, "\n") && member(n, "description") == nil {
		return opener + oneLine + closer
	}
	return opener + "\n" + inner + strings.Join(parts, ",\n"+inner) + "\n" + indent + closer
}
