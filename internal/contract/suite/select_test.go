//go:build generated

package suite

import (
	"slices"
	"testing"
	"testing/synctest"
)

// filter selects the variants that a test can touch.
type filter func(Variant) bool

func all(Variant) bool          { return true }
func queues(v Variant) bool     { return v.Queue != Synchronous }
func elastic(v Variant) bool    { return v.Queue != Keyed && v.Queue != Scheduled }
func resizable(Variant) bool    { return true }
func eager(v Variant) bool      { return v.Eager }
func outerHooks(v Variant) bool { return v.Hooks >= OuterHooks }
func allHooks(v Variant) bool   { return v.Hooks == AllHooks }
func stateful(v Variant) bool   { return v.Hooks == AllHooks }
func contextual(v Variant) bool { return !v.NoContext }
func keepsCore(v Variant) bool  { return !v.CoreTimeout }

func not(f filter) filter { return func(v Variant) bool { return !f(v) } }

func and(filters ...filter) filter {
	return func(v Variant) bool { return !slices.ContainsFunc(filters, func(f filter) bool { return !f(v) }) }
}

func queue(kinds ...Queue) filter {
	return func(v Variant) bool { return slices.Contains(kinds, v.Queue) }
}

func policy(policies ...Policy) filter {
	return func(v Variant) bool { return slices.Contains(policies, v.Policy) }
}

// eachSubject runs test in real time on the variants that recover from panics.
func eachSubject(t *testing.T, selected filter, test func(*testing.T, Subject)) {
	t.Helper()
	matched := false
	for _, s := range Subjects {
		if selected(s.Variant) && !s.Crash {
			matched = true
			t.Run(s.String(), func(t *testing.T) { test(t, s) })
		}
	}
	if !matched {
		t.Fatal("no pool fits this test; run the suite through package contract")
	}
}

// each runs test in a bubble on a new pool of every selected variant. The bubble
// fails if the pool leaves a goroutine behind.
func each(t *testing.T, selected filter, size size, test func(*rig)) {
	t.Helper()
	eachSubject(t, selected, func(t *testing.T, s Subject) {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, s, size)
			defer r.end()
			test(r)
		})
	})
}
