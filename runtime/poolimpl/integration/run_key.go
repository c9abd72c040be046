package integration

// A *RunKey is the context key of a value that belongs to one run of a task, such as its span. The
// hooks that follow the run see the value, but a task that its handler submits does not inherit it.
type RunKey struct {
	_ byte // pointers to distinct variables of size zero may be equal
}
