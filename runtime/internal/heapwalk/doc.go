// Package heapwalk visits the elements of a heap in order. It leaves the heap as it is.
package heapwalk
