package script

import (
	"context"
	"fmt"
	"strings"
	"sync"
)

// Pool is a generated pool whose task is [Task], whose result is a string and whose future is F.
type Pool[F Future] interface {
	Observable
	Execute(context.Context, Task) error
	TryExecute(context.Context, Task) error
	Submit(context.Context, Task) (F, error)
	Call(context.Context, Task) (string, error)
	Shutdown(context.Context) error
	ShutdownNow() []Task
	AwaitTermination(context.Context) error
	Close() error
}

// Future is the future of a [Pool].
type Future interface {
	Get(context.Context) (string, error)
	Done() <-chan struct{}
	Cancel() bool
}

// Driver turns a pool's methods into steps, with tasks and futures known by name.
// For other methods, and for pools of other types, use [Script.Do].
type Driver[F Future] struct {
	script *Script
	pool   Pool[F]

	mu      sync.Mutex
	futures map[string]F
}

// Drive watches the pool, and fails the scenario if it leaves a future unsettled.
func Drive[F Future](s *Script, pool Pool[F]) *Driver[F] {
	s.Watch(pool)
	d := &Driver[F]{script: s, pool: pool, futures: make(map[string]F)}
	s.t.Cleanup(func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		for name, future := range d.futures {
			if !settled(future) {
				s.t.Errorf("the future of %s never settled", name)
			}
		}
	})
	return d
}

// Execute takes a step for each task.
func (d *Driver[F]) Execute(ctx context.Context, names ...string) {
	d.each("Execute", names, func(task Task) string { return Err(d.pool.Execute(ctx, task)) })
}

// TryExecute takes a step for each task.
func (d *Driver[F]) TryExecute(ctx context.Context, names ...string) {
	d.each("TryExecute", names, func(task Task) string { return Err(d.pool.TryExecute(ctx, task)) })
}

// Burst calls Execute for all the tasks in one step, so that workers get no time to wake in between.
func (d *Driver[F]) Burst(ctx context.Context, names ...string) {
	tasks := make([]Task, len(names))
	for i, name := range names {
		tasks[i] = d.script.Task(name)
	}
	d.script.Do("Execute "+strings.Join(names, " "), func() string {
		outcomes := make([]string, len(tasks))
		for i, task := range tasks {
			outcomes[i] = Err(d.pool.Execute(ctx, task))
		}
		return strings.Join(outcomes, " ")
	})
}

// Submit takes a step for each task, and keeps its future under its name.
func (d *Driver[F]) Submit(ctx context.Context, names ...string) {
	d.each("Submit", names, func(task Task) string {
		future, err := d.pool.Submit(ctx, task)
		if err == nil {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.futures[task.Name] = future
		}
		return Err(err)
	})
}

// Call takes a step for each task.
func (d *Driver[F]) Call(ctx context.Context, names ...string) {
	d.each("Call", names, func(task Task) string { return Outcome(d.pool.Call(ctx, task)) })
}

// Get takes a step for each task's future.
func (d *Driver[F]) Get(ctx context.Context, names ...string) {
	for _, name := range names {
		future := d.future(name)
		d.script.Do("Get "+name, func() string { return Outcome(future.Get(ctx)) })
	}
}

// Done is a step that waits on the Done channel of the task's future.
func (d *Driver[F]) Done(name string) {
	future := d.future(name)
	d.script.Do("Done "+name, func() string {
		<-future.Done()
		return "closed"
	})
}

// Cancel is a step that cancels the task's future.
func (d *Driver[F]) Cancel(name string) {
	future := d.future(name)
	d.script.Do("Cancel "+name, func() string { return fmt.Sprint(future.Cancel()) })
}

// Shutdown is a step.
func (d *Driver[F]) Shutdown(ctx context.Context) {
	d.script.Do("Shutdown", func() string { return Err(d.pool.Shutdown(ctx)) })
}

// ShutdownNow is a step whose outcome is the tasks handed back.
func (d *Driver[F]) ShutdownNow() {
	d.script.Do("ShutdownNow", func() string {
		var names []string
		for _, task := range d.pool.ShutdownNow() {
			names = append(names, task.Name)
		}
		return fmt.Sprint(names)
	})
}

// AwaitTermination is a step.
func (d *Driver[F]) AwaitTermination(ctx context.Context) {
	d.script.Do("AwaitTermination", func() string { return Err(d.pool.AwaitTermination(ctx)) })
}

// Close is a step.
func (d *Driver[F]) Close() {
	d.script.Do("Close", func() string { return Err(d.pool.Close()) })
}

func (d *Driver[F]) each(method string, names []string, f func(Task) string) {
	for _, name := range names {
		task := d.script.Task(name)
		d.script.Do(method+" "+name, func() string { return f(task) })
	}
}

func (d *Driver[F]) future(name string) F {
	d.mu.Lock()
	defer d.mu.Unlock()
	future, ok := d.futures[name]
	if !ok {
		d.script.t.Fatalf("%s has no future", name)
	}
	return future
}

func settled(future Future) bool {
	select {
	case <-future.Done():
		return true
	default:
		return false
	}
}
