package signatures

// Step is a task of a pool whose own methods have to give way to those below.
type Step int

const (
	joinsThree Step = iota
	panicsFirst
	panicsSecond
)

func runStep(s *RenamedScope, step Step) {
	if step != joinsThree {
		panic(step)
	}
	defer s.Fork(panicsSecond).Join()
	defer s.Both(panicsFirst, panicsFirst)
	s.Fork(panicsFirst).Join()
}

func (*RenamedPool) compute()        {}
func (*RenamedScope) split()         {}
func (*RenamedScope) joinPlainCall() {}
