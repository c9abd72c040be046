//go:build withpools

package poolnats_test

import (
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/internal/testmod"
)

func (r *rig) wantKeysToRun(n int) {
	for key := range n {
		check(r, r.queue.Publish(r.Context(), job{Key: strconv.Itoa(key)}))
	}
	var runs atomic.Int32
	worker := r.consume(count(&runs))
	eventually(r, "all run", func() bool {
		if len(worker.ended) > 0 {
			r.Fatal("Consume ended with ", worker.wait())
		}
		return int(runs.Load()) == n
	})
	check(r, worker.stop())
}

func TestMostPartitionsCanBeConsumed(t *testing.T) {
	testmod.SkipUnlessSlow(t, "makes a thousand consumers")
	newRig(t, withKeys(config{Partitions: 1024}, true)).wantKeysToRun(20)
}

func TestPartitionsBeyondTheDefaultOfTheServer(t *testing.T) {
	url := configuredServer(t, "jetstream: {limits: {default_max_consumers: 2}}")
	dialRig(t, url, withKeys(config{Partitions: 4}, true)).wantKeysToRun(20)
}

func TestPartitionsBeyondTheLimitOfTheAccount(t *testing.T) {
	url := configuredServer(t, `no_auth_user: u
		accounts: {A: {users: [{user: u, password: p}], jetstream: {max_consumers: 4}}}`)
	js, err := connect(url)
	check(t, err)
	defer js.Conn().Close()
	_, err = poolnats.Open(t.Context(), js, withKeys(config{Name: "jobs", Partitions: 4}, true))
	wantError(t, err, "Config.Partitions is 4, which takes 5 consumers")
	dialRig(t, url, withKeys(config{Partitions: 3}, true)).wantKeysToRun(20)
}

func TestExistingStreamWithTooFewConsumers(t *testing.T) {
	c := withKeys(config{Name: "jobs", Partitions: 1000}, true)
	r := newRig(t, c)
	r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.MaxConsumers = 1000 })
	_, err := poolnats.Open(t.Context(), r.js, c)
	wantError(t, err, "its max_consumers is 1000, and its 1000 partitions need 1001")

	// Earlier releases set none.
	r.reconfigure(tasksStream, func(c *jetstream.StreamConfig) { c.MaxConsumers = -1 })
	r.open(c)
	if got := r.stream(tasksStream).CachedInfo().Config.MaxConsumers; got != 1001 {
		t.Errorf("max_consumers is %d", got)
	}
}
