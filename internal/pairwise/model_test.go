package pairwise

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// absent is the value of a factor that the spec or the user's code leaves out.
const absent = "-"

// factor is one thing that varies between pools.
type factor struct {
	name    string
	values  []string
	literal bool // the name is a key of the spec, with dots, and the value is written there as it is
}

// key is a factor that needs no user code. It may also be absent.
func key(path string, values ...string) factor {
	return factor{name: path, values: append([]string{absent}, values...), literal: true}
}

// optional is a factor of the user's code that may also be absent.
func optional(name string, values ...string) factor {
	return factor{name: name, values: append([]string{absent}, values...)}
}

// choice is a factor of the user's code that always has one of the values.
func choice(name string, values ...string) factor {
	return factor{name: name, values: values}
}

// row gives factors their values, by name. A complete row describes a pool.
type row map[string]string

func (r row) has(name string) bool { return r[name] != absent }

func (r row) String() string {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if r.has(name) {
			settings = append(settings, fmt.Sprintf("%s=%s", name, r[name]))
		}
	}
	return strings.Join(settings, " ")
}

// condition is a test of one factor. It never holds for a row that has yet to decide that factor.
type condition struct {
	factor  string
	values  []string
	negated bool
}

func is(name string, values ...string) condition    { return condition{name, values, false} }
func isNot(name string, values ...string) condition { return condition{name, values, true} }
func with(name string) condition                    { return isNot(name, absent) }
func without(name string) condition                 { return is(name, absent) }

func (c condition) holds(r row) bool {
	value, decided := r[c.factor]
	return decided && slices.Contains(c.values, value) != c.negated
}

// rule lists conditions that must not all hold.
type rule []condition

func (conditions rule) forbids(r row) bool {
	return !slices.ContainsFunc(conditions, func(c condition) bool { return !c.holds(r) })
}

// model is a space of rows.
type model struct {
	factors []factor
	never   []rule
}

func (m model) allows(r row) bool {
	return !slices.ContainsFunc(m.never, func(conditions rule) bool { return conditions.forbids(r) })
}

// completable reports whether some complete row that the rules allow agrees with r.
// Rules chain, so it is not enough that none forbids r itself.
func (m model) completable(r row) bool {
	// Only a rule that could still come to hold needs a decision. Taking the one with the fewest
	// open factors finds a dead end before the search has branched on unrelated ones.
	var next []string
	rest := model{factors: m.factors}
	for _, conditions := range m.never {
		open, live := conditions.open(r)
		if !live {
			continue
		} else if len(open) == 0 {
			return false
		}
		rest.never = append(rest.never, conditions)
		if next == nil || len(open) < len(next) {
			next = open
		}
	}
	if next == nil {
		return true
	}
	defer delete(r, next[0])
	return slices.ContainsFunc(m.values(next[0]), func(value string) bool {
		r[next[0]] = value
		return rest.completable(r)
	})
}

// open returns the rule's factors that r has yet to decide, unless r already escapes the rule.
func (conditions rule) open(r row) (factors []string, live bool) {
	for _, c := range conditions {
		if _, decided := r[c.factor]; !decided {
			factors = append(factors, c.factor)
		} else if !c.holds(r) {
			return nil, false
		}
	}
	return factors, true
}

func (m model) values(name string) []string {
	for _, f := range m.factors {
		if f.name == name {
			return f.values
		}
	}
	return nil
}
