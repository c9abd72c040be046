package badvalues

type Job struct{ ID int }

func run(Job) error { return nil }
