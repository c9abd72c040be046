package keyorder

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

const (
	// handoverGrace is how long an owner that hands a partition over goes on starting the tasks it holds.
	handoverGrace = time.Second
	// rejoinDelay is how long it then leaves the partition to the other workers.
	rejoinDelay = 500 * time.Millisecond
)

// run asks for the partition's messages, and hands it over when it is told to or when ctx ends.
func (p *partition) run(ctx context.Context) {
	confirmations, err := p.session.Conn.Subscribe(p.confirmPrefix+"*", p.handleConfirmation)
	if err != nil {
		p.session.Stop(err)
		return
	}
	defer func() { _ = confirmations.Unsubscribe() }()

	// The lease must outlast ctx, for the tasks that are still running then.
	leaseCtx, endLease := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	defer background.Wait()
	defer endLease()
	background.Go(func() { p.keepLease(leaseCtx) })
	background.Go(func() { p.keepVerified(ctx) })

	for {
		p.pullUntilHandover(ctx)
		drained := p.drain(ctx)
		if !drained {
			p.failedHandovers++
			continue
		}
		p.failedHandovers = 0
		p.release(ctx)
		if !jsapi.Sleep(ctx, rejoinDelay) {
			return
		}
	}
}

// pullUntilHandover returns once a handover has started or ctx has ended, and no request is open.
func (p *partition) pullUntilHandover(ctx context.Context) {
	pullCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	p.mu.Lock()
	p.pullCtx = pullCtx
	p.startHandover = cancel
	p.draining = false
	p.activateAllLocked()
	p.mu.Unlock()
	p.puller.Run(pullCtx, p)
}

// drain stops starting tasks, and waits for those that are running. It returns false if they take so
// long that the handover is called off, which never happens once ctx has ended.
func (p *partition) drain(ctx context.Context) bool {
	graceCtx, cancelGrace := context.WithTimeout(ctx, handoverGrace)
	defer cancelGrace()
	p.await(graceCtx, func() bool { return len(p.held) == 0 || !p.complete })

	p.mu.Lock()
	p.draining = true
	p.mu.Unlock()
	noneRunning := func() bool { return p.inStage[running] == 0 }

	// One long task must not hold up the other keys, so the wait has a limit. That doubles with each
	// try, so that a handover succeeds in the end even if all tasks are long.
	limit := p.session.AckWait << min(p.failedHandovers, 16)
	limitCtx, cancelLimit := context.WithTimeout(ctx, limit)
	defer cancelLimit()
	p.await(limitCtx, noneRunning)
	if ctx.Err() == nil {
		blocked := p.recordBlockers()
		if blocked {
			return false
		}
	}
	p.await(context.WithoutCancel(ctx), noneRunning)
	return true
}

// release gives a partition in which no task is running to the next owner.
func (p *partition) release(ctx context.Context) {
	uncancelled := context.WithoutCancel(ctx)
	flushCtx, cancel := context.WithTimeout(uncancelled, jsapi.FlushTimeout)
	defer cancel()
	p.await(flushCtx, func() bool { return p.inStage[acking] == 0 || p.session.Conn.IsClosed() })

	p.mu.Lock()
	pin := p.pin
	if p.inStage[acking] > 0 && ctx.Err() != nil {
		p.source.unconfirmed.Store(true)
	}
	p.disownLocked()
	p.mu.Unlock()

	if pin == "" || !p.session.Conn.IsConnected() {
		return
	}
	if err := p.unpin(uncancelled, pin); err != nil {
		p.session.WarnThrottled("cannot hand a partition over, so it rests for the ack wait", err)
	}
}

// recordBlockers notes the tasks that are running, and reports whether there are any.
func (p *partition) recordBlockers() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.blockers = nil
	for _, t := range p.held {
		if t.stage == running {
			p.blockers = append(p.blockers, t)
		}
	}
	return len(p.blockers) > 0
}

// canHandOverLocked reports whether the tasks that blocked the last handover have ended, and no
// back-off would be cut short.
func (p *partition) canHandOverLocked() bool {
	p.blockers = slices.DeleteFunc(p.blockers, func(t *task) bool { return t.stage != running })
	return len(p.blockers) == 0 && p.inStage[backingOff] == 0
}

// await waits until condition holds, or ctx ends. It calls condition with the mutex held.
func (p *partition) await(ctx context.Context, condition func() bool) {
	for {
		p.mu.Lock()
		holds := condition()
		p.mu.Unlock()
		if holds {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-p.changed:
		case <-time.After(intake.ThroughputWindow): // not every change is announced
		}
	}
}

// unpin spares the next owner the wait for the pin to expire. It leaves another worker's pin alone.
func (p *partition) unpin(ctx context.Context, pin string) error {
	ctx, cancel := context.WithTimeout(ctx, jsapi.CallTimeout)
	defer cancel()
	info, err := p.puller.Info(ctx)
	if err != nil {
		return err
	}
	if pinOf(info) != pin {
		return nil
	}
	stream, err := p.session.JS.Stream(ctx, p.session.Stream)
	if err != nil {
		return err
	}
	return stream.UnpinConsumer(ctx, info.Name, priorityGroup)
}

// pinOf returns the pin of a consumer's owner, or nothing if it has none.
func pinOf(info *jetstream.ConsumerInfo) string {
	if len(info.PriorityGroups) == 0 {
		return ""
	}
	return info.PriorityGroups[0].PinnedClientID
}
