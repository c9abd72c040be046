//go:build withpools

package poolnats_test

import (
	"encoding/json"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/poolgen/poolgen/internal/testmod"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Whether the server cuts off a worker that asks for too much depends on their speeds, so this
// looks at the requests.
func TestLargeTasksDoNotFloodTheConnection(t *testing.T) {
	const tasks = 20 // more than fit in two requests
	r := newRig(t, config{
		Encode: func(job) ([]byte, error) { return make([]byte, 900_000), nil },
		Decode: func([]byte) (job, error) { return job{}, nil },
	})
	r.publish(tasks)
	requests, err := r.js.Conn().SubscribeSync("$JS.API.CONSUMER.MSG.NEXT.>")
	check(t, err)
	var runs atomic.Int32
	consume(t, r.queue, r.pool(count(&runs), pools.WithWorkers(300, 300)))
	eventually(t, "all run", func() bool { return runs.Load() == tasks })

	msg, err := requests.NextMsg(patience)
	check(t, err)
	var request server.JSApiConsumerGetNextRequest
	check(t, json.Unmarshal(msg.Data, &request))
	if request.MaxBytes == 0 || request.MaxBytes > server.MAX_PENDING_SIZE/4 {
		t.Errorf("asks for %d messages of up to %d bytes", request.Batch, request.MaxBytes)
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
	testmod.SkipUnlessSlow(t, "waits for missed heartbeats")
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
	testmod.SkipUnlessSlow(t, "waits for a server that is gone")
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
