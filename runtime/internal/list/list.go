package list

// List is a doubly linked list whose nodes belong to the caller, so that joining
// and leaving it allocate nothing.
type List[V any] struct {
	First, Last *Node[V]
	Len         int
}

type Node[V any] struct {
	Value      V
	Prev, Next *Node[V]
}

func (l *List[V]) PushLast(n *Node[V]) {
	n.Prev = l.Last
	if l.Last == nil {
		l.First = n
	} else {
		l.Last.Next = n
	}
	l.Last = n
	l.Len++
}

func (l *List[V]) PushFirst(n *Node[V]) {
	n.Next = l.First
	if l.First == nil {
		l.Last = n
	} else {
		l.First.Prev = n
	}
	l.First = n
	l.Len++
}

func (l *List[V]) Has(n *Node[V]) bool { return n.Prev != nil || l.First == n }

func (l *List[V]) Remove(n *Node[V]) {
	if n.Prev == nil {
		l.First = n.Next
	} else {
		n.Prev.Next = n.Next
	}
	if n.Next == nil {
		l.Last = n.Prev
	} else {
		n.Next.Prev = n.Prev
	}
	n.Prev, n.Next = nil, nil
	l.Len--
}
