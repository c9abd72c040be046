package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// allKeys is every named key of the table, outermost first.
var allKeys = slices.Concat(specKey.descendants(), poolKey.descendants())

// unboundedInJava maps the queues that have no bound in Java, unless given one, to their kinds here.
var unboundedInJava = map[string]QueueKind{"linkedblockingqueue": Linked, "priorityblockingqueue": Priority}

// suggestKey advises on an entry that parent does not know. meant is the key
// of parent that it most likely stands for, or nil.
func suggestKey(parent *key, e entry) (meant *key, advice string) {
	name := fold(e.name.Value)
	for _, k := range parent.keys {
		if !hasFolded(k.foreign, name) && !hasFolded(k.local, name) {
			continue
		}
		if strings.HasSuffix(name, "retries") || name == "retrycount" {
			return k, retriesAdvice(k, e.value.Value)
		}
		if k.path == "workers.core" && strings.HasPrefix(name, "min") {
			return k, "poolgen calls it core, or min under adaptive in a pool that adapts"
		}
		return k, "poolgen calls it " + k.name
	}
	if hasFolded(timeKeys, name) && (parent == poolKey || parent.path == "schedule") {
		return nil, timesAdvice
	}
	if k := knownAs(name, slices.Concat(parent.descendants(), allKeys)); k != nil {
		if fold(k.name) == name {
			return nil, "it belongs " + k.home()
		}
		return nil, fmt.Sprintf("poolgen calls it %s, %s", k.name, k.home())
	}
	names := make([]string, len(parent.keys))
	for i, k := range parent.keys {
		names[i] = k.name
	}
	if near := nearest(name, names); near != "" {
		return parent.child(near), "did you mean " + near + "?"
	}
	if before, after, ok := strings.Cut(e.name.Value, ":"); ok && after != "" && parent.child(before) != nil {
		return parent.child(before), "put a space after the colon"
	}
	if parent == specKey && e.value.Anchor != "" {
		return nil, "to share settings, put the anchor on the first pool that has them"
	}
	if parent == specKey && e.value.Kind == yaml.MappingNode {
		return nil, "if it is a pool, indent it under pools"
	}
	return nil, "use " + oneOf(names)
}

// retriesAdvice says how k, which counts attempts, takes a number of retries.
func retriesAdvice(k *key, retries string) string {
	advice := "poolgen calls it " + k.name + ", and counts the first run too"
	if n, err := strconv.ParseUint(retries, 10, 16); err == nil {
		advice += fmt.Sprintf(", so write %s: %d", k.name, n+1)
	}
	return advice
}

// knownAs returns the first of keys that has the folded name, here or in Java.
func knownAs(name string, keys []*key) *key {
	for _, k := range keys {
		if fold(k.name) == name || hasFolded(k.foreign, name) {
			return k
		}
	}
	return nil
}

func hasFolded(names []string, name string) bool {
	return slices.ContainsFunc(names, func(s string) bool { return strings.EqualFold(s, name) })
}

// home says where in a spec the key goes.
func (k *key) home() string {
	if parent, nested := strings.CutSuffix(k.path, "."+k.name); nested {
		return "under a pool's " + parent
	}
	if slices.Contains(specKey.keys, k) {
		return "at the top level"
	}
	return "directly under a pool's name"
}

// suggestValue advises on a value that the enumerated key k does not have.
func suggestValue(k *key, value string) string {
	folded := foldValue(value)
	isQueueKind := k.path == "queue.kind"
	if kind := unboundedInJava[foldJavaName(value)]; isQueueKind && kind != "" {
		return fmt.Sprintf("poolgen calls it %s, which holds %d tasks unless you add capacity: unbounded", kind, defaultCapacity)
	}
	if near := nearest(folded, k.values); near != "" {
		return "did you mean " + near + "?"
	}
	if preset := poolKey.child("preset"); k == poolKey.child("kind") && slices.Contains(preset.values, folded) {
		return "write preset: " + folded
	}
	if isQueueKind && (startsWithDigit(value) || slices.Contains(unboundedWords, folded)) {
		return "write capacity: " + clip(value)
	}
	if isQueueKind && slices.Contains(offWords, folded) {
		return "write synchronous for no queue, or unbounded for no limit"
	}
	return "write " + oneOf(k.values)
}

// nearest returns the candidate of which the folded word is most likely a
// slip, or "" if none is close.
func nearest(word string, candidates []string) string {
	best, bestDistance := "", 0
	for _, candidate := range candidates {
		target := fold(candidate)
		allowed := max(1, len(target)/3)
		if len(word) > len(target)+allowed {
			continue
		}
		if d := editDistance(word, target); d <= allowed && (best == "" || d < bestDistance) {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// editDistance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func editDistance(a, b string) int {
	width := len(b) + 1
	older, previous, row := make([]int, width), make([]int, width), make([]int, width)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitution := previous[j-1]
			if a[i-1] != b[j-1] {
				substitution++
			}
			row[j] = min(substitution, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
