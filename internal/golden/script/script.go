package script

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// Scenario is one story about one pool. It must leave the pool terminated.
type Scenario struct {
	Name string
	Run  func(*Script)
}

// Script is a scenario in progress. Only [Script.Note] may be called off the scenario's goroutine.
type Script struct {
	t     *testing.T
	out   io.Writer
	tasks map[string]Task
	pool  Observable
	sizes string // as last written

	mu      sync.Mutex
	notes   []string         // since the last step
	blocked map[*call]string // calls that have outlived their step, with their labels
}

type call struct {
	outcome  string
	returned bool
}

// Play runs the scenarios in order. It writes as it goes, so a deadlock leaves the steps that led to it.
func Play(t *testing.T, out io.Writer, scenarios []Scenario) {
	if len(scenarios) == 0 {
		t.Fatal("no scenario to play")
	}
	for i, scenario := range scenarios {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "# %s\n", scenario.Name)
		t.Run(scenario.Name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &Script{t: t, out: out, tasks: make(map[string]Task), blocked: make(map[*call]string)}
				scenario.Run(s)
				s.checkEnding()
			})
		})
	}
}

// Do is a step that makes a call, on a goroutine of its own so that it may block.
// A call that blocks has its outcome written with the step that lets it return.
func (s *Script) Do(label string, f func() (outcome string)) {
	c := new(call)
	go func() {
		outcome := f()
		s.mu.Lock()
		defer s.mu.Unlock()
		c.outcome, c.returned = outcome, true
		if _, late := s.blocked[c]; late {
			delete(s.blocked, c)
			s.notes = append(s.notes, fmt.Sprintf("earlier %s: %s", label, outcome))
		}
	}()
	synctest.Wait()

	s.mu.Lock()
	outcome := c.outcome
	if !c.returned {
		outcome, s.blocked[c] = "blocks", label
	}
	s.mu.Unlock()
	s.writeStep(label + ": " + outcome)
}

// Act is a step that has no outcome and does not block, such as cancelling a context.
func (s *Script) Act(label string, f func()) {
	f()
	synctest.Wait()
	s.writeStep(label)
}

// Sleep is a step that advances the bubble's clock.
func (s *Script) Sleep(d time.Duration) {
	s.Act("Sleep "+d.String(), func() { time.Sleep(d) })
}

// Note adds a line to the current step. Any goroutine may call it.
func (s *Script) Note(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = append(s.notes, line)
}

// Must ends the scenario if err is not nil.
func (s *Script) Must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Script) writeStep(heading string) {
	s.mu.Lock()
	notes := s.notes
	s.notes = nil
	s.mu.Unlock()

	fmt.Fprintf(s.out, "> %s\n", heading)
	for _, note := range slices.Sorted(slices.Values(notes)) {
		fmt.Fprintf(s.out, "    %s\n", note)
	}
	if s.pool != nil {
		s.writeStats()
	}
}

// checkEnding fails on what no transcript may bless. The bubble itself fails on a goroutine left over.
func (s *Script) checkEnding() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, label := range slices.Sorted(maps.Values(s.blocked)) {
		s.t.Errorf("%s never returned", label)
	}
	if len(s.notes) > 0 {
		s.t.Errorf("after the last step: %q", s.notes)
	}
}
