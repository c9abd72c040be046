package badcombinations

type Job struct{ ID int }

type TakenPool struct{}

func run(Job) error { return nil }

func spill(Job) error { return nil }
