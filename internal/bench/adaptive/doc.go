// Package adaptive measures generated adaptive pools, and failsafe-go's adaptive limiter, against
// simulated backends. It runs on fake time, which only tests have.
//
// Usage:
//
//	go test -v -run TestTable . [-seeds n] [-rival] [-write ../../../docs]
//
// It prints a Markdown table, and fails if a pool misses a promised figure on any seed. The flag -rival
// adds failsafe-go, which takes minutes, mostly for the millions of calls that a backend refuses it.
// The flag -write adds it too, and then replaces the table in performance.md, and the plot in
// adaptive.svg, in that folder.
//
// The figures do not depend on the machine or its load. They vary a little between runs, most of all
// with a shared backend, since the Go scheduler orders the events of one instant.
//
// The race detector makes all this many times slower. With it, two lines of the table run, on one seed,
// or five with POOLGEN_SLOW=1.
//
// The backends are those of the simulation in runtime/internal/adaptive. The pools have a spec of their
// own, so that scripts/compare-speed still works with commits that have no adaptive pools.
package adaptive
