package pools_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strconv"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/examplepool"
	"github.com/poolgen/poolgen/runtime/pools"
)

func parse(_ context.Context, text string) (int, error) {
	number, err := strconv.Atoi(text)
	return number, pools.Permanent(err)
}

// All the examples use the pool that poolgen generates from this spec. It names no
// handler, so the constructor takes one.
//
//	pools:
//	  Parse:
//	    task: string
//	    result: int
//	    workers: 4
//	    retry: {attempts: 3, backoff: 1ms}
func Example() {
	pool, err := examplepool.NewParsePool(parse)
	if err != nil {
		log.Fatal(err)
	}

	numbers, err := pool.InvokeAll(context.Background(), []string{"1", "2", "3"})
	fmt.Println(numbers, err)
	fmt.Println(pool.Close())
	// Output:
	// [1 2 3] <nil>
	// <nil>
}

func ExampleOption() {
	pool, err := examplepool.NewParsePool(parse, pools.WithName("ids"), pools.WithWorkers(8, 8))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pool.Name(), pool.Stats().Max)

	// The spec has no rate, so neither option is applied.
	err = pool.Configure(pools.WithWorkers(2, 2), pools.WithRate(5, time.Second, 1))
	fmt.Println(err)
	fmt.Println(pool.Stats().Max)
	// Output:
	// ids 8
	// pool ids: WithRate(5, 1s, 1): this pool's spec has no rate
	// 8
}

func ExampleItem() {
	pool, err := examplepool.NewParsePool(parse)
	if err != nil {
		log.Fatal(err)
	}

	texts := slices.Values([]string{"10", "ten", "12"})
	for item, err := range pool.Map(context.Background(), texts, 0) {
		if err != nil {
			fmt.Println(item.Index, "is no number:", item.Task)
			continue
		}
		fmt.Println(item.Index, "is", item.Result)
	}
	// Output:
	// 0 is 10
	// 1 is no number: ten
	// 2 is 12
}

func ExampleGroup() {
	pool, err := examplepool.NewParsePool(parse)
	if err != nil {
		log.Fatal(err)
	}

	group := pool.Group(context.Background())
	for _, text := range []string{"10", "ten", "12"} {
		group.Go(text)
	}
	fmt.Println(group.Wait())
	// Output:
	// strconv.Atoi: parsing "ten": invalid syntax
}

func ExampleIncompleteError() {
	pool, err := examplepool.NewParsePool(parse)
	if err != nil {
		log.Fatal(err)
	}

	// Nobody waits for these tasks, so it is Close that reports the failure.
	_, err = pool.ExecuteBatch(context.Background(), []string{"10", "ten", "12"})
	if err != nil {
		log.Fatal(err)
	}
	var incomplete *pools.IncompleteError
	if errors.As(pool.Close(), &incomplete) {
		fmt.Println(incomplete.Failed, "failed:", incomplete.First)
	}
	// Output:
	// 1 failed: strconv.Atoi: parsing "ten": invalid syntax
}

func ExamplePermanent() {
	pool, err := examplepool.NewParsePool(func(ctx context.Context, _ string) (int, error) {
		attempt := pools.Attempt(ctx)
		fmt.Println("attempt", attempt)
		if attempt == 1 {
			return 0, errors.New("connection reset")
		}
		return 0, pools.Permanent(errors.New("not found")) // so there is no third attempt
	})
	if err != nil {
		log.Fatal(err)
	}

	_, err = pool.Call(context.Background(), "10")
	fmt.Println(err)
	// Output:
	// attempt 1
	// attempt 2
	// not found
}

func ExampleThrottled() {
	pool, err := examplepool.NewParsePool(func(ctx context.Context, text string) (int, error) {
		if pools.Attempt(ctx) <= 5 {
			return 0, pools.Throttled(errors.New("too many requests"), time.Millisecond)
		}
		return strconv.Atoi(text)
	})
	if err != nil {
		log.Fatal(err)
	}

	// The five throttled runs spend none of the task's three attempts.
	fmt.Println(pool.Call(context.Background(), "10"))
	fmt.Println(pool.Stats().Retried)
	// Output:
	// 10 <nil>
	// 5
}

func ExampleDaily() {
	weekends := pools.Daily(2, 30, time.UTC, time.Saturday, time.Sunday)

	// A scheduled pool's ScheduleOn asks for the times in the same way.
	next := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)
	for range 3 {
		next = weekends.Next(next)
		fmt.Println(next.Format("Mon 2 Jan 15:04"))
	}
	// Output:
	// Sat 2 Jan 02:30
	// Sun 3 Jan 02:30
	// Sat 9 Jan 02:30
}
