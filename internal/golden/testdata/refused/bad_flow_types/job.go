package badflowtypes

type Job struct {
	Body []byte
	Cost float64
}

func (Job) Run() error { return nil }

func one(Job) error           { return nil }
func many([]Job) error        { return nil }
func each([]Job) []error      { return nil }
func neverFails(Job)          {}
func retried(Job, error, int) {}
