package nametaken

type Job struct{ ID int }

func run(Job) error { return nil }

type WorkFuture struct{}
