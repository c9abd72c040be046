// Package list is a doubly linked list that allocates nothing. It has no lock.
package list
