package keyorder

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// The wait after a failed verification doubles from the first of these to the second.
const (
	minVerifyDelay = 5 * time.Millisecond
	maxVerifyDelay = 250 * time.Millisecond
)

// markIncompleteLocked keeps tasks from starting until the partition has been verified again.
func (p *partition) markIncompleteLocked() {
	p.complete = false
	notify(p.needsVerify)
}

// keepVerified verifies the partition whenever it stops being complete, until ctx ends.
func (p *partition) keepVerified(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.needsVerify:
			p.verifyUntilDone(ctx)
		}
	}
}

func (p *partition) verifyUntilDone(ctx context.Context) {
	for delay := minVerifyDelay; ; delay = min(2*delay, maxVerifyDelay) {
		// At first, the messages that seem to be missing may only be in transit.
		overdue := delay > intake.ThroughputWindow
		if p.verify(ctx, overdue) {
			return
		}
		if !jsapi.Sleep(ctx, delay) {
			return
		}
	}
}

// verify asks the server whether the partition is complete, and lets its tasks start if so. It is
// done if the partition is complete, or is not this worker's. If overdue is set, it has the messages
// that are missing requested.
func (p *partition) verify(ctx context.Context, overdue bool) (done bool) {
	p.mu.Lock()
	pin := p.pin
	expiry := p.leaseExpiry
	complete := p.complete
	p.mu.Unlock()
	if complete || pin == "" {
		return true
	}
	if !p.session.Conn.IsConnected() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, intake.RequestExpiry)
	defer cancel()

	// Asking for the count restarts none of the server's timers, so the lease must date from before it.
	now := time.Now()
	if expiry.Sub(now) < p.leaseDuration()/2 {
		expiry = now.Add(p.leaseDuration())
		p.mu.Lock()
		p.repeatAcksLocked()
		p.sendProgressLocked()
		p.mu.Unlock()
		answered := p.renewLease(ctx, pin, expiry)
		if !answered {
			return false
		}
	}

	info, err := p.puller.Info(ctx)
	if err != nil {
		return false
	}
	if pinOf(info) != pin {
		p.PinLost(pin)
		return false
	}
	redelivered, holdsEnough := p.compareWithPending(info, overdue)
	if !holdsEnough {
		return false
	}
	dropped := p.dropAckedElsewhere(ctx, redelivered)
	if dropped {
		return false
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	// The count says nothing of a change of owners or a gap that came after it.
	if p.pin != pin || p.lastGapSeq > info.Delivered.Consumer {
		return false
	}
	p.complete = true
	p.hasMissing = false
	p.leaseExpiry = expiry
	p.activateAllLocked()
	return true
}

// compareWithPending reports whether as many messages are held as the server has counted as pending.
// It also returns those among them that an earlier owner may have had.
func (p *partition) compareWithPending(info *jetstream.ConsumerInfo, overdue bool) (redelivered []*task, holdsEnough bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pendingHere := 0
	for _, t := range p.held {
		// The server has counted a task only if it had been delivered, and not yet acknowledged.
		if t.heldSince > info.Delivered.Consumer || t.stage == acking {
			continue
		}
		pendingHere++
		if t.Count > 1 {
			redelivered = append(redelivered, t)
		}
	}
	p.hasMissing = overdue && p.pin != "" && info.NumAckPending > len(p.held)
	notify(p.changed)
	return redelivered, info.NumAckPending <= pendingHere
}

// dropAckedElsewhere looks for tasks that have left the stream, because an owner that was cut off has
// acknowledged them late. Each would make up for a missing message in the count, so it discounts them,
// and reports whether it found any. If the stream does not answer, the count alone has to do.
func (p *partition) dropAckedElsewhere(ctx context.Context, redelivered []*task) (dropped bool) {
	if len(redelivered) == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, p.leaseDuration()/2)
	defer cancel()
	stream, err := p.session.JS.Stream(ctx, p.session.Stream)
	if err != nil {
		return false
	}
	for _, t := range redelivered {
		_, err := stream.GetMsg(ctx, t.StreamSeq)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			p.discount(t)
			dropped = true
		} else if err != nil {
			break
		}
	}
	return dropped
}

// discount keeps t out of later counts, and drops it unless it has started.
func (p *partition) discount(t *task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.holdsLocked(t) {
		return
	}
	t.heldSince = disowned
	if t.hasStarted() {
		return
	}
	// It would not run while the partition lacks a message, and as a held task it would hide that lack.
	if t.stage != queued {
		p.requeueLocked(t)
	}
	p.removeQueuedLocked(t)
}
