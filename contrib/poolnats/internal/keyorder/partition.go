package keyorder

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
)

const (
	// maxHeld is a partition's max_ack_pending, and so how far it looks past keys that cannot go on.
	maxHeld = 1000
	// maxHeldBytes limits the size of the held tasks. The request that crosses it is still filled.
	maxHeldBytes = 8 << 20
)

// partition holds the tasks that this worker has of one consumer.
type partition struct {
	source        *source
	session       *intake.Session
	puller        *intake.Puller
	confirmPrefix string        // the server confirms an acknowledgement on this subject plus the task's sequence
	needsVerify   chan struct{} // notified when the partition stops being complete
	changed       chan struct{} // notified when the wait for room or for a handover may be over

	mu        sync.Mutex
	held      map[uint64]*task     // by stream sequence; each is also in the queue of its key
	keys      map[string]*keyQueue // has an entry only for a key with a held task
	heldBytes int
	inStage   [stageCount]int // how many held tasks are in each stage
	confirmed confirmedTasks
	wakeBelow int // changed is notified when fewer than this many held tasks are unfinished

	pin         string    // empty unless this process is the owner, as far as it knows
	lastSeq     uint64    // the consumer sequence of the last delivery
	lastGapSeq  uint64    // the last consumer sequence that did not follow the one before, or came with a new pin
	complete    bool      // every message that is pending on the server is held here; false without a pin
	hasMissing  bool      // the server has counted pending messages that are not held here
	leaseExpiry time.Time // until then, the server gives the held messages to nobody else

	pullCtx         context.Context // ends when a handover starts; set before the first message arrives
	startHandover   context.CancelFunc
	draining        bool    // a handover is waiting for the running tasks, so no more may start
	blockers        []*task // these were still running when the last handover was called off
	failedHandovers int     // how many in a row were called off; only the goroutine of run uses it
}

func newPartition(s *source, puller *intake.Puller) *partition {
	return &partition{
		source:        s,
		session:       s.session,
		puller:        puller,
		confirmPrefix: s.session.Conn.NewInbox() + ".",
		needsVerify:   make(chan struct{}, 1),
		changed:       make(chan struct{}, 1),
		held:          make(map[uint64]*task),
		keys:          make(map[string]*keyQueue),
	}
}

// notify wakes the goroutine that waits on c, or else keeps its next wait from blocking.
func notify(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// keyQueue has the held tasks of one key.
type keyQueue struct {
	active *task   // the only one that is past the stage queued, or nil
	queued []*task // sorted by stream sequence
}

func (q *keyQueue) insert(t *task) {
	i, _ := slices.BinarySearchFunc(q.queued, t, func(a, b *task) int { return cmp.Compare(a.StreamSeq, b.StreamSeq) })
	q.queued = slices.Insert(q.queued, i, t)
}

func (q *keyQueue) isEmpty() bool { return q.active == nil && len(q.queued) == 0 }

// holdsLocked reports whether t is still held. Another delivery of the same message does not count.
func (p *partition) holdsLocked(t *task) bool { return p.held[t.StreamSeq] == t }

func (p *partition) unfinishedLocked() int { return len(p.held) - p.inStage[acking] }

func (p *partition) mayStartLocked() bool { return p.complete && !p.draining }

// addLocked puts a new task in the queue of its key.
func (p *partition) addLocked(t *task) {
	p.held[t.StreamSeq] = t
	p.heldBytes += len(t.Data)
	p.inStage[queued]++
	q := p.keys[t.key]
	if q == nil {
		q = new(keyQueue)
		p.keys[t.key] = q
	}
	q.insert(t)
	p.activateNextLocked(q)
}

func (p *partition) setStageLocked(t *task, to stage) {
	p.inStage[t.stage]--
	p.inStage[to]++
	t.stage = to
	if p.draining || p.unfinishedLocked() < p.wakeBelow {
		notify(p.changed)
	}
}

// activateNextLocked adds the first task of a key to the tracker, if it may start.
func (p *partition) activateNextLocked(q *keyQueue) {
	if q.active != nil || len(q.queued) == 0 || !p.mayStartLocked() {
		return
	}
	q.active = q.queued[0]
	q.queued[0] = nil
	q.queued = q.queued[1:]
	p.setStageLocked(q.active, ready)
	p.session.Tracker.Add(&q.active.Delivery)
}

func (p *partition) activateAllLocked() {
	for _, q := range p.keys {
		p.activateNextLocked(q)
	}
}

// requeueLocked puts the active task of a key back in that key's queue, and ends its back-off.
func (p *partition) requeueLocked(t *task) {
	if t.backoff != nil {
		t.backoff.Stop()
	}
	q := p.keys[t.key]
	q.active = nil
	q.insert(t)
	p.setStageLocked(t, queued)
}

// removeActiveLocked drops the active task of a key, and lets the next one start.
func (p *partition) removeActiveLocked(t *task) {
	p.removeFromHeldLocked(t)
	q := p.keys[t.key]
	q.active = nil
	if q.isEmpty() {
		delete(p.keys, t.key)
	}
	p.activateNextLocked(q)
}

// removeQueuedLocked drops a task that is in the stage queued.
func (p *partition) removeQueuedLocked(t *task) {
	p.removeFromHeldLocked(t)
	q := p.keys[t.key]
	q.queued = slices.DeleteFunc(q.queued, func(other *task) bool { return other == t })
	if q.isEmpty() {
		delete(p.keys, t.key)
	}
}

// removeFromHeldLocked leaves it to the caller to take t out of the queue of its key.
func (p *partition) removeFromHeldLocked(t *task) {
	delete(p.held, t.StreamSeq)
	p.heldBytes -= len(t.Data)
	p.inStage[t.stage]--
	if p.draining {
		notify(p.changed)
	}
}

// PinLost ends this worker's ownership, unless it has had a new pin since.
func (p *partition) PinLost(pin string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if pin == p.pin {
		p.disownLocked()
	}
}

// disownLocked forgets the pin, and gives back every task that has not started, for the next owner.
func (p *partition) disownLocked() {
	if p.pin != "" {
		p.source.owned.Add(-1)
	}
	p.pin = ""
	p.complete = false
	p.hasMissing = false
	for key, q := range p.keys {
		switch {
		case q.active == nil:
		case q.active.hasStarted():
			q.active.heldSince = disowned
		default:
			p.requeueLocked(q.active)
		}
		for _, t := range q.queued {
			_ = t.SendNak() // at worst, it is delivered again after the ack wait
			p.removeFromHeldLocked(t)
		}
		q.queued = nil
		if q.isEmpty() {
			delete(p.keys, key)
		}
	}
	notify(p.changed)
}
