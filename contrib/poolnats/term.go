package poolnats

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// handoverTime is how long an owner that hands a partition over goes on with the tasks it holds.
	handoverTime = time.Second
	// standAside is how long it then leaves the partition to the others.
	standAside = 500 * time.Millisecond
)

// run asks for the partition's messages until ctx ends. A term lasts until the partition is handed over.
func (p *partition) run(ctx context.Context) {
	confirmations, err := p.conn.Subscribe(p.ackedTo+"*", p.confirm)
	if err != nil {
		p.stop(err)
		return
	}
	defer func() { _ = confirmations.Unsubscribe() }()

	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	var services sync.WaitGroup
	defer services.Wait()
	defer end()
	services.Go(func() { p.keepLease(lasting) })
	services.Go(func() { p.settleDoubts(ctx) })

	for {
		term, endTerm := context.WithCancel(ctx)
		p.mu.Lock()
		p.closing, p.term, p.endTerm = false, term, endTerm
		p.advanceAllLocked()
		p.mu.Unlock()
		p.puller.run(term, p)
		endTerm()
		if p.leave(ctx) && !pause(ctx, standAside) {
			return
		}
	}
}

// leave follows a term, once no request is open. It reports whether the partition is given up.
func (p *partition) leave(ctx context.Context) bool {
	brief, cancel := context.WithTimeout(ctx, handoverTime)
	defer cancel()
	p.await(brief, func() bool { return len(p.held) == 0 || !p.whole })

	// One long task must not hold up the other keys. If all are long, a later try outlasts them.
	idle := func() bool { p.closing = true; return p.stage[running] == 0 }
	brief, cancel = context.WithTimeout(ctx, p.ackWait<<min(p.refusals, 16))
	defer cancel()
	if p.await(brief, idle); ctx.Err() == nil && p.stays() {
		p.refusals++
		return false
	}
	p.refusals = 0

	patient := context.WithoutCancel(ctx)
	p.await(patient, idle)
	brief, cancel = context.WithTimeout(patient, flushTimeout)
	defer cancel()
	p.await(brief, func() bool { return p.stage[acking] == 0 || p.conn.IsClosed() })

	p.mu.Lock()
	pin := p.pin
	if p.stage[acking] > 0 && ctx.Err() != nil {
		p.unconfirmed.Store(true)
	}
	p.disownLocked()
	p.mu.Unlock()
	if pin != "" && p.conn.IsConnected() {
		p.unpin(patient, pin)
	}
	return true
}

// stays notes the tasks that are running, and reports whether any is.
func (p *partition) stays() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stubborn = nil
	for _, d := range p.held {
		if d.stage == running {
			p.stubborn = append(p.stubborn, d)
		}
	}
	return p.stubborn != nil
}

// isMovableLocked reports whether a handover has a chance, and would cut no back-off short.
func (p *partition) isMovableLocked() bool {
	p.stubborn = slices.DeleteFunc(p.stubborn, func(d *delivery) bool { return d.stage != running })
	return len(p.stubborn) == 0 && p.stage[resting] == 0
}

// await waits until done, which runs under the lock, or the end of ctx.
func (p *partition) await(ctx context.Context, done func() bool) {
	for {
		p.mu.Lock()
		over := done()
		p.mu.Unlock()
		if over {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-p.changed:
		case <-time.After(paceWindow):
		}
	}
}

// unpin spares the next owner the wait for the pin to expire.
func (p *partition) unpin(ctx context.Context, pin string) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	info, err := p.info(ctx)
	if err == nil && pinOf(info) == pin {
		var tasks jetstream.Stream
		if tasks, err = p.js.Stream(ctx, p.taskStream()); err == nil {
			err = tasks.UnpinConsumer(ctx, info.Name, owners)
		}
	}
	if err != nil {
		p.complain("cannot hand a partition over, so it rests for the ack wait", err)
	}
}

func pinOf(info *jetstream.ConsumerInfo) string {
	if len(info.PriorityGroups) == 0 {
		return ""
	}
	return info.PriorityGroups[0].PinnedClientID
}
