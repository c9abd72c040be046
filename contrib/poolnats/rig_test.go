//go:build withpools

package poolnats_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/testpool"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
	"github.com/poolgen/poolgen/runtime/pools"
)

// These tests use a real server, so they cannot use synctest. They wait for events, and where
// they must show that something happens at once, the alternative would take an hour.

type (
	job     = testpool.Job
	config  = poolnats.Config[job]
	handler = func(context.Context, job) error
)

const (
	tasksStream, tasksSubject = "POOLGEN_TASKS_jobs", "poolgen.tasks.jobs"
	deadStream                = "POOLGEN_DEAD_jobs"

	patience = 3 * time.Minute // only a test that fails waits so long
)

var quiet = slog.New(slog.DiscardHandler)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func receive[V any](tb testing.TB, from <-chan V) V {
	tb.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(patience):
		tb.Fatal("nothing was received")
		panic("unreachable")
	}
}

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			tb.Fatal("never happened: ", what)
		}
	}
}

func startServer(dir string, port int) (*server.Server, error) {
	return startServerWith(&server.Options{}, dir, port)
}

func startServerWith(o *server.Options, dir string, port int) (*server.Server, error) {
	o.Host, o.Port, o.JetStream, o.StoreDir, o.NoSigs = "127.0.0.1", port, true, dir, true
	s, err := server.NewServer(o)
	if err != nil {
		return nil, err
	}
	s.Start()
	if !s.ReadyForConnections(patience) {
		return nil, server.ErrServerNotRunning
	}
	return s, nil
}

func stopServer(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

func connect(url string, options ...nats.Option) (jetstream.JetStream, error) {
	conn, err := nats.Connect(url, append(options, nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))...)
	if err != nil {
		return nil, err
	}
	return jetstream.New(conn)
}

// rig is a server with the queue "jobs".
type rig struct {
	testing.TB
	server *server.Server // nil if it runs elsewhere
	js     jetstream.JetStream
	queue  *poolnats.Queue[job]
	keyed  bool
}

func withKeys(c config, keyed bool) config {
	if keyed {
		c.Key = func(j job) string { return j.Key }
	}
	return c
}

// bothWays runs a test on a queue without Key, and on one with it.
func bothWays(t *testing.T, c config, test func(*testing.T, *rig)) {
	t.Parallel()
	t.Run("no keys", func(t *testing.T) { test(t, newRig(t, c)) })
	t.Run("keys", func(t *testing.T) { test(t, newRig(t, withKeys(c, true))) })
}

func wantError(tb testing.TB, err error, text string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Errorf("got %v, want an error with %q", err, text)
	}
}

// configuredServer starts one with the given text in its configuration file, and returns its URL.
func configuredServer(t *testing.T, text string) string {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "server.conf")
	check(t, os.WriteFile(file, []byte(text), 0o666))
	options, err := server.ProcessConfigFile(file)
	check(t, err)
	s, err := startServerWith(options, t.TempDir(), server.RANDOM_PORT)
	check(t, err)
	t.Cleanup(func() { stopServer(s) })
	return s.ClientURL()
}

func newRig(t *testing.T, c config) *rig {
	t.Parallel()
	s, err := startServer(t.TempDir(), server.RANDOM_PORT)
	check(t, err)
	t.Cleanup(func() { stopServer(s) })
	r := dialRig(t, s.ClientURL(), c)
	r.server = s
	return r
}

func dialRig(tb testing.TB, url string, c config, options ...nats.Option) *rig {
	js, err := connect(url, options...)
	check(tb, err)
	tb.Cleanup(js.Conn().Close)
	r := &rig{TB: tb, js: js, keyed: c.Key != nil}
	r.queue = r.open(c)
	return r
}

func (r *rig) open(c config) *poolnats.Queue[job] {
	c.Name = "jobs"
	if c.Logger == nil {
		c.Logger = quiet
	}
	if c.AckWait == 0 {
		c.AckWait = time.Hour
	}
	queue, err := poolnats.Open(r.Context(), r.js, c)
	check(r, err)
	return queue
}

// publish stores jobs with the IDs from 0 to n-1.
func (r *rig) publish(n int) {
	for id := range n {
		check(r, r.queue.Publish(r.Context(), job{ID: id}))
	}
}

func (r *rig) publishRaw(format, data string) {
	msg := &nats.Msg{Subject: tasksSubject, Data: []byte(data)}
	if format != "" {
		msg.Header = nats.Header{"Poolgen-Format": {format}}
	}
	_, err := r.js.PublishMsg(r.Context(), msg)
	check(r, err)
}

