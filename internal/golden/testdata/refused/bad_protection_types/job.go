package badprotectiontypes

type Job struct {
	ID   int
	Body []byte
	Cost float64
}

func neverFails(Job) {}
