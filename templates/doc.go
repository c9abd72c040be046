// Package templates holds the engines that poolgen emits, as ordinary Go.
//
// The package compiles and runs in every variant, because the options are
// variables (options.go) and the user's types and functions have stand-ins
// (placeholders.go). The generator turns it into one pool by these rules:
//
//   - A condition on options is folded, and the branches not taken are cut with
//     the comments above them. Write if/else rather than an early return, and
//     declare no local that only a cut branch uses.
//   - A declaration whose comment ends in "//poolgen:if COND" is cut unless COND
//     holds, and so is a comment line that begins "// [COND]".
//   - A parameter whose type is a placeholder that the pool lacks is cut.
//   - An unexported declaration, method or field that nothing names is cut.
//   - The X and xPool that begin every package-level name become the pool's own,
//     and a method loses a suffix such as _void, which tells variants of it apart.
//     A call may name either the variant or the method without a suffix.
//
// A user's package may declare min, max, cap, clear, close, copy or new, so the
// engines do without those.
package templates

import "embed"

// Files holds the source of the engines.
//
//go:embed pool.go submit.go schedule.go bulk.go future.go fork.go lifecycle.go
//go:embed admit.go timetable.go worker.go run.go crew.go join.go deque.go ring.go queue_*.go
var Files embed.FS

// Order lists the Files as they appear in a generated pool: what users call, and
// then how it works.
var Order = []string{
	"pool.go", "submit.go", "schedule.go", "bulk.go", "future.go", "fork.go", "lifecycle.go",
	"admit.go", "timetable.go", "worker.go", "run.go", "crew.go", "join.go", "deque.go",
	"ring.go", "queue_linked.go", "queue_heap.go", "queue_keyed.go",
}