func (r *rig) pool(h handler, options ...pools.Option) *testpool.PlainPool {
	pool, err := testpool.NewPlainPool(h, append(options, pools.WithLogger(quiet))...)
	check(r, err)
	r.Cleanup(func() { pool.ShutdownNow() })
	return pool
}

// session is a call of Consume.
type session struct {
	cancel context.CancelFunc
	ended  chan error
	wait   func() error
}

func (s session) stop() error {
	s.cancel()
	return s.wait()
}

func consume[T any](tb testing.TB, queue *poolnats.Queue[T], pool poolnats.Pool[T]) session {
	ctx, cancel := context.WithCancel(tb.Context())
	ended := make(chan error, 1)
	go func() {
		if watched, ok := pool.(integration.RateShare); ok {
			ended <- queue.ConsumeWithShare(ctx, pool, watched)
		} else {
			ended <- queue.Consume(ctx, pool)
		}
	}()
	return session{cancel, ended, sync.OnceValue(func() error { return receive(tb, ended) })}
}

func (r *rig) consume(h handler) session { return consume(r, r.queue, r.pool(h)) }

func (r *rig) stream(name string) jetstream.Stream {
	s, err := r.js.Stream(r.Context(), name)
	check(r, err)
	return s
}

func (r *rig) reconfigure(name string, change func(*jetstream.StreamConfig)) {
	c := r.stream(name).CachedInfo().Config
	change(&c)
	_, err := r.js.UpdateStream(r.Context(), c)
	check(r, err)
}

func (r *rig) stored(name string) int { return int(r.stream(name).CachedInfo().State.Msgs) }

// lent returns the number of messages that the server has delivered and not had acknowledged.
func (r *rig) lent() int {
	c, err := r.js.Consumer(r.Context(), tasksStream, "workers")
	check(r, err)
	return c.CachedInfo().NumAckPending
}

func (r *rig) stats() poolnats.Stats {
	stats, err := r.queue.Stats(r.Context())
	check(r, err)
	return stats
}

func (r *rig) wantStats(want poolnats.Stats) {
	r.Helper()
	if got := r.stats(); got != want {
		r.Errorf("the stats are %+v, want %+v", got, want)
	}
}

func (r *rig) awaitStats(want poolnats.Stats) {
	r.Helper()
	eventually(r, fmt.Sprintf("the stats are %+v", want), func() bool { return r.stats() == want })
}

func (r *rig) awaitRequest() {
	r.Helper()
	eventually(r, "a worker asks for messages", func() bool {
		c, err := r.js.Consumer(r.Context(), tasksStream, "workers")
		return err == nil && c.CachedInfo().NumWaiting > 0
	})
}

func (r *rig) awaitEmpty() {
	r.Helper()
	eventually(r, "an empty queue", func() bool {
		s, err := r.js.Stream(r.Context(), tasksStream)
		return err == nil && s.CachedInfo().State.Msgs == 0
	})
}

// awaitSettled waits until the server has no task to deliver or to hear of. After a restart the
// stream may never be empty: a server that ends between noting an acknowledgement and removing
// the message keeps it.
func (r *rig) awaitSettled() {
	r.Helper()
	eventually(r, "every task is acknowledged", func() bool {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		stats, err := r.queue.Stats(ctx)
		return err == nil && stats.Waiting+stats.InFlight+stats.Delayed == 0
	})
}

func (r *rig) deadLetters() (letters []*jetstream.RawStreamMsg) {
	s := r.stream(deadStream)
	for i := range s.CachedInfo().State.Msgs {
		letter, err := s.GetMsg(r.Context(), i+1)
		check(r, err)
		letters = append(letters, letter)
	}
	return letters
}

// gate is a handler that announces each job and holds it until the gate opens or its ctx ends.
type gate struct {
	started chan job
	opened  chan struct{}
}

func newGate() gate { return gate{make(chan job, 1000), make(chan struct{})} }

func (g gate) open() { close(g.opened) }

func (g gate) handle(ctx context.Context, j job) error {
	g.started <- j
	select {
	case <-g.opened:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (g gate) awaitStarts(tb testing.TB, n int) {
	tb.Helper()
	for range n {
		receive(tb, g.started)
	}
}

// logLines is a log's destination.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

func newLog() (*slog.Logger, logLines) {
	lines := make(logLines, 100)
	return slog.New(slog.NewTextHandler(lines, nil)), lines
}
