//go:build withpools

package poolnats_test

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

// These tests are about a partition that loses single messages, and about how much it holds. The ack
// wait is an hour, so the server repeats nothing by itself.

func TestUnconfirmedAcknowledgementIsRepeatedBeforeItsKeyGoesOn(t *testing.T) {
	for name, mishap := range map[string]func(*passing){
		"it is lost":         (*passing).lose,
		"nobody takes it":    (*passing).misdirect,
		"its answer is lost": nil,
	} {
		t.Run(name, func(t *testing.T) {
			c := withKeys(config{Partitions: 1}, true)
			r, ran := newRig(t, c), make(chan int, 10)
			var acks atomic.Int32
			var doomedAnswer atomic.Pointer[string]
			link := lossyLink(func(m *passing) {
				if m.body == "+ACK" && acks.Add(1) == 1 {
					if mishap != nil {
						mishap(m)
					} else {
						doomedAnswer.Store(&m.reply)
					}
				} else if subject := doomedAnswer.Load(); subject != nil && m.subject == *subject {
					doomedAnswer.Store(nil)
					m.lose()
				}
			})
			r.publish(2)
			r.via(link, c).consume(func(ctx context.Context, j job) error {
				if sent := acks.Load(); j.ID == 1 && sent < 2 {
					t.Errorf("the second task starts after %d acknowledgements of the first, want 2", sent)
				}
				return record(ran)(ctx, j)
			})
			wantRuns(t, ran, 0, 1)
			r.awaitEmpty()
		})
	}
}

// loseADelivery starts a worker, and publishes jobs of one key with the IDs from 0 to n-1. The worker
// runs job 0, and never gets job 1. It returns once the worker has had time to run a later one.
func loseADelivery(t *testing.T, r *rig, c config, n int, ran chan int) (redeliver func()) {
	var isLost atomic.Bool
	var counts atomic.Int32
	lost := make(chan string, 1)
	r.via(lossyLink(func(m *passing) {
		if strings.Contains(m.body, `{"ID":1}`) && !isLost.Swap(true) {
			lost <- m.reply
			m.lose()
		} else if isLost.Load() && m.subject == "$JS.API.CONSUMER.INFO."+tasksStream+".partition-0" {
			counts.Add(1)
		}
	}), c).consume(record(ran))
	r.publish(1)
	wantRuns(t, ran, 0) // so it has found that it lacks nothing
	for id := 1; id < n; id++ {
		check(t, r.queue.Publish(t.Context(), job{ID: id}))
	}
	reply := receive(t, lost)
	eventually(t, "it has counted its messages several times", func() bool { return counts.Load() >= 4 || len(ran) > 0 })
	if len(ran) > 0 {
		t.Fatalf("%d overtook the lost task", <-ran)
	}
	return func() { check(t, r.js.Conn().Publish(reply, []byte("-NAK"))) }
}

func TestLostDeliveryIsNotOvertaken(t *testing.T) {
	c := withKeys(config{Partitions: 1}, true)
	r, ran := newRig(t, c), make(chan int, 10)
	redeliver := loseADelivery(t, r, c, 4, ran)
	redeliver()
	wantRuns(t, ran, 1, 2, 3)
	r.awaitEmpty()
}

const (
	largeTask = 900_000
	// A partition stops asking once it has more of them than this, and a request brings no more.
	largeTasksIn8MiB = 8 << 20 / largeTask
)

func withLargeTasks(c config) config {
	c.Encode = func(j job) ([]byte, error) {
		data, err := json.Marshal(j)
		return append(data, make([]byte, largeTask-len(data))...), err
	}
	c.Decode = func(data []byte) (j job, err error) {
		err = json.Unmarshal(data[:bytes.IndexByte(data, 0)], &j)
		return j, err
	}
	return c
}

func TestPartitionHoldsLimitedBytes(t *testing.T) {
	const tasks = 3 * largeTasksIn8MiB
	r, g := newRig(t, withLargeTasks(withKeys(config{Partitions: 1}, true))), newGate()
	r.publish(tasks)
	r.consume(g.handle) // its free slots make it look for other keys
	eventually(t, "it is full", func() bool { return r.stats().InFlight > largeTasksIn8MiB })
	time.Sleep(500 * time.Millisecond) // in which it would ask for the rest
	if held := r.stats().InFlight; held > 2*largeTasksIn8MiB {
		t.Errorf("it holds %d tasks of %d bytes", held, largeTask)
	}
	g.open()
	for want := range tasks {
		if got := receive(t, g.started).ID; got != want {
			t.Fatalf("%d ran, want %d", got, want)
		}
	}
}

func TestFullPartitionStillGetsALostDelivery(t *testing.T) {
	// Beside the one that has run and the lost one, that is more than it can take before it is full.
	const tasks = 2 + 2*largeTasksIn8MiB + 1
	c := withLargeTasks(withKeys(config{Partitions: 1}, true))
	r, ran := newRig(t, c), make(chan int, tasks)
	redeliver := loseADelivery(t, r, c, tasks, ran)
	r.awaitStats(poolnats.Stats{InFlight: tasks - 1})
	redeliver()
	for id := 1; id < tasks; id++ {
		wantRuns(t, ran, id)
	}
}
