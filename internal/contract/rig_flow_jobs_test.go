//go:build withpools

package contract

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

type trait func(*Job)

// job returns one whose key is the first letter of its name.
func job(name string, traits ...trait) Job {
	j := Job{Name: name, Key: name[:1]}
	for _, apply := range traits {
		apply(&j)
	}
	return j
}

func jobs(names string, traits ...trait) (list []Job) {
	for name := range strings.FieldsSeq(names) {
		list = append(list, job(name, traits...))
	}
	return list
}

// many returns n jobs of one key.
func many(key string, n int, traits ...trait) []Job {
	list := make([]Job, n)
	for i := range list {
		list[i] = job(fmt.Sprint(key, i), traits...)
	}
	return list
}

func takes(d time.Duration) trait               { return func(j *Job) { j.Takes = d } }
func fails(runs int) trait                      { return func(j *Job) { j.Fails = runs } }
func weighs(size int64) trait                   { return func(j *Job) { j.Size = size } }
func ranks(rank int) trait                      { return func(j *Job) { j.Rank = rank } }
func does(do func(context.Context) error) trait { return func(j *Job) { j.Do = do } }
func returns(err error) trait                   { return does(func(context.Context) error { return err }) }

func calls(do func()) trait {
	return does(func(context.Context) error {
		do()
		return nil
	})
}

// failsOnceWith makes the first attempt return err.
func failsOnceWith(err error) trait {
	return does(func(ctx context.Context) error {
		if pools.Attempt(ctx) == 1 {
			return err
		}
		return nil
	})
}

var alwaysFails = fails(pools.Unbounded)

func perform(ctx context.Context, j Job, run int) error {
	if j.Takes > 0 {
		select {
		case <-time.After(j.Takes):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if j.Do != nil {
		if err := j.Do(ctx); err != nil {
			return err
		}
	}
	if run <= j.Fails {
		return errFlaky
	}
	return nil
}

func namesOf(jobs []Job) (names []string) {
	for _, j := range jobs {
		names = append(names, j.Name)
	}
	return names
}

func workers(n int) pools.Option  { return pools.WithWorkers(n, n) }
func capacity(n int) pools.Option { return pools.WithQueueCapacity(n) }

type valueKey struct{}

func withValue(value string) context.Context {
	return context.WithValue(background, valueKey{}, value)
}

func valueOf(ctx context.Context) string {
	value, _ := ctx.Value(valueKey{}).(string)
	return value
}
