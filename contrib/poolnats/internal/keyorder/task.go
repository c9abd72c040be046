package keyorder

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
)

// task is a delivery in its partition, and is its own [intake.Handle].
type task struct {
	intake.Delivery
	partition *partition
	key       string

	// The partition's mutex guards these.
	stage     stage
	heldSince uint64      // the consumer sequence with which it arrived under the present pin, or disowned
	backoff   *time.Timer // ends its back-off
}

// disowned stands for the arrival of a task that this worker holds, but that the server may not
// count as pending here. It is later than every real sequence.
const disowned = math.MaxUint64

type stage uint8

const (
	queued     stage = iota // behind another task of its key, or until the partition is complete
	ready                   // in the tracker, where it waits for a slot
	running                 // begun, and without an outcome
	backingOff              // failed, and waiting to be queued again
	acking                  // finished, and waiting for the server to confirm the acknowledgement
	stageCount
)

func (t *task) hasStarted() bool { return t.stage == running || t.stage == acking }

// Begin checks again that the task may start, since it may have waited long for its slot.
func (t *task) Begin() bool {
	p := t.partition
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.holdsLocked(t) {
		p.session.Tracker.Release(&t.Delivery)
		return false
	}
	if t.heldSince == disowned {
		p.session.Tracker.Release(&t.Delivery)
		p.returnDisownedLocked(t)
		return false
	}
	if p.leaseHasLapsedLocked() {
		p.markIncompleteLocked()
	}
	if !p.mayStartLocked() {
		// The slot is released first, since a queued task may be added to the tracker again.
		p.session.Tracker.Release(&t.Delivery)
		p.requeueLocked(t)
		return false
	}
	p.setStageLocked(t, running)
	return true
}

// Ack keeps the task's key blocked until the server has confirmed the acknowledgement.
func (t *task) Ack() {
	p := t.partition
	p.session.Tracker.Release(&t.Delivery)
	p.mu.Lock()
	p.setStageLocked(t, acking)
	hasSuccessor := len(p.keys[t.key].queued) > 0
	p.mu.Unlock()
	// Waiting for the next burst is cheaper, unless the pool would be idle meanwhile.
	if hasSuccessor && !p.session.Tracker.HasBacklog() {
		t.requestAck()
	} else {
		p.source.acks <- t
	}
}

// requestAck sends the acknowledgement, and asks the server to confirm it.
func (t *task) requestAck() {
	confirmTo := t.partition.confirmPrefix + strconv.FormatUint(t.StreamSeq, 10)
	_ = t.SendAckRequest(confirmTo) // it is repeated until the server confirms
}

// handleConfirmation takes the server's answer to an acknowledgement, and lets the key go on.
func (p *partition) handleConfirmation(answer *nats.Msg) {
	// An answer with a status is no confirmation: it says that the consumer has no leader.
	if answer.Header.Get("Status") != "" {
		return
	}
	seq, _ := strconv.ParseUint(strings.TrimPrefix(answer.Subject, p.confirmPrefix), 10, 64)
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.held[seq]
	if t != nil && t.stage == acking {
		p.confirmed.add(t)
		p.removeActiveLocked(t)
	}
}

// Retry keeps the task here for its back-off. On the server it would keep the partition from being
// complete for the next owner, for as long as the back-off lasts.
func (t *task) Retry(delay time.Duration) {
	p := t.partition
	p.session.Tracker.Release(&t.Delivery)
	p.mu.Lock()
	defer p.mu.Unlock()
	if t.heldSince == disowned {
		p.returnDisownedLocked(t)
		return
	}
	p.setStageLocked(t, backingOff)
	t.backoff = time.AfterFunc(delay, t.endBackoff)
}

// returnDisownedLocked gives the server back a task that had begun when this worker lost its partition.
func (p *partition) returnDisownedLocked(t *task) {
	_ = t.SendNak() // at worst, it is delivered again after the ack wait
	p.removeActiveLocked(t)
}

func (t *task) endBackoff() {
	p := t.partition
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.holdsLocked(t) {
		return
	}
	t.Count++ // this stands for the delivery that the server would have made
	p.requeueLocked(t)
	p.activateNextLocked(p.keys[t.key])
}

// GiveBack only queues the task again. The handover that follows a stop returns it to the server.
func (t *task) GiveBack() {
	p := t.partition
	p.session.Tracker.Release(&t.Delivery)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requeueLocked(t)
}
