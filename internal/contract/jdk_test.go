//go:build withpools

package contract

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

type trace struct {
	Name   string
	Config struct {
		Core, Max, Capacity int // no capacity means unbounded
		Queue               variant.Queue
		Policy              variant.Policy
	}
	Steps []step
}

type step struct {
	Action             string
	ID, Priority, Size int

	Outcome           string
	Dropped, Returned []int
	Started           int
	After             struct {
		PoolSize, LargestPoolSize, Queued, Completed int
		Running, Interrupted                         []int
		State                                        string
	}
}

func readTraces() ([]trace, error) {
	file, err := os.Open(*traceFile)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(text)
	decoder.DisallowUnknownFields()
	var traces []trace
	for decoder.More() {
		var next trace
		if err := decoder.Decode(&next); err != nil {
			return nil, err
		}
		traces = append(traces, next)
	}
	return traces, nil
}

func TestJDKTraces(t *testing.T) {
	traces, err := readTraces()
	if err != nil || len(traces) == 0 {
		t.Fatalf("read %d traces: %v", len(traces), err)
	}
	steps := 0
	for _, tr := range traces {
		want := Variant{Queue: tr.Config.Queue, Policy: tr.Config.Policy, Hooks: variant.OuterHooks}
		if want.Queue == variant.Priority && want.Policy == variant.DiscardOldest {
			want.Policy = variant.Discard
		}
		fitting := slices.IndexFunc(variant.Subjects, func(s Subject) bool { return s.Variant == want })
		t.Run(tr.Name, func(t *testing.T) {
			needPool(t, fitting >= 0)
			subject := variant.Subjects[fitting]
			synctest.Test(t, func(t *testing.T) {
				p := player{rig: newRig(t, subject, size{tr.Config.Core, tr.Config.Max, cmp.Or(tr.Config.Capacity, pools.Unbounded)})}
				defer p.end()
				for i, s := range tr.Steps {
					t.Logf("step %d: %s", i, s.Action)
					p.perform(s)
					p.compare(s)
					steps++
				}
			})
		})
	}
	note("%d steps of %d traces", steps, len(traces))
}

type player struct {
	*rig
	interrupted []int
}

func (p *player) perform(s step) {
	switch now := p.Stats(); s.Action {
	case "execute":
		p.offer(s)
	case "release":
		p.finish(s.ID)
	case "release-throw":
		p.explode(s.ID)
	case "set-core":
		p.configure(pools.WithWorkers(s.Size, now.Max))
	case "set-max":
		p.configure(pools.WithWorkers(now.Core, s.Size))
	case "prestart-all":
		equal(p.t, "started", p.Prestart(), s.Started)
	case "shutdown":
		p.beginShutdown()
	case "shutdown-now":
		equalSlices(p.t, "returned", idsOf(p.ShutdownNow()), s.Returned)
	default:
		p.t.Fatalf("unknown action %q", s.Action)
	}
}

func (p *player) offer(s step) {
	open, earlier := p.State() == pools.Running, len(p.calls("drop"))
	call := p.begin(func() error { return p.Execute(background, p.keyed(s.ID, s.Priority)) })
	if !open {
		call.returns(pools.ErrShutdown)
		check(p.t, s.Outcome == "rejected" || s.Outcome == "discarded", "the JDK's outcome is %s", s.Outcome)
		return
	}
	var dropped []int
	for _, e := range p.calls("drop")[earlier:] {
		dropped = append(dropped, e.ID)
	}
	outcome := "accepted"
	switch {
	case !isClosed(call.done):
		check(p.t, slices.Contains(p.runningNow(), s.ID), "Execute blocks")
		p.finish(s.ID)
		call.returns(nil)
		outcome = "ran-in-caller"
	case errors.Is(call.err, pools.ErrRejected):
		outcome = "rejected"
	case slices.Contains(dropped, s.ID):
		outcome = "discarded"
		fallthrough
	default:
		call.returns(nil)
	}
	equal(p.t, "outcome", outcome, s.Outcome)
	equalSlices(p.t, "dropped", dropped, s.Dropped)
}

func (p *player) compare(s step) {
	p.running(s.After.Running...)
	for _, id := range s.After.Running {
		if p.ctx(id).Err() != nil && !slices.Contains(p.interrupted, id) {
			p.interrupted = append(p.interrupted, id)
		}
	}
	equalSlices(p.t, "interrupted", slices.Sorted(slices.Values(p.interrupted)), s.After.Interrupted)
	got := p.stats()
	equal(p.t, "state", strings.ToLower(got.State.String()), s.After.State)
	equalSlices(p.t, "workers, largest, active, queued and completed",
		[]int{got.Workers, got.LargestWorkers, got.Active, got.Queued, int(got.Completed)},
		[]int{s.After.PoolSize, s.After.LargestPoolSize, len(s.After.Running), s.After.Queued, s.After.Completed})
}
