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
	line   *poolimpl.Blocked[J]
	firsts []*list.Node[poolimpl.Submitter[J]] // by arrival; they had taken keys, so they are no more than the workers
	last   *list.Node[poolimpl.Submitter[J]]   // of all that were passed over
	serial uint64
}

// Init makes p serve the blocked submitters of a pool.
func (p *PassedOver[J]) Init(line *poolimpl.Blocked[J]) {
	p.line = line
	line.OnPassedLeaving(p.remove)
}

// Admit answers, with nil, the first n submitters whose jobs place admits. Once that has refused
// a job, it must refuse those with the same key until Admit returns.
func (p *PassedOver[J]) Admit(n int, place func(*J) bool, sameKey func(a, b *J) bool) {
	for i := 0; n > 0; {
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

func (p *PassedOver[J]) add(s *list.Node[poolimpl.Submitter[J]], sameKey func(a, b *J) bool) {
	p.serial++
	p.last = s
	for _, first := range p.firsts {
		if sameKey(&first.Value.Job, &s.Value.Job) {
			s.Value.SameKey = poolimpl.SameKey[J]{Ahead: first.Value.Ahead, Behind: first, Serial: p.serial}
			first.Value.Ahead.Value.Behind, first.Value.Ahead = s, s
			return
		}
	}
	s.Value.SameKey, p.firsts = poolimpl.SameKey[J]{Ahead: s, Behind: s, Serial: p.serial}, append(p.firsts, s)
}

// remove comes before s leaves the line.
func (p *PassedOver[J]) remove(s *list.Node[poolimpl.Submitter[J]]) {
	if p.last == s {
		p.last = s.Prev
	}
	ahead, behind := s.Value.Ahead, s.Value.Behind
	ahead.Value.Behind, behind.Value.Ahead = behind, ahead
	if i, isFirst := p.search(s); isFirst {
		if p.firsts = slices.Delete(p.firsts, i, i+1); behind != s {
			i, _ = p.search(behind)
			p.firsts = slices.Insert(p.firsts, i, behind)
		}
	}
}

func (p *PassedOver[J]) search(s *list.Node[poolimpl.Submitter[J]]) (index int, found bool) {
	return slices.BinarySearchFunc(p.firsts, s, func(a, b *list.Node[poolimpl.Submitter[J]]) int {
		return cmp.Compare(a.Value.Serial, b.Value.Serial)
	})
}
