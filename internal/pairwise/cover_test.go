package pairwise

import (
	"math/rand/v2"
	"slices"
)

// setting is a factor with one of its values.
type setting struct{ factor, value string }

// pair is two settings, in the order of their factors' names.
type pair [2]setting

func pairOf(a, b setting) pair {
	if a.factor > b.factor {
		return pair{b, a}
	}
	return pair{a, b}
}

func (p pair) row() row { return row{p[0].factor: p[0].value, p[1].factor: p[1].value} }

func (p pair) occursIn(r row) bool {
	return r[p[0].factor] == p[0].value && r[p[1].factor] == p[1].value
}

// pairs returns every pair that occurs in some valid row.
func (m model) pairs() []pair {
	var all []pair
	for i, f := range m.factors {
		for _, g := range m.factors[i+1:] {
			for _, v := range f.values {
				for _, w := range g.values {
					all = append(all, pairOf(setting{f.name, v}, setting{g.name, w}))
				}
			}
		}
	}
	return slices.DeleteFunc(all, func(p pair) bool { return !m.completable(p.row()) })
}

// cover adds valid rows until every pair occurs. Each is the best of a few greedy draws.
func (m model) cover(rows []row, seed uint64) []row {
	const draws = 8
	random := rand.New(rand.NewPCG(seed, 0))
	missing := slices.DeleteFunc(m.pairs(), func(p pair) bool { return slices.ContainsFunc(rows, p.occursIn) })
	for len(missing) > 0 {
		wanted := make(map[pair]bool)
		for _, p := range missing {
			wanted[p] = true
		}
		var best row
		left := missing
		for range draws {
			r := m.fill(missing[random.IntN(len(missing))].row(), wanted, random)
			if rest := slices.DeleteFunc(slices.Clone(missing), func(p pair) bool { return p.occursIn(r) }); len(rest) < len(left) {
				best, left = r, rest
			}
		}
		rows, missing = append(rows, best), left
	}
	return rows
}

// fill completes r. In a random order, each factor gets the value that makes the most wanted pairs.
func (m model) fill(r row, wanted map[pair]bool, random *rand.Rand) row {
	for _, i := range random.Perm(len(m.factors)) {
		f := m.factors[i]
		if _, decided := r[f.name]; decided {
			continue
		}
		best, most := "", -1
		for _, j := range random.Perm(len(f.values)) {
			r[f.name] = f.values[j]
			gain := 0
			for name, value := range r {
				if wanted[pairOf(setting{f.name, f.values[j]}, setting{name, value})] {
					gain++
				}
			}
			if gain > most && m.completable(r) {
				best, most = f.values[j], gain
			}
		}
		r[f.name] = best
	}
	return r
}
