package badsignatures

import "context"

type Job struct{ ID int }

const limit = 3

func takesPointer(*Job)                {}
func contextLast(Job, context.Context) {}
func takesTwo(Job, int)                {}
func returnsInt(Job) (int, error)      { return 0, nil }
func returnsNothing(Job)               {}
func errorFirst(Job) (error, int)      { return nil, 0 }
