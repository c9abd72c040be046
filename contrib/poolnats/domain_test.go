//go:build withpools

package poolnats_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/runtime/pools"
)

// The queues are made while the link is down, so neither can know of the other.
func TestQueuesInTwoDomainsAreApart(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]config{"no keys": {}, "keys": withKeys(config{Partitions: 1}, true)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hubSettings, edgeSettings := leafSettings(t, "hub", "edge")
			hubServer := embedServer(t, hubSettings)
			hubServer.open(c).js.Conn().Close()
			hubServer.stop()
			edgeServer := embedServer(t, edgeSettings)
			edge := edgeServer.open(c)
			hubServer.start()
			hub := hubServer.open(c)
			awaitLink(hubServer, edgeServer)
			testApart(t, hub, edge)
			for _, r := range []*rig{hub, edge} {
				check(t, r.queue.ScheduleCron(t.Context(), "id", job{}, "@every 24h"))
			}
			wantNoSharedNames(t, hub, edge)
		})
	}
}

// testApart gives both queues tasks with the same sequence numbers and ids. The edge's all end while
// the hub's first is running.
func testApart(t *testing.T, hub, edge *rig) {
	for key, r := range map[string]*rig{"hub": hub, "edge": edge} {
		check(t, r.queue.PublishWithID(t.Context(), "id", job{ID: 1, Key: key}))
		check(t, r.queue.PublishAt(t.Context(), job{ID: 2, Key: key}, time.Now().Add(100*time.Millisecond)))
	}
	failSecond := func(key string) handler {
		return func(_ context.Context, j job) error {
			if j.Key != key {
				t.Errorf("the %s ran %+v", key, j)
			}
			if j.ID == 2 {
				return pools.Permanent(errors.New("no"))
			}
			return nil
		}
	}
	g := newGate()
	hub.consume(func(ctx context.Context, j job) error {
		return errors.Join(g.handle(ctx, j), failSecond("hub")(ctx, j))
	})
	g.awaitStarts(t, 1)
	eventually(t, "the hub has both tasks", func() bool { return hub.stored(tasksStream) >= 2 })
	edge.consume(failSecond("edge"))
	edge.awaitStats(poolnats.Stats{Dead: 1})
	if tasks, dead := hub.stored(tasksStream), hub.stored(deadStream); tasks != 2 || dead != 0 {
		t.Errorf("the hub has %d tasks and %d dead letters, want 2 and 0", tasks, dead)
	}
	g.open()
	hub.awaitStats(poolnats.Stats{Dead: 1})
}

func wantNoSharedNames(t *testing.T, hub, edge *rig) {
	ofEdge := edge.linkedNames()
	for _, name := range hub.linkedNames() {
		if slices.Contains(ofEdge, name) {
			t.Errorf("both queues have %s", name)
		}
	}
}

// linkedNames returns the subjects and the consumers, whose names are in the subjects of acknowledgements.
func (r *rig) linkedNames() (all []string) {
	streams := r.js.ListStreams(r.Context())
	for stream := range streams.Info() {
		all = append(all, stream.Config.Subjects...)
		consumers := r.stream(stream.Config.Name).ListConsumers(r.Context())
		for consumer := range consumers.Info() {
			all = append(all, "consumer "+consumer.Name)
			if subject := consumer.Config.DeliverSubject; subject != "" {
				all = append(all, subject)
			}
		}
		check(r, consumers.Err())
	}
	check(r, streams.Err())
	return all
}

func TestQueueWithoutADomainIsApartFromOneWithIt(t *testing.T) {
	t.Parallel()
	hubSettings, edgeSettings := leafSettings(t, "", "edge")
	hub, edge := embedServer(t, hubSettings), embedServer(t, edgeSettings)
	awaitLink(hub, edge)
	testApart(t, hub.open(config{}), edge.open(config{}))
}

func TestSecondQueueWithTheSameNamesIsRefused(t *testing.T) {
	t.Parallel()
	hubSettings, edgeSettings := leafSettings(t, "", "")
	hubServer, edgeServer := embedServer(t, hubSettings), embedServer(t, edgeSettings)
	hub, edge := hubServer.open(config{}), edgeServer.dial()
	awaitLink(hubServer, edgeServer)
	_, err := poolnats.Open(t.Context(), edge.js, withKeys(config{Name: "jobs"}, true))
	wantError(t, err, "another stream stores poolgen.dead.jobs")
	if made := edge.linkedNames(); len(made) > 0 || hub.stored(deadStream) > 0 {
		t.Errorf("the edge has %v, and the hub has %d dead letters", made, hub.stored(deadStream))
	}
	hubServer.open(config{})
}

// Earlier releases gave a queue the same names in every domain, as this one does without a domain.
func TestExistingQueuesWithTheSameNamesAreRefused(t *testing.T) {
	t.Parallel()
	hub, edge := embedServer(t, ""), embedServer(t, "")
	hub.open(config{})
	edge.open(config{})
	hub.settings, edge.settings = leafSettings(t, "hub", "edge")
	hub.restart()
	edge.restart()
	awaitLink(hub, edge)
	_, err := poolnats.Open(t.Context(), edge.dial().js, config{Name: "jobs"})
	wantError(t, err, "another stream stores poolgen.dead.jobs")
}

func TestQueueKeepsItsNamesWhenTheDomainChanges(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ before, after, subject string }{
		{"", "new", "poolgen.tasks.jobs"},
		{"old", "new", "poolgen.tasks.jobs@old"},
		{"a/{{b}}", "", "poolgen.tasks.jobs@"},
	} {
		s := embedServer(t, "jetstream: {domain: '"+c.before+"'}")
		s.open(config{}).publish(1)
		s.settings = "jetstream: {domain: '" + c.after + "'}"
		s.restart()
		r := s.open(config{})
		r.publish(1)
		var runs atomic.Int32
		worker := r.consume(count(&runs))
		eventually(t, "both run", func() bool { return runs.Load() == 2 })
		check(t, worker.stop())
		if got := r.stream(tasksStream).CachedInfo().Config.Subjects[0]; !strings.HasPrefix(got, c.subject) {
			t.Errorf("the subject is %s, want %s", got, c.subject)
		}
	}
}

func TestDomainBehindAnAPIPrefix(t *testing.T) {
	t.Parallel()
	hubSettings, edgeSettings := leafSettings(t, "hub", "edge")
	hub, edge := embedServer(t, hubSettings), embedServer(t, edgeSettings)
	awaitLink(hub, edge)
	r := edge.dial()
	var err error
	r.js, err = jetstream.NewWithAPIPrefix(r.js.Conn(), "$JS.hub.API")
	check(t, err)
	r.open(config{})
	if got := r.stream(tasksStream).CachedInfo().Config.Subjects[0]; got != "poolgen.tasks.jobs@hub" {
		t.Errorf("the subject is %s", got)
	}
}
