package resolve

// resolveMergeKey resolves coalesce.by and the type that it returns.
func (r *poolResolver) resolveMergeKey(want signature) {
	if !r.pool.Spec.HasMergeKey() {
		return
	}
	text := r.pool.Spec.Flow.Coalesce.By
	if !text.IsSet() {
		r.useTaskAsMergeKey()
		return
	}
	by, found := r.functionAndType(text, want)
	if by == nil {
		return
	}
	key := found.Results().At(0).Type()
	if problem := r.equalityProblem(key, "coalesce"); problem != "" {
		r.failf(text.Pos, "coalesce.by gives %s, %s", r.show(key), problem)
		return
	}
	r.pool.MergeBy = by
	r.pool.MergeKey, r.pool.ConvertMergeKey = r.spellKey(key, want.key, text.Pos)
}

// useTaskAsMergeKey makes equal tasks merge, in a pool that has neither keys nor coalesce.by.
func (r *poolResolver) useTaskAsMergeKey() {
	if problem := r.equalityProblem(r.task, "coalesce"); problem != "" {
		r.failf(r.pool.Spec.Task.Pos, "with no coalesce.by tasks merge by the task itself, %s, %s; add the function, method or field that tells which tasks are the same, as in `coalesce: {by: Job.ID}`",
			r.show(r.task), problem)
		return
	}
	r.pool.MergeKey = r.pool.Task
}
