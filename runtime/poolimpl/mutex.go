package poolimpl

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// The pauses are counted in spins of about 0.4 ns, since a synctest clock stands still.
const (
	shortPause = 200
	shortTries = 16
	longPause  = 24_000
	longTries  = 10

	// frequentCollisions is the time between collisions below which taking turns beats sharing.
	frequentCollisions = 600 * time.Nanosecond
)

// Mutex is a pool's lock. When collisions are frequent, a contender backs off for some microseconds.
// The holder then gets through a run of tasks with the pool in its own cache, rather than trading it
// back and forth once per task. After a lone collision that would only waste the time. A contender
// parks only after about 100 µs: a goroutine that parks hands its processor to the next contender, and
// so all of them end up waiting in line. The lock is therefore not taken in order of arrival.
type Mutex struct {
	mu         sync.Mutex
	contention *contention // apart, so that the lock can share its cache line with the queue
}

// contention is the state that a Mutex needs only after a collision.
type contention struct {
	parallel      bool // with one processor, the holder cannot run during a pause
	epoch         time.Time
	lastCollision atomic.Int64 // as a time.Duration from the epoch
	backingOff    atomic.Int32 // contenders that are taking long pauses

	// turnstile lets one goroutine at a time wait for the lock. With a crowd of waiters,
	// a sync.Mutex goes only to those who queue, and each use costs a context switch.
	// The price is that a crowd takes longer to get past a holder that never rests.
	// It is no sync.Mutex, because unlocking a starving one yields the processor. The
	// pool's lock is held by then, so all who ran meanwhile would join the line.
	// A pool in a synctest bubble has none, since a Stats from outside could not use the channel.
	turnstile chan struct{}
}

// Init prepares m for use.
func (m *Mutex) Init() {
	m.contention = &contention{parallel: runtime.GOMAXPROCS(0) > 1, epoch: time.Now()}
	// The clock of a synctest bubble has no monotonic reading for Round to strip.
	now := m.contention.epoch
	inBubble := now == now.Round(0) //nolint:staticcheck // Equal would ignore the monotonic reading.
	if !inBubble {
		m.contention.turnstile = make(chan struct{}, 1)
	}
}

// Lock locks m.
func (m *Mutex) Lock() {
	if !m.mu.TryLock() {
		m.LockContended()
	}
}

// LockContended locks m, after TryLock has failed. Unlike Lock, TryLock is inlined.
func (m *Mutex) LockContended() {
	c := m.contention
	if c.parallel {
		spins, tries := shortPause, shortTries
		now := time.Since(c.epoch)
		previous := time.Duration(c.lastCollision.Swap(int64(now)))
		if now-previous < frequentCollisions {
			spins, tries = longPause, longTries
			c.backingOff.Add(1)
			defer c.backingOff.Add(-1)
		}
		for range tries {
			pause(spins)
			if m.mu.TryLock() {
				return
			}
		}
	}
	if c.turnstile == nil {
		m.mu.Lock()
		return
	}
	c.turnstile <- struct{}{}
	m.mu.Lock()
	<-c.turnstile
}

// TryLock locks m if it is free, and reports whether it was.
func (m *Mutex) TryLock() bool { return m.mu.TryLock() }

// Unlock unlocks m.
func (m *Mutex) Unlock() { m.mu.Unlock() }

// spinForContenders delays a submitter that is about to park behind others, if a contender is backing
// off. The submitter keeps its processor until that contender has had a turn, since any other
// submitter that ran meanwhile would only block too.
func (m *Mutex) spinForContenders() {
	if m.contention.backingOff.Load() > 0 {
		pause(2 * longPause)
	}
}

// pause is not inlined, since how long a spin takes depends on where its loop falls in memory.
//
//go:noinline
func pause(spins int) {
	for range spins {
		runtime.KeepAlive(nil)
	}
}

// SpinUntil spins until done is set, for at most the given number of short pauses. With one processor
// it returns at once, since nobody could set done meanwhile.
func (m *Mutex) SpinUntil(done *atomic.Bool, pauses int) {
	if m.contention.parallel {
		for i := 0; i < pauses && !done.Load(); i++ {
			pause(shortPause)
		}
	}
}
