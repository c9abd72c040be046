//go:build withpools

package poolnats_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/internal/testmod"
)

// playNode takes a folder, a name, its own port for routes, and the URLs of all.
func playNode(ctx context.Context, args []string) error {
	port, err := strconv.Atoi(args[2])
	if err != nil {
		return err
	}
	return serve(ctx, &server.Options{
		ServerName: args[1], Routes: server.RoutesFromStr(args[3]),
		Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: port},
	}, args[0], server.RANDOM_PORT)
}

// spawnCluster starts three servers, and opens the queue on them.
func spawnCluster(tb testing.TB, c config) (r *rig, nodes map[string]process, url string) {
	var ports, routes, urls []string
	var reserved []net.Listener
	for range 3 {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		check(tb, err)
		reserved, routes = append(reserved, l), append(routes, "nats://"+l.Addr().String())
		ports = append(ports, strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	}
	nodes = make(map[string]process)
	for i, port := range ports {
		name, ready := fmt.Sprint("node", i), make(chan string, 1)
		check(tb, reserved[i].Close())
		nodes[name] = spawn(tb, func(line string) { ready <- line }, "node", tb.TempDir(), name, port, strings.Join(routes, ","))
		urls = append(urls, receive(tb, ready))
	}
	url, c.Name, c.Replicas = strings.Join(urls, ","), "jobs", 3
	js, err := connect(url)
	check(tb, err)
	defer js.Conn().Close()
	eventually(tb, "the cluster has formed", func() bool {
		ctx, cancel := context.WithTimeout(tb.Context(), time.Second)
		defer cancel()
		_, err := poolnats.Open(ctx, js, c)
		return err == nil
	})
	return dialRig(tb, url, c), nodes, url
}

const clusterAckWait = 4 * time.Second

// playClusterWorker takes the servers' URLs, whether the queue has keys, and a journal. It prints a
// line for each job.
func playClusterWorker(ctx context.Context, args []string) error {
	c := withKeys(config{Name: "jobs", AckWait: clusterAckWait, Logger: quiet}, args[1] == "true")
	return work(ctx, args[0], c, func(_ context.Context, j job) error {
		defer fmt.Println()
		return note(args[2], j)
	})
}

// note appends the job's ID to a file, which so has the order across all workers.
func note(journal string, j job) error {
	time.Sleep(2 * time.Millisecond)
	file, err := os.OpenFile(journal, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, j.ID)
	return errors.Join(err, file.Close())
}

func TestClusterSurvivesAKilledWorkerAndLeader(t *testing.T) {
	testmod.SkipUnlessSlow(t, "runs three servers and three workers")
	t.Parallel()
	t.Run("no keys", func(t *testing.T) { testCluster(t, config{}) })
	t.Run("keys", func(t *testing.T) { testCluster(t, withKeys(config{Partitions: 6}, true)) })
}

func testCluster(t *testing.T, c config) {
	const keys, backlog, delayed = 40, 300, 5
	c.AckWait = clusterAckWait
	r, nodes, url := spawnCluster(t, c)
	journal := t.TempDir() + "/journal"
	var workers [3]process
	var byWorker [3]atomic.Int32
	var completed atomic.Int32
	for i := range workers {
		workers[i] = spawn(t, func(string) { byWorker[i].Add(1); completed.Add(1) }, "cluster worker", url, strconv.FormatBool(r.keyed), journal)
	}

	load, endLoad := context.WithCancel(t.Context())
	var publisher sync.WaitGroup
	defer publisher.Wait()
	defer endLoad()
	published := 0
	publisher.Go(func() {
		for load.Err() == nil {
			if published-int(completed.Load()) > backlog {
				time.Sleep(time.Millisecond)
				continue
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			if r.queue.PublishWithID(ctx, strconv.Itoa(published), job{ID: published, Key: strconv.Itoa(published % keys)}) == nil {
				published++
			}
			cancel()
		}
	})
	awaitMore := func(what string, workers []atomic.Int32) {
		for i := range workers {
			before := workers[i].Load()
			eventually(t, what, func() bool { return workers[i].Load() > before+backlog })
		}
	}
	awaitMore("all are at work", byWorker[:])
	for id := range delayed { // due during the election
		check(t, r.queue.PublishAt(t.Context(), job{ID: -1 - id}, time.Now().Add(2*time.Second)))
	}
	leader := r.stream(tasksStream).CachedInfo().Cluster.Leader
	workers[0].kill()
	nodes[leader].kill()
	// This one starts without a leader.
	late := r.consume(func(_ context.Context, j job) error { completed.Add(1); return note(journal, j) })
	awaitMore("the others go on", byWorker[1:])
	endLoad()
	publisher.Wait()
	r.awaitSettled()
	check(t, errors.Join(workers[1].stop(), workers[2].stop(), late.stop()))

	text, err := os.ReadFile(journal)
	check(t, err)
	runs, last, total := make(map[int]int), make([]int, keys), 0
	for line := range strings.FieldsSeq(string(text)) {
		id, err := strconv.Atoi(line)
		check(t, err)
		if runs[id], total = runs[id]+1, total+1; id >= 0 && r.keyed {
			if id < last[id%keys] {
				t.Errorf("task %d ran after %d", id, last[id%keys])
			}
			last[id%keys] = id
		}
	}
	for id := -delayed; id < published; id++ {
		if runs[id] == 0 {
			t.Errorf("task %d is lost", id)
		}
	}
	t.Logf("%d tasks, %d duplicates", len(runs), total-len(runs))
}
