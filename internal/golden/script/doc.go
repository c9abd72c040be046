// Package script drives a generated pool one step at a time and writes down what can be observed.
//
// A scenario runs in a testing/synctest bubble. After each step it waits until every goroutine is
// blocked, then writes the call's outcome, what else happened (sorted, since it happened
// concurrently) and the pool's Stats without the fields that are zero:
//
//	> Finish a
//	    c starts
//	    earlier Execute e: ok
//	    | Running workers=2 largest=2 active=2 queued=2 accepted=5 completed=1
//
// A [Task] blocks until the scenario ends it, so the order of starts shows in the order of steps.
package script
