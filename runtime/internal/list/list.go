package list

// List is a doubly linked list whose nodes belong to the caller, so that joining
// and leaving it allocate nothing.
type List[V any] struct {
	First, Last *Node[V]
	Len         int
}

// Node is an element of at most one List. Prev and Next are nil while it is in none.
type Node[V any] struct {
	Value      V
	Prev, Next *Node[V]
}

// PushLast adds n, which must be in no list, at the end.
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

// PushFirst adds n, which must be in no list, at the front.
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

// Has reports whether n is in l. It must not be in another list.
func (l *List[V]) Has(n *Node[V]) bool { return n.Prev != nil || l.First == n }

// Remove takes out n, which must be in l.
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
