package poolnats

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// partition is the lender of one part of a queue with Key. The server pins its consumer to one
// process, but a pin says nothing of the messages that an earlier owner still has, or that were lost
// on their way. So order rests on two other rules:
//
//   - A task starts only while the partition is whole: every message that the server has delivered
//     and not had acknowledged is here. The server's count shows that, and it holds for as long as
//     the deliveries' serial numbers have no gap and the lease lasts.
//   - A key's next task starts only once the server has confirmed the acknowledgement of the one
//     before, which could otherwise come again after it.
type partition struct {
	*puller
	shares  *shares
	ackedTo string        // the start of the subjects on which the server confirms
	doubt   chan struct{} // gets a token when the partition stops being whole
	changed chan struct{} // gets a token when a wait of run's may be over

	mu    sync.Mutex
	held  map[uint64]*delivery // by seq
	lanes map[string]*lane     // by the key's token
	bytes int                  // of the held
	stage [stages]int          // how many of them are in each
	done  recent               // the last whose acknowledgements were confirmed

	pin       string // empty unless this process is the owner, as far as it knows
	serial    uint64 // of the last delivery
	gap       uint64 // the last serial that did not follow the one before
	whole     bool
	lacking   bool            // the server has said that it is not whole
	lease     time.Time       // until then, the server gives the held messages to nobody else
	closing   bool            // no more tasks start in this term
	term      context.Context // ends when the partition is to be handed over
	endTerm   context.CancelFunc
	waitUnder int // demand waits until fewer are held

	stubborn []*delivery // these were still running when a handover was given up
	refusals int         // how many handovers in a row were
}

// lane has the held tasks of one key.
type lane struct {
	current *delivery   // past the stage parked; nil if none is
	parked  []*delivery // by seq
}

// place is a delivery's standing in its partition, whose mutex guards it.
type place struct {
	key   string
	stage stage
	since uint64      // the serial with which it came under the present pin, or disowned
	rest  *time.Timer // ends its back-off
}

const disowned = math.MaxUint64

type stage uint8

const (
	parked  stage = iota // behind another of its key, or until the partition is whole
	offered              // in the ledger
	running              // with a courier
	resting              // in back-off
	acking               // finished, and not yet confirmed
	stages
)

const (
	// mostHeld is a partition's max_ack_pending: how far it looks past keys that cannot go on.
	mostHeld = 1000
	// mostHeldBytes limits that too, though the request that crosses it is filled.
	mostHeldBytes = 8 << 20
)

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (p *partition) demand(ctx context.Context) request {
	for ctx.Err() == nil {
		if r := p.wanted(); r.Batch > 0 {
			return r
		}
		select {
		case <-ctx.Done():
		case <-p.changed:
		case <-time.After(paceWindow): // the ledger does not announce a free slot
		}
	}
	return request{}
}

func (p *partition) wanted() request {
	appetite, starved := p.ledger.appetite()
	p.mu.Lock()
	defer p.mu.Unlock()
	r := request{Expires: pullExpiry, Group: owners, Pin: p.pin}
	// Messages that are held at a change of owners count a delivery for nothing, so they are few.
	window := min(max(2*appetite/max(int(p.shares.owned.Load()), 1), 2), mostHeld)
	switch held := len(p.held) - p.stage[acking]; {
	case p.pin == "":
		r.Batch = 1
	case p.bytes > mostHeldBytes:
		if p.lacking {
			r.Batch = 1
		}
	case p.lacking: // the missing messages come only on request
		r.Batch = mostHeld
	case held <= window/2:
		r.Batch = window - held
	case p.whole && held < mostHeld && (starved || p.stage[resting] > 0 && p.stage[offered] == 0):
		r.Batch = window
	}
	p.waitUnder = window/2 + 1
	return r
}

func (p *partition) receive(d *delivery) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pin := d.Header.Get(pinHeader)
	if pins := d.Header.Values(pinHeader); len(pins) > 1 { // a publisher has sent one too
		pin = pins[len(pins)-1]
	}
	if pin != p.pin {
		p.disownLocked()
		p.pin = pin
		p.shares.owned.Add(1)
		p.gap = d.serial
	} else if d.serial != p.serial+1 {
		p.gap = d.serial
	}
	if p.serial = d.serial; p.gap == d.serial {
		p.doubtLocked()
	}

	// The first reply subject of a message stays good.
	if first := p.held[d.seq]; first != nil {
		first.since = min(first.since, d.serial)
		return
	}
	// A copy may be overtaken by the confirmation, which has a subscription of its own.
	if d.count > 1 && p.done.has(d) {
		_ = d.tell(ack)
		return
	}
	if d.count == 1 && p.bytes > mostHeldBytes {
		p.lacking = false // until the next count, since the missing ones are not due yet
	}
	d.lender, d.place = p, place{key: d.Header.Get(keyHeader), since: d.serial}
	p.held[d.seq] = d
	p.bytes += len(d.Data)
	p.stage[parked]++
	l := p.lanes[d.key]
	if l == nil {
		l = new(lane)
		p.lanes[d.key] = l
	}
	l.park(d)
	p.advanceLocked(l)
}

