package poolimpl

import (
	"slices"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/pools"
)

// A fork/join pool's ctl has these below the run state, from the lowest bit: the number
// of workers; how many of them are busy, being neither idle nor inside Block; and the
// top of the stack of idle ones, as a seat's place and version.
const (
	mostWorkers = 1<<15 - 1
	busyShift   = 15
	oneBusy     = 1 << busyShift
	stackShift  = 30
	stackMask   = (1<<31 - 1) << stackShift
)

// Crew is the workers of a fork/join pool, each of which has a scope of type S.
// A change of ctl that frees a worker precedes its look at the deques.
type Crew[S any] struct {
	Size    int           // how many workers may be busy
	Helping atomic.Int32  // workers that have a fork but no root; lowered before the fork is done
	Steals  atomic.Uint64 // a count, which orders nothing

	life   *Life
	deques Deques[S]
	seats  atomic.Pointer[[]*Seat]     // by place; a store publishes a seat before it is used
	live   atomic.Pointer[[]Member[S]] // those that have a worker; stored before that can fork

	// The pool's lock guards these.
	vacant  []*S // the scopes of workers that have left
	stalled int  // workers inside Block
}

// Deques is what a Crew asks of its pool.
type Deques[S any] struct {
	// Enlist gives a new or vacant scope a worker. It returns the scope's seat, the worker,
	// and what that is to do once it is woken.
	Enlist func(*S) (*Seat, *Worker, func())
	// Vacate gives back the memory of a scope whose worker has left.
	Vacate func(*S)
	// HasForks reports whether any deque has a fork that joiner may run, or any fork if that is nil.
	HasForks func(joiner *S) bool
}

// Member is a scope that has a worker.
type Member[S any] struct {
	Scope *S
	seat  *Seat
}

// Init makes c the staff of a pool.
func (c *Crew[S]) Init(life *Life, deques Deques[S]) {
	c.life, c.deques, c.Size = life, deques, min(life.Max, mostWorkers)
	c.seats.Store(&[]*Seat{})
	c.live.Store(&[]Member[S]{})
	life.staff, life.workerMask = c, mostWorkers
}

// Members returns the scopes that have a worker. It needs no lock.
func (c *Crew[S]) Members() []Member[S] { return *c.live.Load() }

func occupied(ctl uint64) int { return int(ctl >> busyShift & mostWorkers) }

// pushIdle puts seat on the idle stack and adds delta to ctl, in one step, under the lock.
func (c *Crew[S]) pushIdle(seat *Seat, delta int) {
	// Without a new version, a pop that read the former seat.below could still win its CAS.
	// It has 16 bits, as in Java: the pop would have to stall for just 65,536 pushes of seat.
	seat.version++
	top := (seat.version<<busyShift | seat.place) << stackShift & stackMask
	for ctl := c.life.ctl; ; {
		word := ctl.Load()
		seat.below.Store(word & stackMask)
		if ctl.CompareAndSwap(word, (word&^stackMask|top)+uint64(delta)) {
			return
		}
	}
}

// popIdle wakes the worker that idled last, to stay or to leave, and returns its seat. It
// returns nil if there is none, or if it is to stay and Size are busy. It needs no lock.
func (c *Crew[S]) popIdle(stay bool) *Seat {
	for ctl := c.life.ctl; ; {
		word := ctl.Load()
		place := word >> stackShift & mostWorkers
		if place == 0 || stay && occupied(word) >= c.Size {
			return nil
		}
		seat := (*c.seats.Load())[place-1]
		rest := word&^stackMask | seat.below.Load()
		if stay && ctl.CompareAndSwap(word, rest+oneBusy) || !stay && ctl.CompareAndSwap(word, rest-1) {
			seat.wake <- stay
			return seat
		}
	}
}

// hire starts an idle worker.
func (c *Crew[S]) hire() {
	var scope *S
	if last := len(c.vacant) - 1; last >= 0 {
		scope, c.vacant = c.vacant[last], c.vacant[:last]
	} else {
		scope = new(S)
	}
	seat, w, work := c.deques.Enlist(scope)
	if seat.place == 0 {
		seats := append(*c.seats.Load(), seat)
		seat.place, seat.nudge = uint64(len(seats)), make(chan struct{}, 1)
		c.seats.Store(&seats)
	}
	live := append(c.Members(), Member[S]{scope, seat})
	c.live.Store(&live)
	wake := make(chan bool, 1)
	seat.wake = wake
	c.pushIdle(seat, 1)
	c.life.largest = max(c.life.largest, c.life.workers())
	c.life.Go(w, func() {
		if w.dismissed = !w.replaced && !<-wake; !w.dismissed {
			work()
		}
	})
}

// Trim dismisses the idle workers that no longer stand in for a blocked one. It runs under the lock.
func (c *Crew[S]) Trim() { c.dismiss(c.Size + c.stalled) }

