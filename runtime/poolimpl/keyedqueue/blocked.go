package keyedqueue

import (
	"cmp"
	"slices"

	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// PassedOver is the blocked submitters of a keyed pool whose keys Admit has found taken. They are
// the front of the line. Only the first of each key is asked again, so that a crowd which waits
// for one key costs no more than one submitter does.
type PassedOver[J any] struct {
	line *poolimpl.Blocked[J]
	// firsts has the first submitter of each key, by arrival. The others of that key are linked to it in
	// a ring. Each of these keys was taken by a task, so there are no more of them than workers.
	firsts []*list.Node[poolimpl.Submitter[J]]
	last   *list.Node[poolimpl.Submitter[J]] // the latest of all that were passed over
	serial uint64                            // the last number given out to order them by arrival
}

// Init makes p serve the blocked submitters of a pool.
func (p *PassedOver[J]) Init(line *poolimpl.Blocked[J]) {
	p.line = line
	line.OnPassedLeaving(p.remove)
}

// Admit offers the jobs of the blocked submitters to place, in order, until that has accepted n. It
// releases the submitter of each accepted job. Once place has refused
// a job, it must refuse those with the same key until Admit returns.
func (p *PassedOver[J]) Admit(n int, place func(*J) bool, sameKey func(a, b *J) bool) {
	i := 0 // in p.firsts; after those come the submitters that have never been passed over
	for n > 0 {
		s := p.line.Front()
		if i < len(p.firsts) {
			s = p.firsts[i]
		} else if p.last != nil {
			s = p.last.Next
		}
		switch {
		case s == nil:
			return
		case place(&s.Value.Job):
			p.line.AnswerTo(s, nil)
			n--
		case i < len(p.firsts):
			i++
		default:
			p.add(s, sameKey)
			i = len(p.firsts)
		}
	}
}

// add records that s has been passed over, at the end of the ring of its key.
func (p *PassedOver[J]) add(s *list.Node[poolimpl.Submitter[J]], sameKey func(a, b *J) bool) {
	p.serial++
	p.last = s
	for _, first := range p.firsts {
		if sameKey(&first.Value.Job, &s.Value.Job) {
			s.Value.SameKey = poolimpl.SameKey[J]{Ahead: first.Value.Ahead, Behind: first, Serial: p.serial}
			lastOfKey := first.Value.Ahead
			lastOfKey.Value.Behind = s
			first.Value.Ahead = s
			return
		}
	}
	s.Value.SameKey = poolimpl.SameKey[J]{Ahead: s, Behind: s, Serial: p.serial}
	p.firsts = append(p.firsts, s)
}

// remove forgets s, which is about to leave the line. If s was the first of its key, the next takes over.
func (p *PassedOver[J]) remove(s *list.Node[poolimpl.Submitter[J]]) {
	if p.last == s {
		p.last = s.Prev
	}
	ahead, behind := s.Value.Ahead, s.Value.Behind
	ahead.Value.Behind = behind
	behind.Value.Ahead = ahead
	i, isFirst := p.search(s)
	if !isFirst {
		return
	}
	p.firsts = slices.Delete(p.firsts, i, i+1)
	if behind != s {
		i, _ = p.search(behind)
		p.firsts = slices.Insert(p.firsts, i, behind)
	}
}

// search returns where s is, or belongs, in p.firsts.
func (p *PassedOver[J]) search(s *list.Node[poolimpl.Submitter[J]]) (index int, found bool) {
	return slices.BinarySearchFunc(p.firsts, s, func(a, b *list.Node[poolimpl.Submitter[J]]) int {
		return cmp.Compare(a.Value.Serial, b.Value.Serial)
	})
}
