package script

import (
	"context"
	"fmt"
	"runtime"
	"strings"
)

// Task is a task that, once started, blocks until its scenario ends it.
type Task struct {
	Name   string
	script *Script
	ending chan ending
}

// ending is the last thing that a task does.
type ending func(ctx context.Context, name string) (string, error)

// Task returns the task of that name, and makes it on first use.
func (s *Script) Task(name string) Task {
	task, ok := s.tasks[name]
	if !ok {
		task = Task{Name: name, script: s, ending: make(chan ending, 1)}
		s.tasks[name] = task
	}
	return task
}

type tagKey struct{}

// Tagged returns a context with a value that a task mentions as it starts.
func Tagged(ctx context.Context, tag string) context.Context {
	return context.WithValue(ctx, tagKey{}, tag)
}

// Run is the body of a handler. It notes the end of ctx but goes on blocking,
// so that a scenario can see what waits for the handler and what does not.
func (t Task) Run(ctx context.Context) (string, error) {
	start := t.Name + " starts"
	if tag, ok := ctx.Value(tagKey{}).(string); ok {
		start += " with the value " + tag
	}
	t.script.Note(start)

	select {
	case end := <-t.ending:
		return end(ctx, t.Name)
	case <-ctx.Done():
		t.script.Note(fmt.Sprintf("%s sees its ctx end: %s, cause %s", t.Name, Err(ctx.Err()), Err(context.Cause(ctx))))
		return (<-t.ending)(ctx, t.Name)
	}
}

// Finish is a step in which the running tasks succeed. Each returns its name in capitals.
func (s *Script) Finish(names ...string) {
	s.end("Finish", names, func(_ context.Context, name string) (string, error) { return strings.ToUpper(name), nil })
}

// Fail is a step in which the task returns an error.
func (s *Script) Fail(name string) {
	s.end("Fail", []string{name}, func(context.Context, string) (string, error) { return "", fmt.Errorf("%s failed", name) })
}

// GiveUp is a step in which the task returns its context's error.
func (s *Script) GiveUp(name string) {
	s.end("GiveUp", []string{name}, func(ctx context.Context, _ string) (string, error) { return "", ctx.Err() })
}

// Panic is a step in which the task panics with a string.
func (s *Script) Panic(name string) {
	s.end("Panic", []string{name}, explode)
}

// PanicWith is a step in which the task panics with an error.
func (s *Script) PanicWith(name string, err error) {
	s.end("Panic", []string{name}, func(context.Context, string) (string, error) { panic(err) })
}

// Goexit is a step in which the task calls runtime.Goexit.
func (s *Script) Goexit(name string) {
	s.end("Goexit", []string{name}, func(context.Context, string) (string, error) {
		runtime.Goexit()
		return "", nil
	})
}

func explode(_ context.Context, name string) (string, error) { panic(name + " exploded") }

func (s *Script) end(verb string, names []string, end ending) {
	s.Act(verb+" "+strings.Join(names, " "), func() {
		for _, name := range names {
			s.Task(name).ending <- end
		}
	})
}