func (c *Crew[S]) dismiss(keep int) {
	for c.life.workers() > keep {
		seat := c.popIdle(false)
		if seat == nil {
			return
		}
		live := c.Members()
		i := slices.IndexFunc(live, func(m Member[S]) bool { return m.seat == seat })
		c.deques.Vacate(live[i].Scope)
		c.vacant = append(c.vacant, live[i].Scope)
		live = slices.Concat(live[:i], live[i+1:])
		c.live.Store(&live)
	}
}

// Recruit sets one more worker going, and reports whether there was room for one. It runs under the lock.
func (c *Crew[S]) Recruit() bool {
	if c.life.workers() < c.Size {
		c.hire()
	}
	for c.popIdle(true) == nil {
		if occupied(c.life.ctl.Load()) >= c.Size || c.life.workers() == mostWorkers {
			return false
		}
		c.hire()
	}
	return true
}

// HasSlack reports whether a busy worker has no task. It runs under the lock.
func (c *Crew[S]) HasSlack() bool { return c.life.Active+int(c.Helping.Load())-c.stalled < c.Size }

// EnoughOffers is how many forks Both keeps on offer. They are the oldest, and so in most trees the largest.
const EnoughOffers = 4

// Enough returns how many a scope is to keep on offer from now on, given how many it kept and has.
func (c *Crew[S]) Enough(kept, offers int32) int32 {
	switch {
	case occupied(c.life.ctl.Load()) < c.Size:
		return offers + 1 + EnoughOffers // since these are for workers that are still waking
	case offers < EnoughOffers:
		return EnoughOffers
	}
	return kept
}

// Hunger parks a joiner, whose task's forks begin at base, until it is nudged. It is when a fork
// that descends from that task is made, and it does not park if its last look finds one.
func (c *Crew[S]) Hunger(joiner *S, seat *Seat, base uint32) {
	seat.hunger.Store(uint64(base) + 1)
	for _, member := range c.Members() {
		member.seat.Wanted.Store(true)
	}
	if !c.deques.HasForks(joiner) {
		seat.Doze()
	}
	seat.hunger.Store(0)
}

// Offer finds someone to take the fork that has just been made at index of a seat.
func (c *Crew[S]) Offer(forker *Seat, index uint32) {
	if forker.Wanted.Load() {
		forker.Wanted.Store(false)
		// All are woken, since any one may find its own fork done and leave.
		for _, member := range c.Members() {
			if hunger := member.seat.hunger.Load(); hunger > 0 && forker.Descends(index, member.seat, uint32(hunger-1)) {
				member.seat.Nudge()
			}
		}
	}
	if occupied(c.life.ctl.Load()) < c.Size && c.popIdle(true) == nil {
		c.life.Lock()
		defer c.life.Unlock()
		c.Recruit()
	}
}

// vacated follows a worker's ceasing to be busy. A fork made just before found nobody
// free, so this looks for one.
func (c *Crew[S]) vacated() {
	if c.deques.HasForks(nil) {
		c.Recruit()
	}
	c.life.balance()
}

// Park releases the lock until w is woken or dismissed, and reports whether it is to
// stay. Only then does it hold the lock again.
func (c *Crew[S]) Park(seat *Seat, w *Worker) bool {
	wake := seat.wake // the seat may have another worker by the time that this one hears
	c.pushIdle(seat, -oneBusy)
	c.vacated()
	c.life.Unlock()
	if w.dismissed = !<-wake; !w.dismissed {
		c.life.Lock()
	}
	return !w.dismissed
}

// Block calls wait, and lets a spare worker stand in for that at seat until it returns.
func (c *Crew[S]) Block(seat *Seat, wait func()) {
	if !seat.blocking {
		c.stall(seat, true)
		defer c.stall(seat, false)
	}
	wait()
}

// stall notes that a worker enters or leaves Block. Leaving waits for nobody, so more
// than Size may be busy until one runs out of work.
func (c *Crew[S]) stall(seat *Seat, entering bool) {
	l := c.life
	l.Lock()
	defer l.Unlock()
	if seat.blocking = entering; entering {
		c.stalled++
		l.ctl.Add(^uint64(oneBusy - 1))
		c.vacated()
	} else {
		c.stalled--
		l.ctl.Add(oneBusy)
		l.balance()
	}
}

func (c *Crew[S]) prestart() (started int) {
	for ; c.life.workers() < c.Size; started++ {
		c.hire()
	}
	return started
}

func (c *Crew[S]) disband() {
	if c.life.Active == 0 { // since a running task may still fork
		c.dismiss(0)
	}
}

func (c *Crew[S]) configure()              {}
func (c *Crew[S]) busy() bool              { return c.life.Queued > 0 }
func (c *Crew[S]) describe(s *pools.Stats) { s.Steals = c.Steals.Load() }
