package poolimpl

// list is a doubly linked list whose nodes belong to the caller, so that joining
// and leaving it allocate nothing.
type list[V any] struct {
	first, last *node[V]
	len         int
}

type node[V any] struct {
	value      V
	prev, next *node[V]
}

func (l *list[V]) pushLast(n *node[V]) {
	n.prev = l.last
	if l.last == nil {
		l.first = n
	} else {
		l.last.next = n
	}
	l.last = n
	l.len++
}

func (l *list[V]) pushFirst(n *node[V]) {
	n.next = l.first
	if l.first == nil {
		l.last = n
	} else {
		l.first.prev = n
	}
	l.first = n
	l.len++
}

func (l *list[V]) has(n *node[V]) bool { return n.prev != nil || l.first == n }

func (l *list[V]) remove(n *node[V]) {
	if n.prev == nil {
		l.first = n.next
	} else {
		n.prev.next = n.next
	}
	if n.next == nil {
		l.last = n.prev
	} else {
		n.next.prev = n.prev
	}
	n.prev, n.next = nil, nil
	l.len--
}
