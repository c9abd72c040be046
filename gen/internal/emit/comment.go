package emit

import (
	"fmt"
	"go/doc/comment"
	"slices"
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
	lines = append(lines, "", "Unless options say otherwise:", "")
	for _, fact := range facts(s) {
		lines = append(lines, "  - "+strings.ReplaceAll(fact, "\n", "\n//     ")+".")
	}
	if pool.KeyCompares {
		lines = append(lines, "",
			"The priority's Compare method runs under the pool's lock, so it must be quick and",
			"must not call the pool. A panic in it counts as a tie.")
	}
	remedy := "TryExecute never waits."
	if s.Kind == spec.ForkJoin {
		remedy = "Fork and Join are safe."
	}
	lines = append(lines, "",
		"Any number of goroutines may use it. A task that waits for its own pool, whether",
		"for room, a result or its end, can deadlock; "+remedy)
	return "// " + strings.Join(lines, "\n// ") + "\n"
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

// commentText makes a line of the user's safe to follow "// ", whose space already
// disarms every directive but one.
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

func facts(s *spec.Pool) []string {
	facts := slices.Concat(workerFacts(s), queueFacts(s), flowFacts(s))
	if s.Queue.Capacity != spec.Unbounded && s.Workers.Max != spec.Unbounded || flowCanFill(s.Flow) {
		facts = append(facts, "When it is full, "+whenFull[s.Policy])
	}
	if s.Timeout.Value > 0 {
		facts = append(facts, fmt.Sprintf("The handler's context ends after %s", span(s.Timeout.Value)))
	}
	if s.Timings {
		facts = append(facts, "Stats has histograms of how long tasks wait and run")
	}
	if s.Inspect {
		facts = append(facts, "Running and Waiting list its tasks")
	}
	if s.Crash {
		facts = append(facts, "A panic in a task ends the process")
	}
	return facts
}

var whenFull = map[spec.Policy]string{
	spec.Block:         "a submitter waits for room",
	spec.Abort:         "a submitter gets pools.ErrRejected",
	spec.CallerRuns:    "a submitter runs its task itself",
	spec.Discard:       "the new task is discarded",
	spec.DiscardOldest: "the oldest queued task is discarded",
	spec.Custom:        "the new task goes to the reject hook",
}

// shutdownFacts goes by whether delayed and periodic tasks run after a shutdown.
var shutdownFacts = map[[2]bool]string{
	{false, false}: "Shutdown ends periodic tasks and drops those not yet due",
	{true, false}:  "Shutdown ends periodic tasks and waits for the delayed ones",
	{false, true}:  "Shutdown drops tasks not yet due, but periodic ones go on until cancelled",
	{true, true}:   "Shutdown waits for delayed tasks, and periodic ones go on until cancelled",
}

func workerFacts(s *spec.Pool) []string {
	w := s.Workers
	var facts []string
	switch {
	case w.Core == w.Max:
		facts = append(facts, "It has "+count(w.Max, "worker")+", started on demand")
	case w.Max == spec.Unbounded:
		facts = append(facts, "It has "+count(w.Core, "core worker")+", and no maximum")
	default:
		facts = append(facts, "It has "+count(w.Core, "core worker")+", and at most "+count(w.Max, "worker")+" in all")
	}
	if w.Core != w.Max && s.Queue.Kind != spec.Synchronous {
		if w.Eager {
			facts = append(facts, "It grows to the maximum before it queues a task")
		} else {
			facts = append(facts, "It grows beyond core only while the queue is full")
		}
	}
	if w.CoreTimeout {
		facts = append(facts, fmt.Sprintf("Any worker leaves after idling for %s", span(w.KeepAlive)))
	} else if w.Core != w.Max {
		facts = append(facts, fmt.Sprintf("A worker beyond core leaves after idling for %s", span(w.KeepAlive)))
	}
	if w.LockOSThread {
		facts = append(facts, "Each worker is locked to a thread")
	}
	return facts
}

func queueFacts(s *spec.Pool) []string {
	room := "It queues up to " + count(s.Queue.Capacity, "task")
	if s.Queue.Capacity == spec.Unbounded {
		room = "It queues any number of tasks"
	}
	if s.Kind == spec.ForkJoin {
		return []string{room + ", in order of arrival; forks take no slot", "A worker with nothing to do steals the oldest fork of another"}
	}
	if s.Kind == spec.Scheduled {
		shutdown := shutdownFacts[[2]bool{s.Schedule.DelayedAfterShutdown, s.Schedule.PeriodicAfterShutdown}]
		if s.Queue.Kind == spec.Keyed {
			return []string{room + ", and each joins its key's line when it is due", shutdown, keyFact(s)}
		}
		return []string{room + ", in order of due time and then of arrival", shutdown}
	}
	switch s.Queue.Kind {
	case spec.Synchronous:
		return []string{"It queues nothing, and admits a task only to a worker"}
	case spec.Priority:
		return []string{room, "The lowest priority (" + measure(s) + ") goes first, and equal ones in order of arrival"}
	case spec.Keyed:
		return []string{room, keyFact(s)}
	default:
		return []string{room + ", in order of arrival"}
	}
}

// measure says where a key or priority comes from.
func measure(s *spec.Pool) string {
	if !s.Queue.By.IsSet() {
		return "the task itself"
	}
	return oneLine(s.Queue.By)
}

func keyFact(s *spec.Pool) string {
	tasks := "Tasks with the same key (" + measure(s) + ")"
	switch n := s.Flow.PerKey.Concurrency; {
	case n == spec.Unbounded:
		return tasks + " start in order of arrival"
	case n > 1:
		return fmt.Sprintf("%s start in order of arrival,\nand %d %ss may be under way at once", tasks, n, runNoun(s.Flow))
	case s.Flow.Batch.Size > 0:
		return tasks + " run one batch at a time, in order of arrival"
	}
	return tasks + " run one at a time, in order of arrival"
}

// span spells a duration without the units that are zero: 1m rather than 1m0s.
func span(d time.Duration) string {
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
