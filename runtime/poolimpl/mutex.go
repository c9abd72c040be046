package poolimpl

import (
	"runtime"
	"sync"
)

const (
	pauses     = 4
	pauseSpins = 5000 // about 2 µs; counted, since a synctest clock would stand still
)

// Mutex is a pool's lock. A contender stays away for a few microseconds before it
// queues, so the holder gets through a run of tasks with the pool in its own cache
// rather than trading it back and forth once per task.
type Mutex struct {
	mu       sync.Mutex
	parallel bool
}

// Init prepares m for use.
func (m *Mutex) Init() { m.parallel = runtime.GOMAXPROCS(0) > 1 }

// Lock locks m.
func (m *Mutex) Lock() {
	if m.mu.TryLock() {
		return
	}
	// With one processor the holder cannot run while this goroutine pauses.
	for i := 0; m.parallel && i < pauses; i++ {
		pause()
		if m.mu.TryLock() {
			return
		}
	}
	m.mu.Lock()
}

// TryLock locks m if it is free, and reports whether it was.
func (m *Mutex) TryLock() bool { return m.mu.TryLock() }

// Unlock unlocks m.
func (m *Mutex) Unlock() { m.mu.Unlock() }

//go:noinline
func pause() {
	for range pauseSpins {
		runtime.KeepAlive(nil)
	}
}
