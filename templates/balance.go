package templates

// dispatchLocked moves the task that starts next into job, and reports whether there was one.
func (p *XPool) dispatchLocked(job *xPoolJob) bool {
	return seam.Dispatch(p, job)
}

// balanceLocked restores the invariants after a change: it gives tasks to free workers, admits
// the blocked submitters that now fit, and wakes those who wait for idleness or termination.
func (p *XPool) balanceLocked() {
	p.base.BalanceLoans()
	seam.AssignWork(p)
	seam.AdmitBlocked(p)
	p.base.CheckIdleAndTerminate()
}
