package badprotection

type Job struct{ ID, Size int }
