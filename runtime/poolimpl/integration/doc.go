// Package integration declares what the modules under contrib may ask of a pool, beyond the methods
// that it has for its users. Like the rest of poolimpl, it is no stable API.
//
// It has only types and the way to reach a pool's implementation of them, so it touches no state.
// Every pool imports it, and so it must stay small.
package integration
