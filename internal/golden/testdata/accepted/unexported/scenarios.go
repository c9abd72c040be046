package unexported

import (
	stdcontext "context"
	"fmt"

	"example.com/downstream/script"
)

var Scenarios = []script.Scenario{
	{Name: "without a result, calls and futures give only an error", Run: func(s *script.Script) {
		ctx := stdcontext.Background()
		pool, err := newSendMailPool(s.Logging())
		s.Must(err)
		s.Watch(pool)
		a, b, c, d := &letter{s.Task("a")}, &letter{s.Task("b")}, &letter{s.Task("c")}, &letter{s.Task("d")}

		var future *sendMailFuture
		s.Act("Submit a", func() {
			future, err = pool.Submit(ctx, a)
			s.Must(err)
		})
		s.Do("Get a", func() string { return script.Err(future.Get(ctx)) })
		s.Do("Call b", func() string { return script.Err(pool.Call(ctx, b)) })
		s.Do("Execute c", func() string { return script.Err(pool.Execute(ctx, c)) })
		s.Do("Execute d", func() string { return script.Err(pool.Execute(ctx, d)) })
		s.Do("Cancel a", func() string { return fmt.Sprint(future.Cancel()) })
		s.Finish("a")
		s.Fail("b")
		s.Do("Execute d", func() string { return script.Err(pool.Execute(ctx, d)) })
		s.Do("ShutdownNow hands back the pointer to d", func() string {
			letters := pool.ShutdownNow()
			return fmt.Sprint(len(letters) == 1 && letters[0] == d)
		})
		s.Fail("c")
	}},
}
