//go:build withpools

package poolnats_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/testpool"
	"github.com/poolgen/poolgen/internal/testmod"
	"github.com/poolgen/poolgen/runtime/pools"
)

func isDoomed(id int) bool { return id%500 == 7 }

// playWorker takes the server's URL, and prints the ID of each job that it completes.
func playWorker(ctx context.Context, args []string) error {
	c := config{Name: "jobs", AckWait: 2 * time.Second, Attempts: 3, Backoff: 20 * time.Millisecond, Logger: quiet}
	return work(ctx, args[0], c, func(_ context.Context, j job) error {
		time.Sleep(time.Millisecond)
		if isDoomed(j.ID) {
			return errors.New("doomed")
		}
		_, err := fmt.Println(j.ID)
		return err
	})
}

// work is a whole worker.
func work(ctx context.Context, url string, c config, h handler, options ...pools.Option) error {
	js, err := connect(url)
	if err != nil {
		return err
	}
	queue, err := poolnats.Open(ctx, js, c)
	if err != nil {
		return err
	}
	pool, err := testpool.NewPlainPool(h, options...)
	if err != nil {
		return err
	}
	return errors.Join(queue.Consume(ctx, pool), pool.Close())
}

func TestSurvivesAKilledWorkerAndARestartedServer(t *testing.T) {
	testmod.SkipUnlessSlow(t, "runs 10,000 tasks through four processes")
	t.Run("server stopped", func(t *testing.T) { testOutage(t, func(server process) { check(t, server.stop()) }) })
	t.Run("server killed", func(t *testing.T) { testOutage(t, process.kill) })
}

func testOutage(t *testing.T, endServer func(process)) {
	const tasks = 10_000
	dir := t.TempDir()
	server, url := spawnServer(t, dir, "-1")
	r := dialRig(t, url, config{})
	r.publish(tasks)

	var completions [tasks]atomic.Int32
	var total atomic.Int32
	var workers [3]process
	var byWorker [3]atomic.Int32
	for i := range workers {
		workers[i] = spawn(t, func(line string) {
			id, _ := strconv.Atoi(line)
			completions[id].Add(1)
			byWorker[i].Add(1)
			total.Add(1)
		}, "worker", url)
	}
	eventually(t, "all are at work", func() bool {
		return total.Load() > tasks/4 && min(byWorker[0].Load(), byWorker[1].Load(), byWorker[2].Load()) > 0
	})
	workers[0].kill()
	eventually(t, "half are done", func() bool { return total.Load() > tasks/2 })
	endServer(server)
	before := total.Load()
	spawnServer(t, dir, url[strings.LastIndex(url, ":")+1:])
	r.awaitSettled()
	check(t, errors.Join(workers[1].stop(), workers[2].stop()))

	var buried [tasks]int32
	letters := r.deadLetters()
	for _, letter := range letters {
		var j job
		check(t, json.Unmarshal(letter.Data, &j))
		buried[j.ID]++
	}
	var duplicates int32
	for id := range tasks {
		done, dead := completions[id].Load(), buried[id]
		if isDoomed(id) != (dead > 0) || done+dead == 0 {
			t.Errorf("task %d completed %d times and has %d dead letters", id, done, dead)
		}
		duplicates += done + dead - 1
	}
	t.Logf("the server ended after %d tasks; %d dead letters, %d duplicates", before, len(letters), duplicates)
}
