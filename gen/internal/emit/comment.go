package emit

import (
	"fmt"
	"go/doc/comment"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/spec"
)

// poolDoc returns the comment on the pool's type: the spec's own words, and then the
// configuration with one fact to a line, so that changing one makes a small diff.
func poolDoc(pool *resolve.Pool) string {
	s := pool.Spec
	lines := []string{s.Names.Pool + " " + purpose(pool) + "."}
	if doc := strings.TrimSpace(s.Doc); doc != "" {
		lines = append(lines, "")
		lines = append(lines, docLines(doc)...)
	}
	facts := factsOf(s)
	lines = append(lines, listLines("Unless options say otherwise:", facts.adjustable)...)
	lines = append(lines, listLines("Whatever the options:", facts.fixed)...)
	if pool.KeyCompares {
		lines = append(lines, "",
			"The priority's Compare method runs under the pool's lock, so it must be quick and",
			"must not call the pool. A submitter first compares its priority with itself, and a panic",
			"then refuses the task with a *pools.PanicError. Any later panic is a tie, and is logged.")
	}
	lines = append(lines, "",
		"Any number of goroutines may use it, and so may its own tasks. They never wait",
		"for room, and one that waits for another task's result lends that task its place.")
	return "// " + strings.Join(lines, "\n// ") + "\n"
}

// listLines returns a paragraph with a list of sentences, or nothing if there are none.
func listLines(heading string, sentences []string) []string {
	if len(sentences) == 0 {
		return nil
	}
	lines := []string{"", heading, ""}
	for _, sentence := range sentences {
		lines = append(lines, "  - "+strings.ReplaceAll(sentence, "\n", "\n//     ")+".")
	}
	return lines
}

// docLines returns the user's text, with a full stop after each line that gofmt would make a
// heading of though it has no "#".
func docLines(doc string) []string {
	var lines []string
	for line := range strings.Lines(doc) {
		lines = append(lines, commentText(line))
	}
	var parser comment.Parser
	headings := make(map[string]bool)
	for _, block := range parser.Parse("Before.\n\n" + strings.Join(lines, "\n") + "\n\nAfter.").Content {
		if heading, ok := block.(*comment.Heading); ok {
			text, _ := heading.Text[0].(comment.Plain)
			headings[string(text)] = true
		}
	}
	isBlank := func(i int) bool { return i < 0 || i == len(lines) || lines[i] == "" }
	for i, line := range lines {
		if headings[line] && isBlank(i-1) && isBlank(i+1) {
			lines[i] += "."
		}
	}
	return lines
}

// commentText makes a line of the user's safe to follow "// ". That space keeps the line from
// being any directive but +build, which is therefore quoted.
func commentText(line string) string {
	line = printable(strings.TrimRightFunc(line, unicode.IsSpace))
	if text := strings.TrimSpace(line); strings.HasPrefix(text, "+build") {
		return strconv.Quote(text)
	}
	return line
}

