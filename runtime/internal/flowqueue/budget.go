package flowqueue

// The budget is a bucket of weight that may go into debt. A run starts only while it is not in debt, and
// then takes all its weight, so that a heavy task never starves.

// chargeBudget takes the weight of a run that has just been filled.
func (q *Queue[V, K]) chargeBudget(r *Run[V, K]) {
	if !q.rules.WeightRate.IsLimited() {
		return
	}
	for _, t := range r.Tasks {
		r.charged += t.Weight // The sum cannot overflow, since that of all tasks does not.
	}
	q.budget.spend(q.rules.WeightRate, q.now, r.charged)
}

// Spend takes weight from the budget or, if that is negative, gives some back. Call Advance first.
func (q *Queue[V, K]) Spend(weight int64) {
	q.budget.spend(q.rules.WeightRate, q.now, weight)
	q.forgetAlarm()
}
