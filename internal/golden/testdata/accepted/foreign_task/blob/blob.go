// Package blob declares a task type away from its pool.
package blob

// Blob holds a slice, so it is not comparable.
type Blob struct {
	Name string
	Data []byte
}
