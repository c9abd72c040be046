// Package keyedqueue has what the queue of a keyed pool shares with others of its kind: the set of taken
// keys, and the search among blocked submitters for a free one. The pool's lock guards both.
//
// Only generated code should use it, as with package poolimpl.
package keyedqueue
