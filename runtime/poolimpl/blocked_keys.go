package poolimpl

import (
	"cmp"
	"slices"
)

// passedOver is the blocked submitters of a keyed pool whose keys Admit has found taken. They are
// the front of the line. Only the first of each key is asked again, so that a crowd which waits
// for one key costs no more than one submitter does.
type passedOver[J any] struct {
	firsts []*node[submitter[J]] // by arrival; they had taken keys, so they are no more than the workers
	last   *node[submitter[J]]   // of all that were passed over
	serial uint64
}

// kin joins those with one key in a ring, by arrival. It is zero for the other submitters.
type kin[J any] struct {
	ahead, behind *node[submitter[J]]
	serial        uint64
}

// Admit answers, with nil, the first n submitters whose jobs place admits. Once that has refused
// a job, it must refuse those with the same key until Admit returns.
func (b *Blocked[J]) Admit(n int, place func(*J) bool, sameKey func(a, b *J) bool) {
	for i := 0; n > 0; {
		s := b.waiting.first
		if i < len(b.passed.firsts) {
			s = b.passed.firsts[i]
		} else if b.passed.last != nil {
			s = b.passed.last.next
		}
		switch {
		case s == nil:
			return
		case place(&s.value.job):
			b.remove(s)
			s.value.answer <- nil
			n--
		case i < len(b.passed.firsts):
			i++
		default:
			b.passed.add(s, sameKey)
			i = len(b.passed.firsts)
		}
	}
}

func (p *passedOver[J]) add(s *node[submitter[J]], sameKey func(a, b *J) bool) {
	p.serial++
	p.last = s
	for _, first := range p.firsts {
		if sameKey(&first.value.job, &s.value.job) {
			s.value.kin = kin[J]{first.value.ahead, first, p.serial}
			first.value.ahead.value.behind, first.value.ahead = s, s
			return
		}
	}
	s.value.kin, p.firsts = kin[J]{s, s, p.serial}, append(p.firsts, s)
}

// remove comes before s leaves the line.
func (p *passedOver[J]) remove(s *node[submitter[J]]) {
	if p.last == s {
		p.last = s.prev
	}
	ahead, behind := s.value.ahead, s.value.behind
	ahead.value.behind, behind.value.ahead = behind, ahead
	if i, isFirst := p.search(s); isFirst {
		if p.firsts = slices.Delete(p.firsts, i, i+1); behind != s {
			i, _ = p.search(behind)
			p.firsts = slices.Insert(p.firsts, i, behind)
		}
	}
}

func (p *passedOver[J]) search(s *node[submitter[J]]) (index int, found bool) {
	return slices.BinarySearchFunc(p.firsts, s, func(a, b *node[submitter[J]]) int {
		return cmp.Compare(a.value.serial, b.value.serial)
	})
}
