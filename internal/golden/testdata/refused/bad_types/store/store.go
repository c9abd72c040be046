package store

type Key string

type row struct{}
