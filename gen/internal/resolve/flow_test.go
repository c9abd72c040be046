package resolve_test

import "testing"

func TestBatchHandlers(t *testing.T) {
	const batch, conn = " | batch: 8", ` | workers: {state: "*Conn", start: dial}`
	checkPools(t, []poolCase{
		{`task: Job` + batch, "app: task=Job handler=passed+ctx+err"},
		{`task: Job | handler: all` + batch, "app: task=Job handler=all"},
		{`task: Job | handler: allFull | result: int | timeout: 1s` + batch, "app: task=Job result=int handler=allFull+ctx+err"},
		{`task: Job | handler: allNamed` + batch, "app: task=Job handler=allNamed+err"},
		{`task: Job | handler: allErrors | result: error` + batch, "app: task=Job result=error handler=allErrors"},
		{`task: Thunk | handler: allThunks` + batch, "app: task=Thunk handler=allThunks"},
		{`task: Job | handler: Service.handleAll` + batch, "app: task=Job receiver=*Service handler=receiver.handleAll+err"},
		{`task: Job | handler: allWithState | result: int` + batch + conn, "app: task=Job result=int state=*Conn handler=allWithState start=dial+ctx+err"},
		{`task: Job | handler: Conn.Insert | result: int` + batch + conn, "app: task=Job result=int state=*Conn handler=state.Insert+ctx+err start=dial+ctx+err"},
		{`task: Job | handler: allFull | result: int | hooks: {after: after, drop: Job.Log}` + batch, "app: task=Job result=int handler=allFull+ctx+err after=after+ctx drop=task.Log"},

		{`task: Job | handler: fails` + batch, "4:12: handler fails does not fit: found func(Job) error, wanted func([context.Context,] []Job) [error]; it takes one task, so make it take []Job, or remove batch"},
		{`task: Job | handler: all`, "4:12: handler all does not fit: found func([]Job), wanted func([context.Context,] Job) [error]; it takes a slice of tasks, so add `batch: 100` or another size, or make it take one Job"},
		{`task: Job | handler: all | kind: scheduled`, "4:12: handler all does not fit: found func([]Job), wanted func([context.Context,] Job) [error]"},
		{`task: Job | handler: allFull` + batch, "4:12: handler allFull does not fit: found func(context.Context, []Job) ([]int, error), wanted func([context.Context,] []Job) [error]; add `result: \"int\"`"},
		{`task: Job | handler: allToOne | result: int` + batch, "4:12: handler allToOne does not fit: found func([]Job) (int, error), wanted func([context.Context,] []Job) ([]int[, error])"},
		{`task: Job | handler: allToOne` + batch, "4:12: handler allToOne does not fit: found func([]Job) (int, error), wanted func([context.Context,] []Job) [error]"},
		{`task: Job | handler: allErrors` + batch, "4:12: handler allErrors does not fit: found func([]Job) []error, wanted func([context.Context,] []Job) [error]; to fail single tasks, declare the result as error and return a pools.BatchErrors"},
		{`task: Job | handler: allNamedErrors` + batch, "4:12: handler allNamedErrors does not fit: found func([]Job) Errors, wanted func([context.Context,] []Job) [error]; to fail single tasks, declare the result as error and return a pools.BatchErrors"},
		{`task: Job | handler: variadic` + batch, "4:12: handler variadic does not fit: found func(...Job), wanted func([context.Context,] []Job) [error]"},
		{`task: Job | handler: Job.Mutate` + batch, "4:12: Job.Mutate is a method of one task, but with batch the handler gets many: name a func([context.Context,] []Job) [error], or remove batch"},
		{`task: func()` + batch, "3:9: with no handler the task is called itself, so there is nothing to give a batch to: add `handler` with a func([context.Context,] []func()) [error], or remove batch"},
		{`task: Jbo | handler: all` + batch, "3:9: undefined: Jbo"},
	})
}

func TestRetry(t *testing.T) {
	hook := func(name string) string { return "task: Job | hooks: {retry: " + name + "} | retry: 3" }
	const passed = "handler=passed+ctx+err"
	checkPools(t, []poolCase{
		{`task: Job | handler: fails | retry: 3`, "app: task=Job handler=fails+err"},
		{`task: func() error | retry: 3`, "app: task=func() error handler=itself+err"},
		{hook("retrying"), "app: task=Job " + passed + " retry=retrying+ctx"},
		{hook("retryingAny"), "app: task=Job " + passed + " retry=retryingAny"},
		{hook("Job.Retrying"), "app: task=Job " + passed + " retry=task.Retrying"},
		{hook("Service.retrying"), "app: task=Job receiver=*Service " + passed + " retry=receiver.retrying"},

		{hook("report"), "4:18: hooks.retry report does not fit: found func(Job, error), wanted func([context.Context,] Job, error, time.Duration)"},
		{hook("retryingInt"), "4:18: hooks.retry retryingInt does not fit: found func(Job, error, int64), wanted func([context.Context,] Job, error, time.Duration)"},
		{`task: Job | handler: plain | retry: 3`, "4:12: retry has no effect unless the handler returns an error: make error the last result of plain, or remove retry"},
		{`task: Job | handler: all | retry: 3 | batch: 8`, "4:12: retry has no effect unless the handler returns an error: make error the last result of all, or remove retry"},
		{`task: Job | handler: fails | retry: 3 | result: error`, "4:12: retry has no effect unless the handler returns an error: make error the last result of fails, or remove retry"},
		{`task: func() | retry: 3`, "3:9: retry has no effect unless the task returns an error: make error its last result, or remove retry"},
	})
}

