package browser

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// troubles has the kind of diagnosis that each of the demo's troubled pools must get.
var troubles = map[string]string{
	"exports":  "stuck",
	"uploads":  "saturated",
	"indexer":  "growing",
	"search":   "shedding",
	"payments": "failing",
	"webhooks": "retrying",
	"backfill": "paused",
	"geocoder": "breaker",
	"emails":   "rate",
	"crawler":  "core",
}

// untroubled names the demo's other pools, which are healthy, idle or not due.
var untroubled = []string{"<script>", "reminders", "reports", "thumbnails"}

var demoPools = len(troubles) + len(untroubled)

// A demo is a running process of pooldebug's demo.
type demo struct {
	url string
	cmd *exec.Cmd
}

func buildDemo(program string) error {
	output, err := exec.Command("go", "-C", "../../contrib/pooldebug", "build", "-o", program, "./demo").CombinedOutput()
	if err != nil {
		return fmt.Errorf("building the demo: %w\n%s", err, output)
	}
	return nil
}

func startDemo(flags ...string) (*demo, error) {
	cmd := exec.Command(demoProgram, append(flags, "-addr", "127.0.0.1:0")...)
	cmd.Env = append(os.Environ(), "GORACE=halt_on_error=1")
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	d := &demo{cmd: cmd}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return nil, errors.Join(fmt.Errorf("reading the demo's URL: %w", err), d.stop())
	}
	d.url = strings.TrimSpace(line)
	return d, nil
}

// startOwnDemo starts a demo for one test, which may stop it early.
func startOwnDemo(t *testing.T, flags ...string) *demo {
	t.Helper()
	needBrowser(t)
	d, err := startDemo(flags...)
	check(t, err)
	t.Cleanup(func() { check(t, d.stop()) })
	return d
}

// stop kills the demo, and returns an error if it had failed before. A second call does nothing.
func (d *demo) stop() error {
	if d.cmd.ProcessState != nil {
		return nil
	}
	_ = d.cmd.Process.Kill() // fails only for a process that has ended, which Wait reports
	err := d.cmd.Wait()
	if d.cmd.ProcessState.ExitCode() > 1 { // a panic or a race; being killed gives -1, or 1 on Windows
		return fmt.Errorf("the demo: %w", err)
	}
	return nil
}
