package keyedqueue

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

type keyedJob struct{ id, key int }

func haveOneKey(a, b *keyedJob) bool { return a.key == b.key }

func block(b *poolimpl.Blocked[keyedJob], job keyedJob) *list.Node[poolimpl.Submitter[keyedJob]] {
	n := b.Join()
	n.Value.Job = job
	return n
}

// newLine returns the blocked submitters of a pool that has no workers.
func newLine(t *testing.T) (*poolimpl.Blocked[keyedJob], *PassedOver[keyedJob]) {
	b, passed := &poolimpl.Blocked[keyedJob]{}, &PassedOver[keyedJob]{}
	var base poolimpl.Base[int]
	if err := base.Init(&poolimpl.Spec{Max: 1}, nil, new(atomic.Uint64), poolimpl.Callbacks[int]{Blocked: b}); err != nil {
		t.Fatal(err)
	}
	passed.Init(b)
	t.Cleanup(func() { answerAll(b) })
	return b, passed
}

func answerAll(b *poolimpl.Blocked[keyedJob]) {
	for b.Len() > 0 {
		b.Answer(nil)
	}
}

func TestAdmitAgreesWithAScanOfTheWholeLine(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		b, passed := newLine(t)
		var line []*list.Node[poolimpl.Submitter[keyedJob]]
		var taken [6]bool
		for id := range 300 {
			switch step := random.IntN(8); {
			case step < 4 || len(line) == 0:
				line = append(line, block(b, keyedJob{id, random.IntN(len(taken))}))
			case step == 4: // its context ends
				i := random.IntN(len(line))
				b.AnswerTo(line[i], context.Canceled)
				line = slices.Delete(line, i, i+1)
			case step == 5:
				taken[random.IntN(len(taken))] = false
			default:
				var got, want []int
				workers, model := 1+random.IntN(3), taken
				line = slices.DeleteFunc(line, func(s *list.Node[poolimpl.Submitter[keyedJob]]) bool {
					job := s.Value.Job
					admitted := len(want) < workers && !model[job.key]
					if admitted {
						model[job.key], want = true, append(want, job.id)
					}
					return admitted
				})
				passed.Admit(workers, func(job *keyedJob) bool {
					free := !taken[job.key]
					if free {
						taken[job.key], got = true, append(got, job.id)
					}
					return free
				}, haveOneKey)
				if !slices.Equal(got, want) || b.Len() != len(line) {
					t.Fatalf("seed %d, step %d: admitted %v and left %d, want %v and %d", seed, id, got, b.Len(), want, len(line))
				}
			}
		}
		answerAll(b)
	}
}

func TestACrowdThatWaitsForOneKeyIsLookedAtOnce(t *testing.T) {
	const crowd, stuck, moving = 1000, 1, 2
	b, passed := newLine(t)
	for id := range crowd {
		block(b, keyedJob{id, stuck})
		block(b, keyedJob{id, moving})
	}
	looks := 0
	for range crowd {
		free := true
		passed.Admit(2, func(job *keyedJob) bool {
			looks++
			admitted := free && job.key == moving
			free = free && !admitted
			return admitted
		}, haveOneKey)
	}
	if b.Len() != crowd || looks > 5*crowd {
		t.Errorf("%d submitters are left after %d looks, want %d after at most %d", b.Len(), looks, crowd, 5*crowd)
	}
}