func TestWeight(t *testing.T) {
	by := func(name string) string { return "task: Job | weight: {by: " + name + "}" }
	const gives = "app: task=Job handler=passed+ctx+err weigh="
	checkPools(t, []poolCase{
		{by("value"), gives + "value"},
		{by("Job.Shard"), gives + "task.Shard"},
		{by("Job.Due"), gives + "field.Due"},
		{by("Job.Private"), gives + "field.Private"},

		{by("Job.Weight"), "4:16: weight.by gives float64, but a weight is an integer: name a function, method or field that gives one, such as a length in bytes"},
		{by("Job.Labels"), "4:16: weight.by gives []string, but a weight is an integer: name a function, method or field that gives one, such as a length in bytes"},
		{by("full"), "4:16: weight.by full does not fit: found func(context.Context, Job) (int, error), wanted func(Job) integer"},
	})
}

func TestTaskAsItsOwnKey(t *testing.T) {
	const (
		passed      = " handler=passed+ctx+err"
		addKey      = "; add the function, method or field that gives a task's key, as in `queue: {kind: keyed, by: Job.Account}`"
		addPriority = "; add the function, method or field that gives a task's priority, as in `queue: {kind: priority, by: Job.Rank}`"
	)
	checkPools(t, []poolCase{
		{`task: string | queue: keyed | kind: scheduled`, "app: task=string key=string" + passed},
		{`task: "*Job" | queue: keyed`, "app: task=*Job key=*Job" + passed},
		{`task: lib.ID | queue: priority`, "app: task=<m/lib/v2 lib>.ID key=<m/lib/v2 lib>.ID" + passed},
		{`task: float64 | queue: priority`, "app: task=float64 key=float64" + passed},

		{`task: Job | queue: keyed`, "3:9: with no queue.by the key is the task itself, Job, but a keyed queue needs a comparable type" + addKey},
		{`task: any | queue: keyed`, "3:9: with no queue.by the key is the task itself, any, but a key cannot hold an interface: comparing one can panic" + addKey},
		{`task: "[2]float32" | queue: keyed`, "3:9: with no queue.by the key is the task itself, [2]float32, which contains float32, but a key cannot hold a float or complex number: NaN never equals itself" + addKey},
		{`task: Job | queue: priority`, "3:9: with no queue.by the priority is the task itself, Job, but a priority queue needs an integer, a float, a string, or a type K with a method Compare(K) int" + addPriority},
		{`task: Jbo | queue: keyed`, "3:9: undefined: Jbo"},
	})
}

func TestBreakers(t *testing.T) {
	const perKey = " | queue: {kind: keyed, by: Job.Due} | per_key: {breaker: true}"
	checkPools(t, []poolCase{
		{`task: Job | handler: fails | breaker: true`, "app: task=Job handler=fails+err"},
		{`task: Job | handler: plain | breaker: false`, "app: task=Job handler=plain"},

		{`task: Job | handler: plain | breaker: true`, "4:12: breaker has no effect unless the handler returns an error: make error the last result of plain, or remove breaker"},
		{`task: Job | handler: plain` + perKey, "4:12: per_key.breaker has no effect unless the handler returns an error: make error the last result of plain, or remove per_key.breaker"},
		{`task: func() | breaker: true`, "3:9: breaker has no effect unless the task returns an error: make error its last result, or remove breaker"},
	})
}

func TestMergeKey(t *testing.T) {
	by := func(name string) string { return "task: Job | coalesce: {by: " + name + "}" }
	const (
		passed = " handler=passed+ctx+err"
		addBy  = "; add the function, method or field that tells which tasks are the same, as in `coalesce: {by: Job.ID}`"
	)
	checkPools(t, []poolCase{
		{`task: string | coalesce: first`, "app: task=string mergekey=string" + passed},
		{`task: string | coalesce: first | queue: keyed`, "app: task=string key=string" + passed},
		{by("value"), "app: task=Job mergekey=int" + passed + " mergeby=value"},
		{by("Job.Private"), "app: task=Job mergekey=int32 convertmerge" + passed + " mergeby=field.Private"},

		{by("Job.Labels"), "4:18: coalesce.by gives []string, but coalesce needs a comparable type"},
		{by("Job.Weight"), "4:18: coalesce.by gives float64, but a key cannot hold a float or complex number: NaN never equals itself"},
		{by("Job.Opaque"), "4:18: coalesce.by gives lib.opaque, which this package cannot name: return an exported or a basic type, or list a package with an alias of it under imports"},
		{by("full"), "4:18: coalesce.by full does not fit: found func(context.Context, Job) (int, error), wanted func(Job) K"},
		{`task: Job | coalesce: first`, "3:9: with no coalesce.by tasks merge by the task itself, Job, but coalesce needs a comparable type" + addBy},
		{`task: any | coalesce: first`, "3:9: with no coalesce.by tasks merge by the task itself, any, but a key cannot hold an interface: comparing one can panic" + addBy},
		{`task: Jbo | coalesce: first`, "3:9: undefined: Jbo"},
	})
}
