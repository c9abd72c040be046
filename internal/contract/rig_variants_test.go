//go:build withpools

package contract

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/poolgen/poolgen/internal/contract/variant"
)

// filter selects the variants that a test can touch.
type filter func(Variant) bool

func all(Variant) bool      { return true }
func queues(v Variant) bool { return v.Queue != variant.Synchronous }
func elastic(v Variant) bool {
	return v.Queue != variant.Keyed && v.Queue != variant.Scheduled && v.Queue != variant.ForkJoin && !v.Flow
}
func flowing(v Variant) bool    { return v.Flow }
func resizable(v Variant) bool  { return v.Queue != variant.ForkJoin }
func eager(v Variant) bool      { return v.Eager }
func outerHooks(v Variant) bool { return v.Hooks >= variant.OuterHooks }
func allHooks(v Variant) bool   { return v.Hooks == variant.AllHooks }
func stateful(v Variant) bool   { return v.Hooks == variant.AllHooks && v.Queue != variant.ForkJoin }
func contextual(v Variant) bool { return !v.NoContext }
func keepsCore(v Variant) bool  { return !v.CoreTimeout }

func not(f filter) filter { return func(v Variant) bool { return !f(v) } }

func and(filters ...filter) filter {
	return func(v Variant) bool { return !slices.ContainsFunc(filters, func(f filter) bool { return !f(v) }) }
}

func queue(kinds ...variant.Queue) filter {
	return func(v Variant) bool { return slices.Contains(kinds, v.Queue) }
}

func policy(policies ...variant.Policy) filter {
	return func(v Variant) bool { return slices.Contains(policies, v.Policy) }
}

// subjects returns the selected variants, of those that can take any test: they recover
// from panics, their handlers can fail, and each task has a run of its own.
func subjects(selected filter) []Subject {
	return slices.DeleteFunc(slices.Clone(variant.Subjects), func(s Subject) bool {
		return !selected(s.Variant) || s.Crash || s.NoError || s.Batch || s.Coalesce != ""
	})
}

// needPool ends a test that no pool fits.
func needPool(t *testing.T, fits bool) {
	t.Helper()
	switch {
	case fits:
	case variant.Partial:
		t.Skip("no chosen pool fits this test")
	default:
		t.Fatal("no pool fits this test; the variants are generated only by the launcher")
	}
}

// eachSubject runs test in real time.
func eachSubject(t *testing.T, chosen []Subject, test func(*testing.T, Subject)) {
	t.Helper()
	needPool(t, len(chosen) > 0)
	for _, s := range chosen {
		t.Run(s.String(), func(t *testing.T) { test(t, s) })
	}
}

// each runs test in a bubble on a new pool of every selected variant. The bubble
// fails if the pool leaves a goroutine behind.
func each(t *testing.T, selected filter, size size, test func(*rig)) {
	t.Helper()
	eachOf(t, subjects(selected), size, test)
}

func eachOf(t *testing.T, chosen []Subject, size size, test func(*rig)) {
	t.Helper()
	eachSubject(t, chosen, func(t *testing.T, s Subject) {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, s, size)
			defer r.end()
			test(r)
		})
	})
}
