// Package poolimpl is the core that every generated pool shares: its lock, lifecycle and workers,
// futures and contexts, the submitters that wait for room, and who hears of a task's outcome.
//
// What only some pools need is in the packages below this one. They import the core, which knows
// them only by the interfaces and callbacks that it declares.
//
// Only generated code should use it. Its API changes with the generator, so pools
// are generated again on an upgrade; see [Version4].
package poolimpl
