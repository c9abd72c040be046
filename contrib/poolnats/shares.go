package poolnats

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// shares keeps a worker from owning more than its part of a queue's partitions. Every worker asks
// for all of them, and the server pins each to whoever has waited longest, so an owner need only let go.
type shares struct {
	roll       *puller // each worker has a request open here, so the server counts them
	partitions []*partition
	owned      atomic.Int32
	succeeded  acks // of the tasks whose keys are in no hurry
}

const (
	// Workers often start together, so the first looks at the others come sooner.
	firstShare, shareInterval = 10 * time.Millisecond, 250 * time.Millisecond
	// confirmInterval is longer than without Key, since each burst brings one of answers.
	confirmInterval = 10 * time.Millisecond
)

func (w *worker) joinPartitions(n int) (lend func(context.Context), err error) {
	roll, err := w.join(w.intake, workers, func(c *jetstream.ConsumerConfig) { c.FilterSubject = w.partitionSubject("none") })
	if err != nil {
		return nil, err
	}
	s := &shares{roll: w.newPuller(roll), partitions: make([]*partition, n), succeeded: make(acks, longestLead)}
	errs := make([]error, n)
	var joins sync.WaitGroup
	atOnce := make(chan struct{}, 16)
	for i := range n {
		atOnce <- struct{}{}
		joins.Go(func() {
			s.partitions[i], errs[i] = s.join(w, i)
			<-atOnce
		})
	}
	joins.Wait()
	return s.run, cmp.Or(errs...)
}

func (s *shares) join(w *worker, i int) (*partition, error) {
	source, err := w.join(w.intake, partitionConsumer(i), func(c *jetstream.ConsumerConfig) {
		c.FilterSubject, c.MaxAckPending = w.partitionSubject(strconv.Itoa(i)), mostHeld
		c.PriorityPolicy, c.PriorityGroups, c.PinnedTTL = jetstream.PriorityPolicyPinned, []string{owners}, w.ackWait
	})
	if err != nil {
		return nil, err
	}
	return &partition{
		puller: w.newPuller(source), shares: s, ackedTo: w.conn.NewInbox() + ".",
		doubt: make(chan struct{}, 1), changed: make(chan struct{}, 1),
		held: make(map[uint64]*delivery), lanes: make(map[string]*lane),
	}, nil
}

func (s *shares) run(ctx context.Context) {
	var sender, all sync.WaitGroup
	sender.Go(func() { s.succeeded.send(confirmInterval, func(d *delivery) { d.lender.(*partition).sendAck(d) }) })
	defer sender.Wait()
	defer close(s.succeeded)
	defer func() { <-s.roll.carried }()
	defer all.Wait()
	all.Go(func() { s.roll.run(ctx, present{}) })
	for _, p := range s.partitions {
		all.Go(func() { p.run(ctx) })
	}
	for interval := firstShare; pause(ctx, interval); interval = min(interval+firstShare, shareInterval) {
		if s.owned.Load() > 1 && s.roll.conn.IsConnected() {
			s.balance(ctx)
		}
	}
}

// balance hands over the partitions beyond this worker's share.
func (s *shares) balance(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, pullExpiry)
	defer cancel()
	info, err := s.roll.info(ctx)
	if err != nil {
		return
	}
	present := max(info.NumWaiting, 1)
	surplus := -(len(s.partitions) + present - 1) / present
	var idle, busy []context.CancelFunc
	for _, i := range rand.Perm(len(s.partitions)) {
		p := s.partitions[i]
		p.mu.Lock()
		if p.pin != "" && p.term.Err() == nil {
			switch surplus++; {
			case !p.isMovableLocked():
			case p.stage[running] == 0:
				idle = append(idle, p.endTerm)
			default:
				busy = append(busy, p.endTerm)
			}
		}
		p.mu.Unlock()
	}
	movable := append(idle, busy...)
	for _, endTerm := range movable[:min(max(surplus, 0), len(movable))] {
		endTerm()
	}
}

// present is the receiver of a consumer that has no messages.
type present struct{}

func (present) demand(context.Context) request { return request{Batch: 1, Expires: pullExpiry} }
func (present) receive(*delivery)              {}
func (present) unpinned(string)                {}