func (l *lane) park(d *delivery) {
	i, _ := slices.BinarySearchFunc(l.parked, d, func(a, b *delivery) int { return cmp.Compare(a.seq, b.seq) })
	l.parked = slices.Insert(l.parked, i, d)
}

func (p *partition) moveLocked(d *delivery, to stage) {
	p.stage[d.stage]--
	p.stage[to]++
	d.stage = to
	if p.closing || len(p.held)-p.stage[acking] < p.waitUnder {
		signal(p.changed)
	}
}

// advanceLocked offers the lane's first task, if it may start.
func (p *partition) advanceLocked(l *lane) {
	if l.current == nil && len(l.parked) > 0 && p.whole && !p.closing {
		d := l.parked[0]
		l.current, l.parked[0], l.parked = d, nil, l.parked[1:]
		p.moveLocked(d, offered)
		p.ledger.add(d)
	}
}

func (p *partition) advanceAllLocked() {
	for _, l := range p.lanes {
		p.advanceLocked(l)
	}
}

// parkLocked puts its lane's current task back in line.
func (p *partition) parkLocked(d *delivery) *lane {
	l := p.lanes[d.key]
	l.current = nil
	l.park(d)
	p.moveLocked(d, parked)
	return l
}

// forgetLocked ends the stay of its lane's current task.
func (p *partition) forgetLocked(d *delivery) {
	p.dropLocked(d)
	l := p.lanes[d.key]
	if l.current = nil; len(l.parked) == 0 {
		delete(p.lanes, d.key)
	}
	p.advanceLocked(l)
}

func (p *partition) dropLocked(d *delivery) {
	delete(p.held, d.seq)
	p.bytes -= len(d.Data)
	if p.stage[d.stage]--; p.closing {
		signal(p.changed)
	}
}

func (p *partition) begin(d *delivery) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held[d.seq] == d {
		if p.whole && time.Now().After(p.lease) {
			p.doubtLocked()
		}
		if p.whole && !p.closing {
			p.moveLocked(d, running)
			return true
		}
		p.ledger.release(d) // before the lane can offer it again
		p.parkLocked(d)
	} else {
		p.ledger.release(d)
	}
	return false
}

func (p *partition) acknowledge(d *delivery) {
	p.ledger.release(d)
	p.mu.Lock()
	p.moveLocked(d, acking)
	awaited := len(p.lanes[d.key].parked) > 0
	p.mu.Unlock()
	if awaited && !p.ledger.isStocked() {
		p.sendAck(d)
	} else {
		p.shares.succeeded <- d
	}
}

// sendAck is repeated until the server confirms.
func (p *partition) sendAck(d *delivery) {
	_ = p.conn.PublishRequest(d.Reply, p.ackedTo+strconv.FormatUint(d.seq, 10), ack)
}

func (p *partition) confirm(answer *nats.Msg) {
	if answer.Header.Get(statusHeader) != "" { // the consumer has no leader
		return
	}
	seq, _ := strconv.ParseUint(strings.TrimPrefix(answer.Subject, p.ackedTo), 10, 64)
	p.mu.Lock()
	defer p.mu.Unlock()
	if d := p.held[seq]; d != nil && d.stage == acking {
		p.done.add(d)
		p.forgetLocked(d)
	}
}

// retry keeps the task here. In back-off on the server it would keep the partition from being whole
// for a successor, for as long as that lasts.
func (p *partition) retry(d *delivery, delay time.Duration) {
	p.ledger.release(d)
	p.mu.Lock()
	defer p.mu.Unlock()
	if d.since == disowned {
		_ = d.tell(nak)
		p.forgetLocked(d)
		return
	}
	p.moveLocked(d, resting)
	d.rest = time.AfterFunc(delay, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.held[d.seq] == d {
			d.count++
			p.advanceLocked(p.parkLocked(d))
		}
	})
}

func (p *partition) giveBack(d *delivery) {
	p.ledger.release(d)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.parkLocked(d) // the end of the term takes it from there
}

func (p *partition) unpinned(pin string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if pin == p.pin {
		p.disownLocked()
	}
}

// disownLocked gives back every task that has not started, for the next owner.
func (p *partition) disownLocked() {
	if p.pin != "" {
		p.shares.owned.Add(-1)
	}
	p.pin, p.whole, p.lacking = "", false, false
	for key, l := range p.lanes {
		if d := l.current; d != nil && (d.stage == running || d.stage == acking) {
			d.since = disowned
		} else if d != nil {
			if d.rest != nil {
				d.rest.Stop()
			}
			p.parkLocked(d)
		}
		for _, d := range l.parked {
			_ = d.tell(nak) // or else it comes again after the ack wait
			p.dropLocked(d)
		}
		if l.parked = nil; l.current == nil {
			delete(p.lanes, key)
		}
	}
	signal(p.changed)
}

func (p *partition) doubtLocked() {
	p.whole = false
	signal(p.doubt)
}
