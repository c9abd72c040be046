package poolimpl

// InBackground calls step n times on a goroutine of its own, which termination waits for. The caller
// must hold the lock, and step runs without it.
func (l *Lifecycle) InBackground(n int, step func(i int)) {
	l.terminationHolds++
	go l.runBackgroundSteps(0, n, step, nil)
}

// FinishInBackground is InBackground for steps that each finish a task, so WaitIdle waits for them
// too.
func (l *Lifecycle) FinishInBackground(n int, step func(i int)) {
	if n > 0 {
		l.terminationHolds++
		l.activeOffWorkers++
		go l.runBackgroundSteps(0, n, step, func() { l.activeOffWorkers-- })
	}
}

// runBackgroundSteps is a goroutine that calls step for each number from next up to n. If a hook calls
// runtime.Goexit, a new goroutine goes on with the next number. At the end it calls last under the
// lock, unless that is nil, and releases a hold.
func (l *Lifecycle) runBackgroundSteps(next, n int, step func(i int), last func()) {
	l.report.SetProfileLabel()
	defer func() {
		if l.spec.Crash {
			Repanic(recover())
		}
		if next < n {
			go l.runBackgroundSteps(next, n, step, last)
			return
		}
		if last != nil {
			l.Lock()
			last()
			l.Unlock()
		}
		l.ReleaseHold()
	}()
	for next < n {
		current := next
		next++ // A step that ends the goroutine must not be repeated.
		step(current)
	}
}
