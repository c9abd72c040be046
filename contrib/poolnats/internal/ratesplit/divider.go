package ratesplit

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
)

// Time is counted in ticks, so that a process which has been stalled does not take the others for dead.
const (
	tickInterval = 100 * time.Millisecond
	// heartbeatTicks is the time between two heartbeats that say the same.
	heartbeatTicks = 5
	// silentTicks is how long a worker may be silent before it counts as dead.
	silentTicks = 20
	// lingerTicks is how long a worker stays busy after it last used its rate, so that short gaps change nothing.
	lingerTicks = 10
	// noticeTicks is how long it takes workers that became busy together to hear of each other.
	noticeTicks = 2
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

// Divider keeps the pool of one call of Consume to its part of the rate.
type Divider struct {
	session    *intake.Session
	conn       *nats.Conn
	subject    string
	share      integration.RateShare
	heartbeats *nats.Subscription
	oldError   error // the connection's last error before the subject was used

	mu        sync.Mutex
	self      heartbeat
	peers     map[uint64]*peer // by call
	busyFor   int              // ticks since this worker became busy
	unusedFor int              // ticks since the pool last used its rate
	sentAgo   int              // ticks since the last heartbeat
	parts     parts            // what the pool was last told
}

// parts says into how many parts the rate and the burst are divided.
type parts struct{ rate, burst int }

// Join announces this worker on the subject, and returns once the pool has its part of the rate.
// Unless it fails, the caller must call Run.
func Join(session *intake.Session, subject string, share integration.RateShare) (*Divider, error) {
	d := &Divider{
		session:   session,
		conn:      session.Conn,
		subject:   subject,
		share:     share,
		oldError:  session.Conn.LastError(),
		self:      heartbeat{Call: rand.Uint64(), Pool: share.PoolID()},
		peers:     make(map[uint64]*peer),
		unusedFor: lingerTicks,
	}
	heartbeats, err := d.conn.Subscribe(subject, d.receive)
	if err != nil {
		return nil, err
	}
	d.heartbeats = heartbeats
	if d.conn.Opts.NoEcho {
		withoutEcho.Store(d, nil)
	}
	d.announce()
	// The others answer at once, which takes two round trips. A failure does no harm, since no tasks
	// come either while the server is away.
	for range 2 {
		_ = d.conn.FlushTimeout(jsapi.CallTimeout)
	}
	jsapi.Sleep(session.Context(), tickInterval)
	d.dropSavedBurst()
	return d, nil
}

// Run follows the other workers until the session has finished, and then gives the pool its whole
// rate back. It stops the session if the server denies it the subject.
func (d *Divider) Run() {
	defer d.leave()
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-d.session.Finished():
			return
		case <-ticker.C:
			d.tick()
		}
		if err := d.Denial(); err != nil {
			d.session.Stop(err)
		}
	}
}

// Denial returns an error if the server has denied this worker the subject of the heartbeats.
func (d *Divider) Denial() error {
	denial := jsapi.Denial(d.conn, d.oldError, strconv.Quote(d.subject))
	if denial == nil {
		return nil
	}
	return fmt.Errorf("to share the pool's rate, a worker needs permission to publish and subscribe to %s, or else Config.PerProcess: %w", d.subject, denial)
}

func (d *Divider) announce() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sendLocked()
}

func (d *Divider) sendLocked() {
	d.sentAgo = 0
	data, _ := json.Marshal(d.self)     // no field of it can fail to encode
	_ = d.conn.Publish(d.subject, data) // a lost heartbeat is followed by another
	if !d.conn.Opts.NoEcho {
		return
	}
	for key := range withoutEcho.Range {
		other := key.(*Divider)
		if other != d && other.conn == d.conn && other.subject == d.subject {
			go other.handleHeartbeat(d.self) // it takes its own lock, and may answer
		}
	}
}

// withoutEcho is the set of dividers whose connections have nats.NoEcho. The server does not pass
// a heartbeat to those that share its sender's connection.
var withoutEcho sync.Map

// dropSavedBurst leaves a worker that joins busy ones a single token, since they may have spent the burst.
func (d *Divider) dropSavedBurst() {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, busy := d.countOthersLocked()
	if busy > 0 {
		d.parts = parts{rate: max(d.parts.rate, 1), burst: math.MaxInt}
		d.share.Divide(d.parts.rate, d.parts.burst)
		d.divideLocked()
	}
}

func (d *Divider) receive(msg *nats.Msg) {
	var beat heartbeat
	if err := json.Unmarshal(msg.Data, &beat); err != nil {
		return
	}
	d.handleHeartbeat(beat)
}

func (d *Divider) handleHeartbeat(beat heartbeat) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.self.Leaving || beat.Pool == d.self.Pool {
		return
	}
	last, isKnown := d.peers[beat.Call]
	if beat.Leaving {
		delete(d.peers, beat.Call)
	} else {
		d.peers[beat.Call] = &peer{heartbeat: beat}
	}
	if !isKnown && !beat.Leaving {
		d.sendLocked() // a newcomer waits only briefly to hear who is there
	}
	if !isKnown || last.heartbeat != beat {
		d.divideLocked()
	}
}

func (d *Divider) tick() {
	// Without a connection, silence says nothing of the others.
	if !d.conn.IsConnected() {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for call, p := range d.peers {
		p.silentFor++
		if p.silentFor > silentTicks {
			delete(d.peers, call)
		}
	}

	d.unusedFor++
	if d.share.InUse() {
		d.unusedFor = 0
	}
	wasBusy := d.self.Busy
	d.self.Busy = d.unusedFor < lingerTicks
	if d.self.Busy {
		d.busyFor++
	} else {
		d.busyFor = 0
	}

	d.sentAgo++
	if d.self.Busy != wasBusy || d.sentAgo >= heartbeatTicks {
		d.sendLocked()
	}
	d.divideLocked()
}

// countOthersLocked returns how many other pools work for the queue, and how many of those are busy.
func (d *Divider) countOthersLocked() (live, busy int) {
	isBusy := make(map[uint64]bool, len(d.peers))
	for _, p := range d.peers {
		isBusy[p.Pool] = isBusy[p.Pool] || p.Busy
	}
	for _, poolIsBusy := range isBusy {
		if poolIsBusy {
			busy++
		}
	}
	return len(isBusy), busy
}

func (d *Divider) divideLocked() {
	live, busy := d.countOthersLocked()
	// When tasks come after a lull, each worker may have some before it hears that the others do.
	want := parts{rate: live + 1, burst: live + 1}
	if d.busyFor > noticeTicks {
		want.rate = busy + 1
	}
	if want != d.parts {
		d.parts = want
		d.share.Divide(want.rate, want.burst)
	}
}

func (d *Divider) leave() {
	_ = d.heartbeats.Unsubscribe()
	withoutEcho.Delete(d)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.self.Leaving = true
	d.sendLocked()
	d.share.Release()
}
