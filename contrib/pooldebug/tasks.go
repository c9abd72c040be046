package pooldebug

import (
	"log/slog"
	"strings"
	"time"
)

const (
	maxListedTasks = 10
	// maxValueDepth ends a LogValue that leads back to itself.
	maxValueDepth = 8
)

type taskLists struct {
	Running []listedTask `json:"running"`
	Next    []listedTask `json:"next"`
}

type listedTask struct {
	Task    string   `json:"task"`    // empty unless the task is a slog.LogValuer
	Seconds *float64 `json:"seconds"` // nil for a queued task, since a pool does not say how long that has waited
}

// listTasks calls LogValue on copies of the tasks, with no lock held, so a slow one delays only its request.
func listTasks(in *inspector) *taskLists {
	runs := in.running(maxListedTasks)
	queued := in.waiting(maxListedTasks)
	now := time.Now()
	lists := &taskLists{Running: make([]listedTask, len(runs)), Next: make([]listedTask, len(queued))}
	for i, run := range runs {
		lists.Running[i] = listedTask{Task: describeTask(run.Task), Seconds: new(now.Sub(run.Started).Seconds())}
	}
	for i, task := range queued {
		lists.Next[i] = listedTask{Task: describeTask(task)}
	}
	return lists
}

func describeTask(task any) (text string) {
	valuer, ok := task.(slog.LogValuer)
	if !ok {
		return ""
	}
	defer func() {
		if recover() != nil {
			text = "(LogValue panicked)" // without the panic's value, which may hold what LogValue hides
		}
	}()
	return printable(describeValue(valuer.LogValue(), maxValueDepth))
}

// describeValue differs from the value's String in that it calls each LogValue within a group.
// String would print the fields that those are there to hide.
func describeValue(value slog.Value, depth int) string {
	if depth == 0 {
		return "…"
	}
	switch value.Kind() {
	case slog.KindLogValuer:
		return describeValue(value.LogValuer().LogValue(), depth-1)
	case slog.KindGroup:
		return describeGroup(value.Group(), depth-1)
	default:
		return value.String()
	}
}

func describeGroup(attrs []slog.Attr, depth int) string {
	parts := make([]string, len(attrs))
	for i, attr := range attrs {
		text := describeValue(attr.Value, depth)
		if attr.Value.Kind() == slog.KindGroup {
			text = "[" + text + "]"
		}
		parts[i] = attr.Key + "=" + text
	}
	return strings.Join(parts, " ")
}
