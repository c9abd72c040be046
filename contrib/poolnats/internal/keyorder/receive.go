package keyorder

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
)

// NextRequest waits until the partition wants messages, or ctx ends.
func (p *partition) NextRequest(ctx context.Context) intake.Request {
	for ctx.Err() == nil {
		request := p.currentRequest()
		if request.Batch > 0 {
			return request
		}
		select {
		case <-ctx.Done():
		case <-p.changed:
		case <-time.After(intake.ThroughputWindow): // the tracker does not announce a free slot
		}
	}
	return intake.Request{}
}

// currentRequest returns what to ask for now. Its batch is 0 if nothing is wanted.
func (p *partition) currentRequest() intake.Request {
	demand, hasIdleSlot := p.session.Tracker.Demand()
	p.mu.Lock()
	defer p.mu.Unlock()
	// The target is small, since every message that is held at a change of owners is delivered again.
	owned := max(int(p.source.owned.Load()), 1)
	target := min(max(2*demand/owned, 2), maxHeld)
	p.wakeBelow = target/2 + 1

	unfinished := p.unfinishedLocked()
	isFull := p.heldBytes > maxHeldBytes
	onlyBackoffs := p.inStage[backingOff] > 0 && p.inStage[ready] == 0
	needsOtherKeys := hasIdleSlot || onlyBackoffs

	request := intake.Request{Expires: intake.RequestExpiry, Group: priorityGroup, Pin: p.pin}
	switch {
	case p.pin == "":
		request.Batch = 1 // the first message brings the pin
	case p.hasMissing && isFull:
		request.Batch = 1
	case p.hasMissing:
		request.Batch = maxHeld // the missing messages come only on request
	case isFull:
		request.Batch = 0
	case unfinished <= target/2:
		request.Batch = target - unfinished
	case needsOtherKeys && p.complete && unfinished < maxHeld:
		request.Batch = target
	}
	return request
}

// Receive holds a message, unless it is another delivery of one that is held or was just finished.
func (p *partition) Receive(msg *nats.Msg) {
	t := &task{partition: p}
	if !p.session.Accept(&t.Delivery, msg, t) {
		return
	}
	t.key = t.Header.Get(p.source.keyHeader)
	t.heldSince = t.ConsumerSeq

	p.mu.Lock()
	defer p.mu.Unlock()
	p.checkContinuityLocked(t)

	// The reply subject of a message's first delivery stays valid, so the later one is not needed.
	if first := p.held[t.StreamSeq]; first != nil {
		first.heldSince = min(first.heldSince, t.ConsumerSeq)
		return
	}
	// A confirmation has a subscription of its own, so it may overtake a later delivery of its task.
	if t.Count > 1 && p.confirmed.has(t) {
		_ = t.SendAck()
		return
	}
	// The server sends redeliveries first, so a new message shows that the missing ones are not due
	// yet. A full partition must then stop asking, until the next verification.
	if t.Count == 1 && p.heldBytes > maxHeldBytes {
		p.hasMissing = false
	}
	p.addLocked(t)
}

// checkContinuityLocked marks the partition as incomplete, unless t directly follows the last
// delivery under the same pin.
func (p *partition) checkContinuityLocked(t *task) {
	if pin := t.Pin(); pin != p.pin {
		p.disownLocked()
		p.pin = pin
		p.source.owned.Add(1)
		p.lastGapSeq = t.ConsumerSeq
	} else if t.ConsumerSeq != p.lastSeq+1 {
		p.lastGapSeq = t.ConsumerSeq
	}
	p.lastSeq = t.ConsumerSeq
	if p.lastGapSeq == t.ConsumerSeq {
		p.markIncompleteLocked()
	}
}
