package keyorder

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// Config has the names under which a queue with keys is stored.
type Config struct {
	KeyHeader  string     // the header whose value is the same for all tasks of a key
	Partitions []Consumer // one for each partition
	Presence   Consumer   // gets no messages, and only counts the workers
}

// Consumer is a consumer of the task stream, and the subject whose messages it gets.
type Consumer struct{ Name, Subject string }

const (
	// priorityGroup is stored in the consumer of every partition, so it never changes.
	priorityGroup = "owners"

	// The time between two rebalancings grows by the step, up to the limit. It starts short, since
	// workers often start together.
	rebalanceStep  = 10 * time.Millisecond
	rebalanceLimit = 250 * time.Millisecond

	// ackInterval is longer than for a queue without keys, since each burst of acknowledgements brings
	// a burst of confirmations.
	ackInterval = 10 * time.Millisecond

	maxConcurrentJoins = 16
)

// source runs all partitions for one worker, and keeps it from owning more than its share of them.
type source struct {
	session    *intake.Session
	keyHeader  string
	presence   *intake.Puller
	partitions []*partition

	owned       atomic.Int32 // how many partitions are pinned to this worker
	acks        chan *task   // finished tasks whose acknowledgements can wait for the next burst
	unconfirmed atomic.Bool  // the session has stopped with acknowledgements that the server had not confirmed
}

// Join makes or updates the consumers of a queue with keys, and returns the source of its tasks.
func Join(session *intake.Session, config Config) (intake.Source, error) {
	presence, err := session.Join(config.Presence.Name, func(c *jetstream.ConsumerConfig) {
		c.FilterSubject = config.Presence.Subject
	})
	if err != nil {
		return nil, err
	}
	s := &source{
		session:    session,
		keyHeader:  config.KeyHeader,
		presence:   presence,
		partitions: make([]*partition, len(config.Partitions)),
		acks:       make(chan *task, intake.MaxPrefetch),
	}

	errs := make([]error, len(config.Partitions))
	semaphore := make(chan struct{}, maxConcurrentJoins)
	var joins sync.WaitGroup
	for i, consumer := range config.Partitions {
		semaphore <- struct{}{}
		joins.Go(func() {
			s.partitions[i], errs[i] = s.joinPartition(consumer)
			<-semaphore
		})
	}
	joins.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *source) joinPartition(consumer Consumer) (*partition, error) {
	puller, err := s.session.Join(consumer.Name, func(c *jetstream.ConsumerConfig) {
		c.FilterSubject = consumer.Subject
		c.MaxAckPending = maxHeld
		c.PriorityPolicy = jetstream.PriorityPolicyPinned
		c.PriorityGroups = []string{priorityGroup}
		c.PinnedTTL = s.session.AckWait
	})
	if err != nil {
		return nil, err
	}
	return newPartition(s, puller), nil
}

func (s *source) Run(ctx context.Context) error {
	var ackSender, pullers sync.WaitGroup
	ackSender.Go(func() { intake.SendInBursts(s.acks, ackInterval, (*task).requestAck) })
	pullers.Go(func() { s.presence.Run(ctx, presenceReceiver{}) })
	for _, p := range s.partitions {
		pullers.Go(func() { p.run(ctx) })
	}

	interval := rebalanceStep
	for jsapi.Sleep(ctx, interval) {
		if s.owned.Load() > 1 && s.session.Conn.IsConnected() {
			s.rebalance(ctx)
		}
		interval = min(interval+rebalanceStep, rebalanceLimit)
	}

	pullers.Wait()
	<-s.session.Finished()
	close(s.acks)
	ackSender.Wait()
	if s.unconfirmed.Load() {
		return nats.ErrTimeout
	}
	return nil
}

// rebalance starts to hand over the partitions beyond this worker's share, the idle ones first.
func (s *source) rebalance(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, intake.RequestExpiry)
	defer cancel()
	info, err := s.presence.Info(ctx)
	if err != nil {
		return
	}
	workers := max(info.NumWaiting, 1)
	share := (len(s.partitions) + workers - 1) / workers

	owned := 0
	var idle, busy []context.CancelFunc
	for _, i := range rand.Perm(len(s.partitions)) {
		p := s.partitions[i]
		p.mu.Lock()
		if p.pin != "" && p.pullCtx.Err() == nil {
			owned++
			switch {
			case !p.canHandOverLocked():
			case p.inStage[running] == 0:
				idle = append(idle, p.startHandover)
			default:
				busy = append(busy, p.startHandover)
			}
		}
		p.mu.Unlock()
	}
	candidates := append(idle, busy...)
	surplus := max(owned-share, 0)
	for _, startHandover := range candidates[:min(surplus, len(candidates))] {
		startHandover()
	}
}

// presenceReceiver keeps a request open with the consumer that counts the workers.
type presenceReceiver struct{}

func (presenceReceiver) NextRequest(context.Context) intake.Request {
	return intake.Request{Batch: 1, Expires: intake.RequestExpiry}
}

func (presenceReceiver) Receive(*nats.Msg) {}
func (presenceReceiver) PinLost(string)    {}
