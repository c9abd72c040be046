package pools

import "time"

// Run is a task that a worker has, as a pool's Running lists them.
type Run[T any] struct {
	Task    T
	Started time.Time
	Attempt int // from 1
}
