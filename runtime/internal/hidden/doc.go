// Package hidden holds the insides of the opaque types in package pools, so that the rest of the
// runtime can reach them and users cannot. It has no state, and touches no pool.
package hidden
