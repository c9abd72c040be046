package foreigntask

import (
	"context"
	"fmt"
	"runtime"

	"example.com/downstream/accepted/foreign_task/blob"
	"example.com/downstream/script"
	"github.com/poolgen/poolgen/runtime/pools"
)

var Scenarios = []script.Scenario{
	{Name: "the digests are those of FIPS 180", Run: func(s *script.Script) {
		ctx := context.Background()
		pool, err := NewDigestPool(pools.WithWorkers(1, 1))
		s.Must(err)
		s.Watch(pool)
		s.Do("Call abc", func() string { return hex(pool.Call(ctx, blob.Blob{Name: "abc", Data: []byte("abc")})) })
		s.Do("Submit and Get the zero Blob", func() string {
			future, err := pool.Submit(ctx, blob.Blob{})
			if err != nil {
				return script.Err(err)
			}
			return hex(future.Get(ctx))
		})
		s.Do("Close", func() string { return script.Err(pool.Close()) })
		s.Do("Call abc", func() string { return hex(pool.Call(ctx, blob.Blob{Name: "abc", Data: []byte("abc")})) })
	}},
	{Name: "the defaults", Run: func(s *script.Script) {
		pool, err := NewDigestPool()
		s.Must(err)
		stats, processors := pool.Stats(), runtime.GOMAXPROCS(0)
		s.Do("Name", pool.Name)
		s.Do("core and max are GOMAXPROCS", func() string { return fmt.Sprint(stats.Core == processors && stats.Max == processors) })
		s.Do("Close", func() string { return script.Err(pool.Close()) })
	}},
	{Name: "the constructor names an option that it refuses", Run: func(s *script.Script) {
		construct := func(label string, option pools.Option) {
			s.Do(label, func() string {
				_, err := NewDigestPool(option)
				return script.Err(err)
			})
		}
		construct("core above max", pools.WithWorkers(2, 1))
		construct("no worker", pools.WithWorkers(0, 0))
		construct("no capacity", pools.WithQueueCapacity(0))
		construct("one slot too many", pools.WithQueueCapacity(1<<24+1))
	}},
}

func hex(sum [32]byte, err error) string { return fmt.Sprintf("%x %s", sum, script.Err(err)) }
