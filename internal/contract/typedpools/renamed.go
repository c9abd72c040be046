//go:build withpools

package typedpools

// Step is a task of a pool whose own methods have to give way to those below.
type Step int

// JoinsThree is the root, and the others are its forks.
const (
	JoinsThree Step = iota
	panicsFirst
	panicsSecond
)

func runStep(s *RenamedScope, step Step) {
	if step != JoinsThree {
		panic(step)
	}
	defer s.Fork(panicsSecond).Join()
	defer s.Both(panicsFirst, panicsFirst)
	s.Fork(panicsFirst).Join()
}

//nolint:unused // only its name matters
func (*RenamedPool) compute() {}

//nolint:unused // only its name matters
func (*RenamedScope) split() {}

//nolint:unused // only its name matters
func (*RenamedScope) joinPlainCall() {}
