//go:build generated

package suite

import (
	"testing"
)

// These tests concern which forks a joiner runs while it waits.

// forking holds as the task id, forks child, and holds as the task after that.
func (r *rig) forking(id int, child Task) Task {
	return split(func(s Scope) (int, error) {
		_, _ = r.hold(s, id)
		s.Fork(child)
		return r.hold(s, id+1)
	})
}

// joiningLater forks child, holds as the task id, and joins.
func (r *rig) joiningLater(id int, child Task) Task {
	return split(func(s Scope) (int, error) {
		join := s.Fork(child)
		_, _ = r.hold(s, id)
		return join()
	})
}

// The joiner may hold a lock that its sibling needs.
func TestAJoinerPassesOverItsSiblings(t *testing.T) {
	for name, order := range map[string][]int{"forked before it parks": {10, 1}, "forked afterwards": {1, 10}} {
		t.Run(name, func(t *testing.T) {
			eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
				r.root(func(s Scope) (int, error) {
					s.Fork(r.joiningLater(1, r.task(2)))
					return r.forking(10, r.task(3)).Split(s)
				})
				r.running(1, 2, 10)
				r.finish(order...)
				r.running(2, 11)
				r.finish(2)
				r.running(3, 11)
			})
		})
	}
}

func TestAJoinerPassesOverTheForksOfItsParentsOtherChildren(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		r.root(func(s Scope) (int, error) {
			s.Fork(r.forking(10, r.task(3)))
			_, _ = r.hold(s, 0)
			// A fork that its owner runs is a task of its own too.
			return s.Fork(r.joiningLater(1, r.task(2)))()
		})
		r.root(func(s Scope) (int, error) { return r.hold(s, 4) })
		r.running(0, 4, 10)
		r.finish(0, 4)
		r.running(1, 2, 10)
		r.finish(1, 10)
		r.running(2, 11)
	})
}

func TestAJoinerHelpsWithDescendantsThatPassedThroughSeveralWorkers(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		r.keep(r.Submit(bg, r.joiningLater(0, r.joiningLater(1, r.forking(10, r.task(2))))))
		r.running(0, 1, 10)
		r.finish(0, 10)
		r.running(1, 2, 11)
	})
}

func TestAJoinerHelpsWithTheForksOfAnOlderChild(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		r.root(func(s Scope) (int, error) {
			s.Fork(r.forking(10, r.task(2)))
			return r.joiningLater(0, r.task(1)).Split(s)
		})
		r.running(0, 1, 10)
		r.finish(0, 10)
		r.running(1, 2, 11)
	})
}

func TestAJoinerHelpsWithTheForksOfAnotherJoinersHelp(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		r.root(func(s Scope) (int, error) {
			join := s.Fork(r.joiningLater(1, split(func(s Scope) (int, error) {
				_, _ = r.hold(s, 2)
				s.Fork(r.forking(10, r.task(4)))
				return r.hold(s, 3)
			})))
			_, _ = r.hold(s, 0)
			_, _ = s.Fork(instant(0))()
			_, _ = r.hold(s, 5)
			return join()
		})
		r.running(0, 1, 2)
		r.finish(1, 0)
		r.running(2, 5)
		r.finish(2)
		r.running(3, 5, 10)
		r.finish(5, 10)
		r.running(3, 4, 11)
	})
}
