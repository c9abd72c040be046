// Sum adds the numbers from 0 to 200,000 by divide and conquer, and prints 20000100000.
//
//	go run ./examples/generated/sum
package main

//go:generate go tool poolgen

import (
	"context"
	"fmt"
	"log"
)

const parts = 100

// span is the numbers from first up to, but not including, end.
type span struct{ first, end int64 }

// add splits a long span into parts, forks them all, and joins them in that order.
func add(s *sumScope, numbers span) (total int64) {
	length := numbers.end - numbers.first
	if length < parts {
		for n := numbers.first; n < numbers.end; n++ {
			total += n
		}
		return total
	}
	var forks [parts]sumFork
	for i := range int64(parts) {
		forks[i] = s.Fork(span{numbers.first + length*i/parts, numbers.first + length*(i+1)/parts})
	}
	for _, fork := range forks {
		total += fork.Join()
	}
	return total
}

func main() {
	pool, err := newSumPool()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = pool.Close() }()
	total, err := pool.Call(context.Background(), span{0, 200_001})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(total)
}
