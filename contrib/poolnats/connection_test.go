package poolnats_test

import (
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestLargeTasksDoNotFloodTheConnection(t *testing.T) {
	const tasks = 300 // four times what the server buffers for a client
	r := newRig(t, config{
		Encode: func(job) ([]byte, error) { return make([]byte, 900_000), nil },
		Decode: func([]byte) (job, error) { return job{}, nil },
	})
	r.publish(tasks)
	var runs atomic.Int32
	consume(t, r.queue, r.pool(count(&runs), pools.WithWorkers(tasks, tasks)))
	eventually(t, "all run", func() bool { return runs.Load() == tasks || r.server.NumSlowConsumers() > 0 })
	if r.server.NumSlowConsumers() > 0 {
		t.Error("the server cut the worker off")
	}
}

func TestReconnectStrandsNothing(t *testing.T) {
	r := newRig(t, config{})
	worker := dialRig(t, r.js.Conn().ConnectedUrl(), config{})
	var runs atomic.Int32
	worker.consume(count(&runs))
	r.awaitRequest()
	check(t, worker.js.Conn().ForceReconnect())
	eventually(t, "it is back", func() bool { return worker.js.Conn().Stats().Reconnects == 1 })
	// The trips give the worker time to ask again.
	for range 20 {
		check(t, worker.js.Conn().Flush())
	}
	for range 40 {
		_, err := r.js.PublishAsync(tasksSubject, []byte("{}"))
		check(t, err)
	}
	eventually(t, "all run", func() bool { return runs.Load() == 40 })
}

func TestLongOutageStrandsNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for missed heartbeats")
	}
	r, g := newRig(t, config{}), newGate()
	dir, port := filepath.Dir(r.server.StoreDir()), r.server.Addr().(*net.TCPAddr).Port
	r.publish(100)
	r.consume(g.handle)
	g.awaitStarts(t, 4)
	stopServer(r.server)
	eventually(t, "the client notices", r.js.Conn().IsReconnecting)
	g.open()
	time.Sleep(15 * time.Second)

	s, err := startServer(dir, port)
	check(t, err)
	defer stopServer(s)
	g.awaitStarts(t, 96)
}

func TestConsumeReportsOutcomesThatWereNotSent(t *testing.T) {
	r := newRig(t, config{})
	r.publish(4)
	g := newGate()
	session := r.consume(g.handle)
	g.awaitStarts(t, 4)
	stopServer(r.server)
	session.cancel()
	g.open()
	if err := session.wait(); err == nil || !strings.Contains(err.Error(), "may run again") {
		t.Errorf("got %v", err)
	}
}
