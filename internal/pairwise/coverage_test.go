package pairwise

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

const seed = 1

var rows = sync.OnceValue(drawRows)

// drawRows covers the other engines first, or most pairs would meet only in a flow pool.
func drawRows() []row { return options.cover(withoutFlow.cover(nil, seed), seed) }

func TestEveryValidPairIsCovered(t *testing.T) {
	for _, r := range rows() {
		if len(r) != len(options.factors) || !options.allows(r) {
			t.Errorf("not a valid pool: %v", r)
		}
	}
	pairs := options.pairs()
	for _, p := range pairs {
		if !slices.ContainsFunc(rows(), p.occursIn) {
			t.Errorf("no pool has %v", p)
		}
	}
	t.Logf("%d pools cover %d pairs of %d factors", len(rows()), len(pairs), len(options.factors))
}

func TestThePoolsAreTheSameOnEveryRun(t *testing.T) {
	testmod.SkipUnlessSlow(t, "draws the pools a second time")
	t.Parallel()
	if !slices.EqualFunc(rows(), drawRows(), maps.Equal) {
		t.Error("one seed gave two sets of pools")
	}
}

// A slip in a rule would otherwise shrink the coverage in silence.
func TestRulesNameRealValuesAndExcludeNone(t *testing.T) {
	for _, c := range slices.Concat(options.never...) {
		for _, value := range c.values {
			if !slices.Contains(options.values(c.factor), value) {
				t.Errorf("a rule names %s=%s, which does not exist", c.factor, value)
			}
		}
	}
	for _, f := range options.factors {
		for _, value := range f.values {
			if !options.completable(row{f.name: value}) {
				t.Errorf("the rules leave no pool with %s=%s", f.name, value)
			}
		}
	}
}

func TestPairsFollowChainsOfRules(t *testing.T) {
	// a needs b, which needs c. No one rule forbids a without c.
	chain := model{
		factors: []factor{optional("a", "on"), optional("b", "on"), optional("c", "on")},
		never:   []rule{{with("a"), without("b")}, {with("b"), without("c")}},
	}
	want := []pair{
		{{"a", absent}, {"b", absent}}, {{"a", absent}, {"b", "on"}}, {{"a", "on"}, {"b", "on"}},
		{{"a", absent}, {"c", absent}}, {{"a", absent}, {"c", "on"}}, {{"a", "on"}, {"c", "on"}},
		{{"b", absent}, {"c", absent}}, {{"b", absent}, {"c", "on"}}, {{"b", "on"}, {"c", "on"}},
	}
	if got := chain.pairs(); !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}
