// Package instant adds to times that count from the start of a pool, without overflow. It has no state.
package instant
