package poolnats

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// The workers of a queue divide the rate of their pools. They learn of each other from heartbeats
// that are plain messages, which no election holds up.
//
// The burst is divided among all of them, since each may have saved up its part. The rate is divided
// only among those that are busy, which is to say that they spend tokens or have yet to regain some.

func (n names) rateSubject() string { return "poolgen.rate." + string(n) }

// Time is counted in ticks, so that a process which has been stalled does not take the others for dead.
const (
	rateTick       = 100 * time.Millisecond
	heartbeatTicks = 5  // between two heartbeats that say the same
	silentTicks    = 20 // after which a worker counts as dead
	lingerTicks    = 10 // for which a worker stays busy, so that short gaps move no shares
	noticeTicks    = 2  // within which the workers that became busy together know of each other
)

// heartbeat is what a call of Consume tells the others. Workers of later releases must understand it.
type heartbeat struct {
	Call    uint64 `json:"call"`
	Pool    uint64 `json:"pool"` // a pool that serves two calls has one bucket, and so one part
	Busy    bool   `json:"busy,omitempty"`
	Leaving bool   `json:"leaving,omitempty"`
}

type peer struct {
	heartbeat
	silentFor int // ticks
}

// rateDivider keeps the pool of one call of Consume to its part of the rate.
type rateDivider struct {
	conn    *nats.Conn
	subject string
	share   rateShare

	mu        sync.Mutex
	self      heartbeat
	peers     map[uint64]*peer // by call
	busyFor   int              // ticks
	unusedFor int              // ticks since the pool last used its rate
	sentAgo   int              // ticks since the last heartbeat
	parts     parts            // as the pool was last told
}

// parts is into how many the rate and the burst are divided.
type parts struct{ rate, burst int }

// shareRate returns once the pool has its part of the rate. One of services then follows the other
// workers, and gives the pool its whole rate back after the last task.
func (w *worker) shareRate(share rateShare, services *sync.WaitGroup) error {
	r := &rateDivider{
		conn: w.conn, subject: w.rateSubject(), share: share,
		self:  heartbeat{Call: rand.Uint64(), Pool: share.PoolID()},
		peers: make(map[uint64]*peer), unusedFor: lingerTicks,
	}
	oldError := w.conn.LastError()
	denied := func() error {
		denial := denialOf(w.conn, oldError, strconv.Quote(r.subject))
		if denial == nil {
			return nil
		}
		return fmt.Errorf("to share the pool's rate, a worker needs permission to publish and subscribe to %s, or else Config.PerProcess: %w", r.subject, denial)
	}
	sub, err := w.conn.Subscribe(r.subject, r.receive)
	if err != nil {
		return err
	}
	stopEcho := r.echoLocally()
	r.announce()
	// The others answer at once, which takes two trips to the server. If it is away, so are the tasks.
	for range 2 {
		_ = w.conn.FlushTimeout(callTimeout)
	}
	pause(w.intake, rateTick)
	r.forgoBurst()

	services.Go(func() {
		defer r.leave()
		defer stopEcho()
		defer func() { _ = sub.Unsubscribe() }()
		ticker := time.NewTicker(rateTick)
		defer ticker.Stop()
		for {
			select {
			case <-w.carried:
				return
			case <-ticker.C:
				r.tick()
			}
			if err := denied(); err != nil {
				w.stop(err)
			}
		}
	})
	return denied()
}

func (r *rateDivider) announce() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sendLocked()
}

func (r *rateDivider) sendLocked() {
	r.sentAgo = 0
	data, _ := json.Marshal(r.self)     // it has nothing that could fail
	_ = r.conn.Publish(r.subject, data) // another follows
	if !r.conn.Opts.NoEcho {
		return
	}
	for key := range withoutEcho.Range {
		if other := key.(*rateDivider); other != r && other.conn == r.conn && other.subject == r.subject {
			go other.hear(r.self) // it takes its own lock, and may answer
		}
	}
}

// withoutEcho is the set of dividers whose connections have nats.NoEcho. The server does not pass
// a heartbeat to those that share its sender's connection.
var withoutEcho sync.Map

func (r *rateDivider) echoLocally() (stop func()) {
	if r.conn.Opts.NoEcho {
		withoutEcho.Store(r, nil)
	}
	return func() { withoutEcho.Delete(r) }
}

// forgoBurst leaves a worker that joins busy ones a single token, since they may have spent the burst.
func (r *rateDivider) forgoBurst() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, busy := r.countOthersLocked(); busy > 0 {
		r.parts = parts{rate: max(r.parts.rate, 1), burst: math.MaxInt}
		r.share.Divide(r.parts.rate, r.parts.burst)
		r.divideLocked()
	}
}

func (r *rateDivider) receive(msg *nats.Msg) {
	var beat heartbeat
	if json.Unmarshal(msg.Data, &beat) == nil {
		r.hear(beat)
	}
}

func (r *rateDivider) hear(beat heartbeat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.self.Leaving || beat.Pool == r.self.Pool {
		return
	}
	last, isKnown := r.peers[beat.Call]
	if beat.Leaving {
		delete(r.peers, beat.Call)
	} else {
		r.peers[beat.Call] = &peer{heartbeat: beat}
	}
	if !isKnown && !beat.Leaving {
		r.sendLocked() // a newcomer waits only briefly to hear who is there
	}
	if !isKnown || last.heartbeat != beat {
		r.divideLocked()
	}
}

func (r *rateDivider) tick() {
	// Without a connection, silence says nothing of the others.
	if !r.conn.IsConnected() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for call, p := range r.peers {
		p.silentFor++
		if p.silentFor > silentTicks {
			delete(r.peers, call)
		}
	}

	r.unusedFor++
	if r.share.InUse() {
		r.unusedFor = 0
	}
	wasBusy := r.self.Busy
	r.self.Busy = r.unusedFor < lingerTicks
	if r.self.Busy {
		r.busyFor++
	} else {
		r.busyFor = 0
	}

	r.sentAgo++
	if r.self.Busy != wasBusy || r.sentAgo >= heartbeatTicks {
		r.sendLocked()
	}
	r.divideLocked()
}

// countOthersLocked returns how many other pools work for the queue, and how many of those are busy.
func (r *rateDivider) countOthersLocked() (live, busy int) {
	isBusy := make(map[uint64]bool, len(r.peers))
	for _, p := range r.peers {
		isBusy[p.Pool] = isBusy[p.Pool] || p.Busy
	}
	for _, poolIsBusy := range isBusy {
		if poolIsBusy {
			busy++
		}
	}
	return len(isBusy), busy
}

func (r *rateDivider) divideLocked() {
	live, busy := r.countOthersLocked()
	// When tasks come after a lull, each worker may have some before it hears that the others do.
	want := parts{rate: live + 1, burst: live + 1}
	if r.busyFor > noticeTicks {
		want.rate = busy + 1
	}
	if want != r.parts {
		r.parts = want
		r.share.Divide(want.rate, want.burst)
	}
}

func (r *rateDivider) leave() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.self.Leaving = true
	r.sendLocked()
	r.share.Release()
}