// printable escapes the characters that could end a comment or be refused in one.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		// The two joiners are part of the spelling of some scripts and of emoji.
		if unicode.IsGraphic(r) || r == '\t' || unicode.Is(unicode.Join_Control, r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

func purpose(pool *resolve.Pool) string {
	switch pool.Handler.Form {
	case resolve.Passed:
		return "runs tasks through the handler that its constructor is given"
	case resolve.TaskItself:
		return "runs tasks that are functions"
	default:
		return "runs tasks through " + oneLine(pool.Spec.Handler)
	}
}

func oneLine(text spec.Text) string { return printable(strings.Join(strings.Fields(text.Value), " ")) }

// facts are the sentences that describe a pool, without their full stops. One may have a line break.
type facts struct {
	adjustable []string // an option can change what these say
	fixed      []string
}

// addAdjustable adds a sentence that an option can make untrue, if when holds.
func (f *facts) addAdjustable(when bool, format string, args ...any) {
	if when {
		f.adjustable = append(f.adjustable, fmt.Sprintf(format, args...))
	}
}

// addFixed adds a sentence that no option can make untrue, if when holds.
func (f *facts) addFixed(when bool, format string, args ...any) {
	if when {
		f.addAlways(format, args...)
	}
}

// addAlways adds a sentence that no option can make untrue.
func (f *facts) addAlways(format string, args ...any) {
	f.fixed = append(f.fixed, fmt.Sprintf(format, args...))
}

func factsOf(s *spec.Pool) facts {
	var f facts
	if s.Adapts() {
		f.addAdaptiveWorkers(s)
	} else {
		f.addWorkers(s)
	}
	f.addFixed(s.Workers.LockOSThread, "Each worker is locked to a thread")
	f.addQueue(s)
	f.addFlow(s)
	isBounded := s.Queue.Capacity != spec.Unbounded && s.Workers.Max != spec.Unbounded
	canFill := isBounded || flowCanFill(s.Flow)
	f.addFixed(canFill, "When it is full, %s", whenFull[s.Policy])
	f.addFixed(s.Timeout.Value > 0, "The handler's context ends after %s", durationText(s.Timeout.Value))
	f.addFixed(s.Timings, "Stats has histograms of how long tasks wait and run")
	f.addFixed(s.Inspect, "Running and Waiting list its tasks")
	f.addFixed(s.Crash, "A panic in a task ends the process")
	return f
}

var whenFull = map[spec.Policy]string{
	spec.Block:         "a submitter waits for room",
	spec.Abort:         "a submitter gets pools.ErrRejected",
	spec.CallerRuns:    "a submitter runs its task itself",
	spec.Discard:       "the new task is discarded",
	spec.DiscardOldest: "the oldest queued task is discarded",
	spec.Custom:        "the new task goes to the reject hook",
}

// shutdownFact says what Shutdown does with a scheduled pool's delayed and periodic tasks.
func shutdownFact(s *spec.Pool) string {
	delayed, periodic := s.Schedule.DelayedAfterShutdown, s.Schedule.PeriodicAfterShutdown
	switch {
	case delayed && periodic:
		return "Shutdown waits for delayed tasks, and periodic ones go on until cancelled"
	case delayed:
		return "Shutdown ends periodic tasks and waits for the delayed ones"
	case periodic:
		return "Shutdown drops tasks not yet due, but periodic ones go on until cancelled"
	default:
		return "Shutdown ends periodic tasks and drops those not yet due"
	}
}

func (f *facts) addWorkers(s *spec.Pool) {
	w := s.Workers
	grows := w.Core != w.Max
	f.addAdjustable(!grows, "It has %s, started on demand", count(w.Max, "worker"))
	f.addAdjustable(grows && w.Max == spec.Unbounded, "It has %s, and no maximum", count(w.Core, "core worker"))
	f.addAdjustable(grows && w.Max != spec.Unbounded, "It has %s, and at most %s in all", count(w.Core, "core worker"), count(w.Max, "worker"))
	f.addAdjustable(w.CoreTimeout, "Any worker leaves after idling for %s", durationText(w.KeepAlive))
	f.addAdjustable(grows && !w.CoreTimeout, "A worker beyond core leaves after idling for %s", durationText(w.KeepAlive))

	queues := s.Queue.Kind != spec.Synchronous
	f.addFixed(grows && queues && w.Eager, "It grows to the maximum before it queues a task")
	f.addFixed(grows && queues && !w.Eager, "It grows beyond core only while the queue is full")
}

func (f *facts) addQueue(s *spec.Pool) {
	if s.Queue.Kind == spec.Synchronous {
		f.addAlways("It queues nothing, and admits a task only to a worker")
		return
	}
	f.addAdjustable(s.Queue.Capacity == spec.Unbounded, "It queues any number of tasks")
	f.addAdjustable(s.Queue.Capacity != spec.Unbounded, "It queues up to %s", count(s.Queue.Capacity, "task"))

	scheduled := s.Kind == spec.Scheduled
	switch {
	case s.Kind == spec.ForkJoin:
		f.addAlways("Tasks leave the queue in order of arrival; forks do not count against its capacity")
		f.addAlways("A worker with nothing to do steals the oldest fork of another")
	case s.Queue.Kind == spec.Keyed:
		f.addFixed(scheduled, "A task joins its key's line when it is due")
		f.addKey(s)
	case scheduled:
		f.addAlways("Tasks leave the queue in order of due time and then of arrival")
	case s.Queue.Kind == spec.Priority:
		f.addAlways("The lowest priority (%s) goes first, and equal ones in order of arrival", keySource(s))
	default:
		f.addAlways("Tasks leave the queue in order of arrival")
	}
	f.addFixed(scheduled, "%s", shutdownFact(s))
}

// keySource says where a key or priority comes from.
func keySource(s *spec.Pool) string {
	if !s.Queue.By.IsSet() {
		return "the task itself"
	}
	return oneLine(s.Queue.By)
}

func (f *facts) addKey(s *spec.Pool) {
	tasks := "Tasks with the same key (" + keySource(s) + ")"
	if !hasKeyLimits(s) {
		f.addFixed(s.Flow.Batch.Size == 0, "%s run one at a time, in order of arrival", tasks)
		f.addFixed(s.Flow.Batch.Size > 0, "%s run one batch at a time, in order of arrival", tasks)
		return
	}
	f.addAlways("%s start in order of arrival", tasks)
	n := s.Flow.PerKey.Concurrency
	noun := runNoun(s.Flow)
	f.addAdjustable(n == spec.Unbounded, "Each key may have any number of %ss under way at once", noun)
	f.addAdjustable(n != spec.Unbounded, "Each key may have %s under way at once", count(n, noun))
}

// durationText spells a duration without the units that are zero: 1m rather than 1m0s.
func durationText(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

func count(size spec.Size, noun string) string {
	switch size {
	case spec.Auto:
		return "GOMAXPROCS " + noun + "s"
	case 0:
		return "no " + noun + "s"
	case 1:
		return "1 " + noun
	default:
		return fmt.Sprintf("%d %ss", size, noun)
	}
}
