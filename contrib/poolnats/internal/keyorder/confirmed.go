package keyorder

import "slices"

// confirmedTasks is a ring of the last maxHeld tasks whose acknowledgements the server has confirmed.
// That is enough to recognise a redelivery that was in transit: later deliveries arrive behind it, so
// only the tasks that were already held can be confirmed meanwhile.
type confirmedTasks struct {
	ids    []taskID
	oldest int // the index to overwrite next, once the ring is full
}

type taskID struct{ streamSeq, storedAt uint64 }

func (t *task) id() taskID { return taskID{t.StreamSeq, t.StoredAt} }

func (c *confirmedTasks) add(t *task) {
	if len(c.ids) < maxHeld {
		c.ids = append(c.ids, t.id())
		return
	}
	c.ids[c.oldest] = t.id()
	c.oldest = (c.oldest + 1) % maxHeld
}

func (c *confirmedTasks) has(t *task) bool { return slices.Contains(c.ids, t.id()) }
