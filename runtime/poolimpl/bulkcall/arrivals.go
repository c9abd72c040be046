package bulkcall

import "github.com/poolgen/poolgen/runtime/poolimpl"

// arrivals lists a call's outstanding tasks, oldest first, so that a caller from inside can lend its
// place to them in that order. Tasks that have ended stay in the list until they are swept.
type arrivals[R any] []submission[R]

func (a *arrivals[R]) add(s submission[R], isOutstanding func(submission[R]) bool) {
	*a = poolimpl.AppendSweeping(*a, s, func(s submission[R]) bool { return !isOutstanding(s) })
}

// trim removes tasks from the front until the first is outstanding.
func (a *arrivals[R]) trim(isOutstanding func(submission[R]) bool) {
	for len(*a) > 0 && !isOutstanding((*a)[0]) {
		popFirst((*[]submission[R])(a))
	}
}
