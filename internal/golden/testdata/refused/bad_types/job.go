package badtypes

import "example.com/downstream/refused/bad_types/store"

type Job struct{ Key store.Key }

func run(Job) error { return nil }
