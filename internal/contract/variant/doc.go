// Package variant has pools of every kind, queue and policy behind one interface, so that one
// test can run on them all. They share one task, which carries its own body, and one receiver
// of their hooks.
//
// The spec is computed from the list in list.go. Package contract generates the pools of the
// variants that it chooses, and adds them to this package when it builds its tests.
package variant
