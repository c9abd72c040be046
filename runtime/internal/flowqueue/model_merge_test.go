package flowqueue

func (m *model) mayMerge(a, b *job) bool {
	if a.key != b.key || a.periodic || b.periodic {
		return false
	}
	return m.rules.Coalesce || a.group != 0 && a.group == b.group
}

// mergeTarget returns the task that a new task j merges with, or nil.
func (m *model) mergeTarget(j *job) *job {
	for _, other := range m.active {
		if m.rules.JoinsRunning && !other.sealed && m.mayMerge(j, other) {
			return other
		}
	}
	return m.waitingMergeTarget(j)
}

// waitingMergeTarget returns the waiting task that j merges with, or nil.
func (m *model) waitingMergeTarget(j *job) *job {
	for _, other := range m.waiting {
		if !other.sealed && m.mayMerge(j, other) {
			return other
		}
	}
	return nil
}
