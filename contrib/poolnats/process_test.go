//go:build withpools

package poolnats_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

// roleVar makes the test binary play one of the roles, until its standard input is closed.
const roleVar = "POOLNATS_TEST_ROLE"

var roles = map[string]func(ctx context.Context, args []string) error{
	"server":             playServer,
	"worker":             playWorker,
	"victim":             playVictim,
	"node":               playNode,
	"rated worker":       playRatedWorker,
	"scheduler":          playScheduler,
	"cluster worker":     playClusterWorker,
	"poolnats":           playBenchmarked(consumeWithPoolnats(false)),
	"poolnats with keys": playBenchmarked(consumeWithPoolnats(true)),
	"hand-written":       playBenchmarked(consumeByHand),
}

func TestMain(m *testing.M) {
	play := roles[os.Getenv(roleVar)]
	if play == nil {
		m.Run()
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	if err := play(ctx, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// playServer takes a folder and a port, and prints its URL.
func playServer(ctx context.Context, args []string) error {
	port, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	return serve(ctx, &server.Options{}, args[0], port)
}

func serve(ctx context.Context, options *server.Options, dir string, port int) error {
	s, err := startServerWith(options, dir, port)
	if err != nil {
		return err
	}
	fmt.Println(s.ClientURL())
	<-ctx.Done()
	stopServer(s)
	return nil
}

// process plays a role.
type process struct {
	*os.Process
	stop func() error // asks it to end, and waits for that and the last of its output
}

func spawn(tb testing.TB, onLine func(string), role string, args ...string) process {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), roleVar+"="+role, "GORACE=atexit_sleep_ms=0"), os.Stderr
	stdin, err := cmd.StdinPipe()
	check(tb, err)
	stdout, err := cmd.StdoutPipe()
	check(tb, err)
	check(tb, cmd.Start())

	var reader sync.WaitGroup
	reader.Go(func() {
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			onLine(lines.Text())
		}
	})
	p := process{cmd.Process, sync.OnceValue(func() error {
		_ = stdin.Close()
		reader.Wait()
		return cmd.Wait()
	})}
	tb.Cleanup(p.kill)
	return p
}

func (p process) kill() {
	_ = p.Kill() // it may have ended already
	_ = p.stop()
}

func spawnServer(tb testing.TB, dir, port string) (p process, url string) {
	urls := make(chan string, 1)
	p = spawn(tb, func(line string) { urls <- line }, "server", dir, port)
	return p, receive(tb, urls)
}
