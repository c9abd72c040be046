package poolimpl

import (
	"math/rand/v2"
	"slices"
	"testing"
)

type keyedJob struct{ id, key int }

func haveOneKey(a, b *keyedJob) bool { return a.key == b.key }

func block(b *Blocked[keyedJob], job keyedJob) *node[submitter[keyedJob]] {
	s := &node[submitter[keyedJob]]{value: submitter[keyedJob]{job: job, answer: make(chan error, 1)}}
	b.waiting.pushLast(s)
	return s
}

func TestAdmitAgreesWithAScanOfTheWholeLine(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var b Blocked[keyedJob]
		var line []*node[submitter[keyedJob]]
		var taken [6]bool
		for id := range 300 {
			switch step := random.IntN(8); {
			case step < 4 || len(line) == 0:
				line = append(line, block(&b, keyedJob{id, random.IntN(len(taken))}))
			case step == 4: // its context ends
				i := random.IntN(len(line))
				b.remove(line[i])
				line = slices.Delete(line, i, i+1)
			case step == 5:
				taken[random.IntN(len(taken))] = false
			default:
				var got, want []int
				workers, model := 1+random.IntN(3), taken
				line = slices.DeleteFunc(line, func(s *node[submitter[keyedJob]]) bool {
					job := s.value.job
					admitted := len(want) < workers && !model[job.key]
					if admitted {
						model[job.key], want = true, append(want, job.id)
					}
					return admitted
				})
				b.Admit(workers, func(job *keyedJob) bool {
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
	}
}

func TestACrowdThatWaitsForOneKeyIsLookedAtOnce(t *testing.T) {
	const crowd, stuck, moving = 1000, 1, 2
	var b Blocked[keyedJob]
	for id := range crowd {
		block(&b, keyedJob{id, stuck})
		block(&b, keyedJob{id, moving})
	}
	looks := 0
	for range crowd {
		free := true
		b.Admit(2, func(job *keyedJob) bool {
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
