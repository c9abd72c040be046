//go:build withpools

package poolnats_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

const concurrency = 16

// BenchmarkThroughput times worker processes from their start until they have emptied the queue.
// Each iteration is a round of both contenders, in alternating order. It reports the medians.
func BenchmarkThroughput(b *testing.B) {
	var loads []load
	for _, processes := range []int{1, 2} {
		loads = append(loads,
			load{sleep: "0s", tasks: 100_000, processes: processes},
			load{sleep: "1ms", tasks: 20_000, processes: processes},
			load{sleep: "20ms", tasks: 2_000, processes: processes},
			load{sleep: "1ms", tasks: 40_000, processes: processes, streak: 1},
			load{sleep: "20ms", tasks: 4_000, processes: processes, streak: 1})
	}
	loads = append(loads,
		load{sleep: "1ms", tasks: 20_000, processes: 1, streak: 100},
		load{sleep: "1ms", tasks: 20_000, processes: 2, cluster: true})
	for _, l := range loads {
		b.Run(fmt.Sprintf("sleep=%s/processes=%d/streak=%d/cluster=%t", l.sleep, l.processes, l.streak, l.cluster), func(b *testing.B) {
			contenders, rates := []string{"poolnats", "hand-written"}, make(map[string][]float64)
			for b.Loop() {
				for _, role := range contenders {
					rates[role] = append(rates[role], tasksPerSecond(b, role, l))
				}
				slices.Reverse(contenders)
			}
			ours, theirs := median(rates["poolnats"]), median(rates["hand-written"])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours, "poolnats/s")
			b.ReportMetric(theirs, "hand-written/s")
			b.ReportMetric(ours/theirs, "ratio")
		})
	}
}

type load struct {
	sleep            string
	tasks, processes int
	cluster          bool
	// streak is how many tasks in a row have the same one of 1,000 keys, or 0 without Key.
	// The hand-written consumer keeps no order.
	streak int
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func tasksPerSecond(b *testing.B, role string, l load) float64 {
	keyed := l.streak > 0 && role == "poolnats"
	var r *rig
	var url string
	servers := make(map[string]process)
	if l.cluster {
		r, servers, url = spawnCluster(b, withKeys(config{}, keyed))
	} else {
		servers["only"], url = spawnServer(b, b.TempDir(), "-1")
		r = dialRig(b, url, withKeys(config{}, keyed))
	}
	for _, server := range servers {
		defer server.kill()
	}
	defer r.js.Conn().Close()
	var publishers sync.WaitGroup
	for first := range 100 {
		publishers.Go(func() {
			for id := first; id < l.tasks; id += 100 {
				j := job{ID: id}
				if l.streak > 0 {
					j.Key = fmt.Sprint(id / l.streak % 1000)
				}
				check(b, r.queue.Publish(b.Context(), j))
			}
		})
	}
	publishers.Wait()

	if keyed {
		role = "poolnats with keys"
	}
	start := time.Now()
	for range l.processes {
		defer spawn(b, func(string) {}, role, url, l.sleep).kill()
	}
	r.awaitEmpty()
	return float64(l.tasks) / time.Since(start).Seconds()
}

// playBenchmarked takes the server's URL, and how long each job sleeps.
func playBenchmarked(consume func(context.Context, jetstream.JetStream, handler) error) func(context.Context, []string) error {
	return func(ctx context.Context, args []string) error {
		js, connectErr := connect(args[0])
		sleep, err := time.ParseDuration(args[1])
		if err := errors.Join(connectErr, err); err != nil {
			return err
		}
		return consume(ctx, js, func(context.Context, job) error {
			time.Sleep(sleep)
			return nil
		})
	}
}

func consumeWithPoolnats(keyed bool) func(context.Context, jetstream.JetStream, handler) error {
	return func(ctx context.Context, js jetstream.JetStream, h handler) error {
		queue, err := poolnats.Open(ctx, js, withKeys(config{Name: "jobs"}, keyed))
		if err != nil {
			return err
		}
		pool, err := testpool.NewPlainPool(h, pools.WithWorkers(concurrency, concurrency))
		if err != nil {
			return err
		}
		return queue.Consume(ctx, pool)
	}
}

// consumeByHand is the least that works: the client's default of 500 messages fetched ahead,
// a channel, and acknowledgements that are not waited for. It reports no progress and buries nothing.
func consumeByHand(ctx context.Context, js jetstream.JetStream, h handler) error {
	source, err := js.CreateOrUpdateConsumer(ctx, tasksStream, jetstream.ConsumerConfig{Durable: "workers", MaxAckPending: -1})
	if err != nil {
		return err
	}
	messages := make(chan jetstream.Msg, concurrency)
	for range concurrency {
		go func() {
			for msg := range messages {
				var j job
				if json.Unmarshal(msg.Data(), &j) == nil && h(ctx, j) == nil {
					_ = msg.Ack()
				}
			}
		}()
	}
	_, err = source.Consume(func(msg jetstream.Msg) { messages <- msg })
	if err == nil {
		<-ctx.Done()
	}
	return err
}
