//go:build withpools

package poolnats_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/internal/testmod"
)

const delayedStream, idsStream = "POOLGEN_DELAYED_jobs", "POOLGEN_IDS_jobs"

// wantReplicas makes the streams that come at need, and checks those and the first two.
func (r *rig) wantReplicas(want int) {
	r.Helper()
	check(r, r.queue.PublishWithID(r.Context(), "id", job{}))
	check(r, r.queue.PublishAt(r.Context(), job{}, time.Now().Add(time.Hour)))
	check(r, r.queue.ScheduleCron(r.Context(), "id", job{}, "@every 24h"))
	for _, name := range []string{tasksStream, deadStream, delayedStream, idsStream, "POOLGEN_CRON_jobs"} {
		if got := r.stream(name).CachedInfo().Config.Replicas; got != want {
			r.Errorf("%s has %d replicas, want %d", name, got, want)
		}
	}
}

func slowCluster(t *testing.T, size int) []*embedded {
	testmod.SkipUnlessSlow(t, "runs a cluster")
	t.Parallel()
	return embedCluster(t, size)
}

// openAfterElection is for a cluster that has just lost a server.
func (r *rig) openAfterElection(c config) {
	c.Name, c.Logger = "jobs", quiet
	eventually(r, "the queue opens", func() bool {
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
		defer cancel()
		var err error
		r.queue, err = poolnats.Open(ctx, r.js, c)
		return err == nil
	})
}

func TestDefaultQueueOutlivesTheDiskOfItsLeader(t *testing.T) {
	nodes := slowCluster(t, 3)
	log, lines := newLog()
	r := nodes[0].open(config{Logger: log})
	r.publish(20)
	r.wantReplicas(3)
	if len(lines) > 0 {
		t.Errorf("logged %s", <-lines)
	}

	leader := r.stream(tasksStream).CachedInfo().Cluster.Leader
	for _, node := range nodes {
		if node.Name() == leader {
			node.stop()
			node.dir = t.TempDir()
			node.start()
		}
	}
	r.openAfterElection(config{})
	eventually(t, "all tasks are there", func() bool {
		stats, err := r.queue.Stats(t.Context())
		return err == nil && stats.Waiting == 21 && stats.Delayed > 0
	})
}

func TestNewQueueIncludesAServerThatIsDown(t *testing.T) {
	nodes := slowCluster(t, 3)
	nodes[2].stop()
	r := nodes[0].dial()
	r.openAfterElection(config{})
	r.wantReplicas(3)
}

func TestTwoServersKeepTwoReplicas(t *testing.T) {
	nodes := slowCluster(t, 2)
	r := nodes[0].open(config{})
	r.wantReplicas(2)
	_, err := poolnats.Open(t.Context(), r.js, config{Name: "demanding", Replicas: 3})
	wantError(t, err, "no suitable peers")
}

func TestAccountWithOnlyOneReplica(t *testing.T) {
	nodes := slowCluster(t, 3)
	unlimited := server.JetStreamAccountLimits{MaxMemory: -1, MaxStore: -1, MaxStreams: -1, MaxConsumers: -1, MaxAckPending: -1}
	noStorage := unlimited
	noStorage.MaxStore = 0
	check(t, nodes[0].dial().js.DeleteStream(t.Context(), "formed"))
	for _, node := range nodes {
		check(t, node.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"R1": unlimited, "R3": noStorage}))
	}
	nodes[0].open(config{}).wantReplicas(1)
}

func TestQueueWithOneReplicaOpensAndSaysHowToRaiseIt(t *testing.T) {
	nodes := slowCluster(t, 3)
	log, lines := newLog()
	nodes[0].open(config{Replicas: 1, Logger: log})
	if len(lines) > 0 {
		t.Errorf("logged %s", <-lines)
	}
	r := nodes[0].open(config{Logger: log})
	for _, name := range []string{tasksStream, deadStream} {
		if line := receive(t, lines); !strings.Contains(line, "nats stream edit "+name+" --replicas 3") {
			t.Errorf("logged %s", line)
		}
	}
	r.wantReplicas(1)
}

func TestLaterStreamsFollowTheTaskStream(t *testing.T) {
	nodes := slowCluster(t, 3)
	nodes[0].open(config{})
	nodes[0].open(config{Replicas: 1}).wantReplicas(3)
}

func TestLoneServerLogsNothingOfReplicas(t *testing.T) {
	t.Parallel()
	_, leaf := leafSettings(t, "hub", "edge")
	for _, settings := range []string{"", leaf} {
		log, lines := newLog()
		embedServer(t, settings).open(config{Logger: log}).wantReplicas(1)
		if len(lines) > 0 {
			t.Errorf("logged %s", <-lines)
		}
	}
}
