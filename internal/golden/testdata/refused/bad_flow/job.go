package badflow

type Job struct{ ID, Size int }
