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

// shortSpan is the most numbers that are added in one loop.
const shortSpan = 100

// span is the numbers from first up to, but not including, end.
type span struct{ first, end int64 }

// add halves a long span, and leaves it to the pool which halves are worth another worker.
func add(s *sumScope, numbers span) (total int64) {
	if numbers.end-numbers.first <= shortSpan {
		for n := numbers.first; n < numbers.end; n++ {
			total += n
		}
		return total
	}
	middle := numbers.first + (numbers.end-numbers.first)/2
	lower, upper := s.Both(span{numbers.first, middle}, span{middle, numbers.end})
	return lower + upper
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
