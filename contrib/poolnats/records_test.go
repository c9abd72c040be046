//go:build withpools

package poolnats_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/runtime/pools"
)

// leaveStream makes a stream of records as a deleted queue of this name in another domain has left it.
func (r *rig) leaveStream(name, kind string) {
	_, err := r.js.CreateStream(r.Context(), jetstream.StreamConfig{Name: name, Subjects: []string{"poolgen." + kind + ".jobs@old.*"}})
	check(r, err)
}

func TestFailuresCountInTheStreamOfADeletedQueue(t *testing.T) {
	r := newRig(t, config{Backoff: time.Millisecond})
	r.leaveStream(attemptsStream, "attempts")
	r.publish(1)
	r.lendInVain(1) // so the worker reads the stream before it writes to it
	attempts := make(chan int, 1000)
	r.consume(func(ctx context.Context, _ job) error {
		attempts <- pools.Attempt(ctx)
		return io.EOF
	})
	for want := 1; want <= 3; want++ {
		if got := receive(t, attempts); got != want {
			t.Fatalf("run %d was attempt %d", want, got)
		}
	}
}

func TestTrialsCountInTheStreamOfADeletedQueue(t *testing.T) {
	const trialsStream = "POOLGEN_TRIALS_jobs"
	r := newRig(t, config{Attempts: 1})
	r.leaveStream(trialsStream, "trials")
	r.publish(1)
	r.lendInVain(5)
	g := newGate()
	r.consume(g.handle)
	g.awaitStarts(t, 1)
	if n := r.stored(trialsStream); n != 1 {
		t.Errorf("a suspect runs, and there are %d records of trials", n)
	}
}

func TestLogSaysHowToRaiseTheReplicasOfAttempts(t *testing.T) {
	nodes := slowCluster(t, 3)
	nodes[0].open(config{Replicas: 1})
	log, lines := newLog()
	r := nodes[0].open(config{Logger: log, Attempts: 2, Backoff: time.Millisecond})
	r.publish(1)
	r.wantAttempts(0, 1, 2)
	for len(lines) > 0 {
		if strings.Contains(<-lines, "nats stream edit "+attemptsStream+" --replicas 3") {
			return
		}
	}
	t.Error("the log does not name the stream")
}
