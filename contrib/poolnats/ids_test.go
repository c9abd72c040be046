//go:build withpools

package poolnats_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/runtime/pools"
)

// everStored counts the tasks that are finished too.
func (r *rig) everStored() int { return int(r.stream(tasksStream).CachedInfo().State.LastSeq) }

func (r *rig) wantEverStored(want int) {
	r.Helper()
	if got := r.everStored(); got != want {
		r.Errorf("%d tasks were stored, want %d", got, want)
	}
}

func (r *rig) runAll(h handler) {
	worker := r.consume(h)
	r.awaitEmpty()
	check(r, worker.stop())
}

func TestIDOfAFinishedTaskOutlivesARestart(t *testing.T) {
	t.Parallel()
	for _, keyed := range []bool{false, true} {
		c := withKeys(config{DuplicateWindow: time.Hour}, keyed)
		s := embedServer(t, "")
		r := s.open(c)
		check(t, r.queue.PublishWithID(t.Context(), "order 7", job{}))
		r.runAll(count(new(atomic.Int32)))
		s.restart()
		r = s.open(c)
		check(t, r.queue.PublishWithID(t.Context(), "order 7", job{}))
		r.wantEverStored(1)
		check(t, r.queue.PublishWithID(t.Context(), "order 8", job{}))
		r.wantEverStored(2)
	}
}

func TestReplayIsSafeToRepeatAfterARestart(t *testing.T) {
	t.Parallel()
	c := config{DuplicateWindow: time.Hour}
	s := embedServer(t, "")
	r := s.open(c)
	r.publish(1)
	r.runAll(func(context.Context, job) error { return pools.Permanent(errors.New("no")) })
	r.reconfigure(deadStream, func(c *jetstream.StreamConfig) { c.DenyDelete = true })
	wantError(t, r.queue.Replay(t.Context(), 1), "delete")
	r.runAll(count(new(atomic.Int32)))
	s.restart()
	r = s.open(c)
	wantError(t, r.queue.Replay(t.Context(), 1), "delete")
	r.wantEverStored(2)
}

func TestIDOfARefusedTaskIsNotRemembered(t *testing.T) {
	r := newRig(t, config{})
	r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.MaxMsgs = 1 })
	r.publish(1)
	wantError(t, r.queue.PublishWithID(t.Context(), "id", job{}), "maximum messages")
	r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.MaxMsgs = -1 })
	check(t, r.queue.PublishWithID(t.Context(), "id", job{}))
	r.wantEverStored(2)
}

func TestOverlappingCallsStoreAnIDOnce(t *testing.T) {
	r := newRig(t, config{DuplicateWindow: time.Hour})
	var calls sync.WaitGroup
	for range 16 {
		calls.Go(func() {
			if err := r.queue.PublishWithID(t.Context(), "id", job{}); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	r.wantEverStored(1)
}

func TestIDsFollowAShortenedWindow(t *testing.T) {
	r := newRig(t, config{DuplicateWindow: time.Hour})
	check(t, r.queue.PublishWithID(t.Context(), "id", job{}))
	r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.Duplicates = 100 * time.Millisecond })
	queue := r.open(config{})
	eventually(t, "the id is free again", func() bool {
		check(t, queue.PublishWithID(t.Context(), "id", job{}))
		return r.everStored() == 2
	})
}

func TestIDsOfADeletedQueueDoNotCount(t *testing.T) {
	r := newRig(t, config{})
	check(t, r.queue.PublishWithID(t.Context(), "id", job{}))
	check(t, r.js.DeleteStream(t.Context(), tasksStream))
	check(t, r.open(config{}).PublishWithID(t.Context(), "id", job{}))
	r.wantEverStored(1)
}

func TestDeletedStreamOfIDsIsMadeAgain(t *testing.T) {
	r := newRig(t, config{})
	check(t, r.queue.PublishWithID(t.Context(), "first", job{}))
	check(t, r.js.DeleteStream(t.Context(), idsStream))
	check(t, r.queue.PublishWithID(t.Context(), "second", job{}))
	if n := r.stored(idsStream); n != 1 {
		t.Errorf("%d ids are recorded", n)
	}
}

func TestTaskIsStoredIfItsIDCannotBeRecorded(t *testing.T) {
	log, lines := newLog()
	r := newRig(t, config{Logger: log})
	check(t, r.queue.PublishWithID(t.Context(), "first", job{}))
	r.reconfigure(idsStream, func(c *jetstream.StreamConfig) { c.MaxMsgs = 1 })
	check(t, r.queue.PublishWithID(t.Context(), "second", job{}))
	r.wantEverStored(2)
	if line := receive(t, lines); !strings.Contains(line, "may forget its id") {
		t.Errorf("logged %s", line)
	}
}

func TestIDsWorkWhereTheirStreamIsNotAllowed(t *testing.T) {
	t.Parallel()
	denying := func(subject string) string {
		return `authorization: {users: [{user: u, password: p, permissions: {publish: {deny: "` + subject + `"}}}]}`
	}
	for name, settings := range map[string]string{
		"two streams": `accounts: {A: {users: [{user: u, password: p}], jetstream: {max_streams: 2}}}`,
		"no stream":   denying("$JS.API.STREAM.*." + idsStream),
		"no reading":  denying("$JS.API.STREAM.MSG.GET.>"),
		"no writing":  denying("poolgen.ids.>"),
	} {
		t.Run(name, func(t *testing.T) {
			log, lines := newLog()
			r := dialRig(t, configuredServer(t, "no_auth_user: u\n"+settings), config{Logger: log})
			for _, id := range []string{"first", "first", "second"} {
				check(t, r.queue.PublishWithID(t.Context(), id, job{}))
			}
			r.awaitStats(poolnats.Stats{Waiting: 2})
			if line := receive(t, lines); !strings.Contains(line, "allow this stream") || len(lines) > 0 {
				t.Errorf("logged %s and %d more", line, len(lines))
			}
		})
	}
}
