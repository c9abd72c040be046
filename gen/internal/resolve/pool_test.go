package resolve_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// poolCase is the keys of one pool in testdata/app.txtar, each on its own line
// from the third, and the outcome.
type poolCase struct {
	keys, want string
}

const appImports = `imports:
  in: m/a/model
  out: m/b/model
  unsafe: unsafe
  secret: m/lib/v2/internal/secret
  above: m/above
  tool: m/tool
  self: m/app
  gone: m/gone
  plain: m/a/model
`

func checkPools(t *testing.T, pools []poolCase) {
	t.Helper()
	archive, err := os.ReadFile("testdata/app.txtar")
	if err != nil {
		t.Fatal(err)
	}
	enter(t, string(archive))
	var cases []specCase
	for _, p := range pools {
		yaml := fmt.Sprintf("pools:\n Sum:\n  %s\n", strings.ReplaceAll(p.keys, " | ", "\n  "))
		if keys, ok := strings.CutSuffix(yaml, "  IMPORTS\n"); ok {
			yaml = keys + appImports
		}
		cases = append(cases, specCase{"app", yaml, p.want})
	}
	checkSpecs(t, "", cases)
}

func TestTypes(t *testing.T) {
	const passed = " handler=passed+ctx+err"
	checkPools(t, []poolCase{
		{`task: Job`, "app: task=Job" + passed},
		{`task: (Job) | result: "[size * 8]byte"`, "app: task=Job result=[size * 8]byte" + passed},
		{`task: "Batch[ lib.Item ]" | result: "map[kinds.Kind][]*time.Time"`,
			"app: task=Batch[<m/lib/v2 lib>.Item] result=map[<m/go-types kinds>.Kind][]*<time>.Time" + passed},
		{`task: in.In | result: out.Out | IMPORTS`, "app: task=<m/a/model model in>.In result=<m/b/model model out>.Out" + passed},
		{`task: "[unsafe.Sizeof(size)]byte" | IMPORTS`, "app: task=[<unsafe>.Sizeof(size)]byte" + passed},
		{`task: plain.In | IMPORTS`, "app: task=<m/a/model model plain>.In" + passed},
		{`task: sql.Row`, "app: task=<database/sql sql>.Row" + passed},
		{`task: lib.Public`, "app: task=<m/lib/v2 lib>.Public" + passed},
		{`task: "<-chan int" | result: "*SumFuture"`, "app: task=<-chan int result=*SumFuture" + passed},
		{`task: "struct {\n time time.Time\n\n n,\nm int\n}"`, "app: task=struct { time <time>.Time; n, m int }" + passed},
		{"task: \"struct{ A int `a:\\\"x  //y\\\"`; B int `1\\x012` }\"", "app: task=struct { A int `a:\"x  //y\"`; B int \"1\\x012\" }" + passed},
		{`task: "interface{ io.Reader; Close(\n) error }"`, "app: task=interface { <io>.Reader; Close() error }" + passed},

		{`task: Jbo`, "3:9: undefined: Jbo"},
		{`task: Jbo | result: size | handler: ful`, "3:9: undefined: Jbo\n4:11: size (constant) is not a type\n5:12: undefined: ful"},
		{`task: Batch`, "3:9: cannot use generic type Batch[T any] without instantiation"},
		{`task: Number`, "3:9: cannot use type Number outside a type constraint: interface contains type constraints"},
		{`task: lib.private`, "3:9: name private not exported by package lib"},
		{`task: lib.Nope`, "3:9: undefined: lib.Nope"},
		{`task: Broken`, "3:9: the declaration of Broken has an error: types.go:42:13: undefined: Missing"},
		{`task: Special`, "3:9: undefined: Special; it is declared in special.go, which build constraints exclude: add `build: \"special\"`, or see -tags"},
		{`task: Fixture`, "3:9: undefined: Fixture; it is declared in app_test.go, and a pool cannot depend on a test file"},
		{`task: C.int`, "3:9: cgo lets only a file that imports \"C\" refer to C: declare a Go name there, as in `type Job = C.int`, and use that"},
		{`task: rand.Rand`, "3:9: rand is ambiguous, since this package's files import several packages by that name: add `imports: {rand: crypto/rand}` or `imports: {rand: math/rand}`"},
		{`task: pb.Row`, "3:9: undefined: pb; if it is a package, add `imports: {pb: its/import/path}`"},
		{`task: secret.Code | IMPORTS`, "8:11: cannot import m/lib/v2/internal/secret: it is internal, and out of the reach of m/app"},
		{`task: above.T | IMPORTS`, "9:10: cannot import m/above: it imports this package, which would make a cycle"},
		{`task: tool.T | IMPORTS`, "10:9: cannot import m/tool: it is a program"},
		{`task: "map[self.Job]self.Job" | IMPORTS`, "11:9: cannot import m/app: it is this package, whose names need no qualifier"},
	})
}

func TestHandlers(t *testing.T) {
	checkPools(t, []poolCase{
		{`task: Job | handler: plain | kind: scheduled`, "app: task=Job handler=plain"},
		{`task: Job | handler: full | result: int | timeout: 1s`, "app: task=Job result=int handler=full+ctx+err"},
		{`task: Job | handler: value | result: int`, "app: task=Job result=int handler=value"},
		{`task: Job | handler: fails`, "app: task=Job handler=fails+err"},
		{`task: Job | handler: variable`, "app: task=Job handler=variable"},
		{`task: Job | handler: service.handle`, "app: task=Job handler=service.handle"},
		{`task: lib.Item | handler: lib.Handle`, "app: task=<m/lib/v2 lib>.Item handler=<m/lib/v2 lib>.Handle"},
		{`task: lib.ID | handler: "generic[lib.ID]"`, "app: task=<m/lib/v2 lib>.ID handler=generic[<m/lib/v2 lib>.ID]"},
		{`task: io.ReadCloser | handler: read`, "app: task=<io>.ReadCloser handler=read"},

		// Types that look like the optional parts.
		{`task: Job | handler: fails | result: error`, "app: task=Job result=error handler=fails"},
		{`task: Job | handler: both | result: error`, "app: task=Job result=error handler=both+err"},
		{`task: context.Context | handler: onlyCtx`, "app: task=<context>.Context handler=onlyCtx"},
		{`task: context.Context | handler: twoCtx`, "app: task=<context>.Context handler=twoCtx+ctx"},
		{`task: Job | handler: fails | result: any`, "4:12: handler fails does not fit: found func(Job) error, wanted func([context.Context,] Job) (any[, error])"},

		// Methods.
		{`task: Job | handler: Job.Run | result: int`, "app: task=Job result=int handler=task.Run+ctx+err"},
		{`task: "*Job" | handler: Job.Run | result: int`, "app: task=*Job result=int handler=task.Run+ctx+err"},
		{`task: Job | handler: (*Job).Mutate`, "app: task=Job handler=task.Mutate"},
		{`task: Job | handler: Job.Process`, "app: task=Job handler=task.Process"},
		{`task: Job | handler: Job.ViaAlias`, "app: task=Job handler=task.ViaAlias"},
		{`task: Runner | handler: Runner.Run`, "app: task=Runner handler=task.Run"},
		{`task: lib.Item | handler: lib.Item.Process`, "app: task=<m/lib/v2 lib>.Item handler=task.Process"},
		{`task: Job | handler: (*Service).handle`, "app: task=Job receiver=*Service handler=receiver.handle"},
		{`task: Job | handler: Service.handle`, "app: task=Job receiver=*Service handler=receiver.handle"},
		{`task: Job | handler: Service.note`, "app: task=Job receiver=Service handler=receiver.note"},
		{`task: Job | handler: Service.note | hooks: {before: Service.handle}`, "app: task=Job receiver=*Service handler=receiver.note before=receiver.handle"},
		{`task: int | handler: "(*Cache[int]).Load"`, "app: task=int receiver=*Cache[int] handler=receiver.Load"},
		{`task: Job | handler: Service.note | hooks: {terminated: Other.done}`, "5:23: Other.done needs a receiver of type Other, but the constructor already takes Service, and a pool has at most one"},
		{`task: Job | handler: Service.nope`, "4:12: Service has no method or field nope"},
		{`task: lib.Item | handler: lib.Item.unexported`, "4:12: unexported is not exported by package lib"},
		{`task: "*Runner" | handler: Runner.Run`, "4:12: Runner.Run cannot be called on *Runner, a pointer to an interface"},
		{`task: Job | handler: Job.Callback`, "4:12: Job.Callback is a field: only queue.by, coalesce.by and weight.by can name one, and only of the task"},

		// Tasks that are functions.
		{`task: func()`, "app: task=func() handler=itself"},
		{`task: Thunk | result: int | timeout: 1s`, "app: task=Thunk result=int handler=itself+ctx+err"},
		{`task: func(*Conn) error | workers: {state: "*Conn", start: dial}`, "app: task=func(*Conn) error state=*Conn handler=itself+err start=dial+ctx+err"},
		{`task: Thunk`, "3:9: with no handler the task is called itself, but it does not fit: found func(context.Context) (int, error), wanted func([context.Context]) [error]; add `result: \"int\"`"},

		// Fork/join.
		{`task: Job | handler: sum | result: int | kind: forkjoin | timeout: 1s`, "app: task=Job result=int handler=sum"},
		{`task: Job | handler: full | result: int | kind: forkjoin`, "4:12: handler full does not fit: found func(context.Context, Job) (int, error), wanted func(*SumScope, Job) (int[, error])"},

		{`task: Job | handler: plain | timeout: 1s`, "5:12: timeout has no effect unless the handler takes a ctx: make context.Context its first parameter, or remove timeout"},
		{`task: "*Job" | handler: plain`, "4:12: handler plain does not fit: found func(Job), wanted func([context.Context,] *Job) [error]"},
		{`task: Job | handler: concrete`, "4:12: handler concrete does not fit: found func(Job) *myError, wanted func([context.Context,] Job) [error]"},
		{`task: "[]Job" | handler: variadic`, "4:12: handler variadic does not fit: found func(...Job), wanted func([context.Context,] []Job) [error]"},
		{`task: Job | handler: generic`, "4:12: generic is generic: give all its type arguments in brackets"},
		{`task: Job | handler: Job`, "4:12: Job is not a function"},
		{`task: int | handler: println`, "4:12: println is built in: wrap it in a function of your own"},
	})
}

func TestStateAndHooks(t *testing.T) {
	const conn = ` | workers: {state: "*Conn", start: dial}`
	checkPools(t, []poolCase{
		{`task: Job | handler: withState | workers: {state: "*Conn", start: dial, stop: hangUp}`, "app: task=Job state=*Conn handler=withState+ctx start=dial+ctx+err stop=hangUp"},
		{`task: Job | result: int | handler: Conn.Query | workers: {state: "*Conn", start: Service.dial, stop: (*Conn).Close}`,
			"app: task=Job result=int state=*Conn receiver=Service handler=state.Query+ctx+err start=receiver.dial stop=state.Close+err"},
		{`task: Job | handler: Job.Use` + conn, "app: task=Job state=*Conn handler=task.Use start=dial+ctx+err"},
		{`task: Job | workers: {start: nothing, stop: nothing}`, "app: task=Job handler=passed+ctx+err start=nothing stop=nothing"},
		{`task: Job | result: int | policy: custom | hooks: {before: plain, after: after, error: report, drop: Job.Log, reject: fails, terminated: nothing}`,
			"app: task=Job result=int handler=passed+ctx+err before=plain after=after+ctx error=report drop=task.Log reject=fails+err terminated=nothing"},
		{`task: Job | hooks: {before: trace}`, "app: task=Job handler=passed+ctx+err before=trace+ctx+amends"},
		{`task: Job | hooks: {before: trace} | handler: plain`, "app: task=Job handler=plain before=trace+ctx+amends"},
		{`task: Job | hooks: {after: report}`, "app: task=Job handler=passed+ctx+err after=report"},

		{`task: Job | handler: plain` + conn, "4:12: handler plain does not fit: found func(Job), wanted func([context.Context,] *Conn, Job) [error]"},
		{`task: Job | workers: {state: Conn, start: dial, stop: onlyCtx}`,
			"4:33: workers.start dial does not fit: found func(context.Context) (*Conn, error), wanted func([context.Context]) (Conn[, error])\n" +
				"4:45: workers.stop onlyCtx does not fit: found func(context.Context), wanted func(Conn) [error]"},
		{`task: Job | hooks: {before: fails}`, "4:19: hooks.before fails does not fit: found func(Job) error, wanted func([context.Context,] Job) or func(context.Context, Job) context.Context"},
		{`task: Job | hooks: {before: traceAnew}`, "4:19: hooks.before traceAnew does not fit: found func(Job) context.Context, wanted func([context.Context,] Job) or func(context.Context, Job) context.Context"},
		{`task: Job | hooks: {before: traceOrFail}`, "4:19: hooks.before traceOrFail does not fit: found func(context.Context, Job) (context.Context, error), wanted func([context.Context,] Job) or func(context.Context, Job) context.Context"},
		{`task: Job | hooks: {before: trace} | batch: 8`, "4:19: hooks.before trace returns a context, but the tasks of a batch share one: remove that result, or batch"},
		{`task: Job | hooks: {after: report} | result: int`, "4:18: hooks.after report does not fit: found func(Job, error), wanted func([context.Context,] Job, int, error)"},
		{`task: Job | hooks: {reject: plain} | policy: custom`, "4:19: hooks.reject plain does not fit: found func(Job), wanted func([context.Context,] Job) error"},
		{`task: Job | hooks: {terminated: onlyCtx}`, "4:23: hooks.terminated onlyCtx does not fit: found func(context.Context), wanted func()"},
		{`task: Job | hooks: {terminated: Job.Mutate}`, "4:23: Job.Mutate is a method of the task, but hooks.terminated is called without one"},
		{`task: Job | hooks: {terminated: Conn.Close}` + conn, "4:23: Conn.Close is a method of the worker's state, but hooks.terminated is called without one"},
	})
}

func TestKeys(t *testing.T) {
	by := func(kind, by string) string { return fmt.Sprintf("task: Job | queue: {by: %s, kind: %s}", by, kind) }
	gives := func(key, by string) string { return "app: task=Job key=" + key + " handler=passed+ctx+err by=" + by }
	checkPools(t, []poolCase{
		{by("priority", "value"), gives("int", "value")},
		{by("priority", "Job.Shard"), gives("uint8", "task.Shard")},
		{by("priority", "Job.Due"), gives("<time>.Duration", "field.Due")},
		{by("priority", "Job.Weight"), gives("float64", "field.Weight")},
		{by("keyed", "Job.Pair"), gives("[2]struct { A int; B int }", "field.Pair")},
		{by("keyed", "Job.Ref"), gives("*float64", "field.Ref")},
		{by("keyed", "Job.Public"), gives("<m/lib/v2 lib>.Public", "field.Public")},
		{by("keyed", "Job.Hidden"), gives("<m/lib/v2 lib>.ID", "field.Hidden")},
		{by("keyed", "Job.Boxed"), gives("<m/lib/v2 lib>.Box[<m/lib/v2 lib>.ID]", "field.Boxed")},
		{by("keyed", "Job.Private"), gives("int32 convert", "field.Private")},
		{by("priority", "Job.Secret"), gives("<m/lib/v2 lib>.Public", "field.Secret")},

		{by("keyed", "Job.Opaque"), "4:15: queue.by gives lib.opaque, which this package cannot name: return an exported or a basic type, or list a package with an alias of it under imports"},
		{by("keyed", "Job.Bad"), "4:15: queue.by gives lib.Box[lib.private], which this package cannot name: return an exported or a basic type, or list a package with an alias of it under imports"},
		{by("keyed", "Job.Anon"), "4:15: queue.by gives struct{n int}, which this package cannot name: return an exported or a basic type, or list a package with an alias of it under imports"},
		{by("priority", "Job.Ref"), "4:15: queue.by gives *float64, but a priority queue needs an integer, a float, a string, or a type K with a method Compare(K) int"},
		{by("keyed", "Job.Labels"), "4:15: queue.by gives []string, but a keyed queue needs a comparable type"},
		{by("keyed", "Job.Weight"), "4:15: queue.by gives float64, but a key cannot hold a float or complex number: NaN never equals itself"},
		{by("keyed", "Job.Point"), "4:15: queue.by gives struct{Axes [2]float32}, which contains float32, but a key cannot hold a float or complex number: NaN never equals itself"},
		{by("keyed", "Job.Dotted"), "4:15: queue.by gives dotted.Dotted, which contains float64, but a key cannot hold a float or complex number: NaN never equals itself"},
		{by("keyed", "Job.Reader"), "4:15: queue.by gives io.Reader, but a key cannot hold an interface: comparing one can panic"},
		{by("keyed", "full"), "4:15: queue.by full does not fit: found func(context.Context, Job) (int, error), wanted func(Job) K"},
		{by("keyed", "Conn.seed"), "4:15: Conn.seed is a field: only queue.by, coalesce.by and weight.by can name one, and only of the task"},
	})
}

func TestPrioritiesByCompare(t *testing.T) {
	own := func(task string) string { return fmt.Sprintf("task: %q | queue: priority", task) }
	compares := func(task string) poolCase {
		return poolCase{own(task), fmt.Sprintf("app: task=%[1]s key=%[1]s compares handler=passed+ctx+err", task)}
	}
	refused := func(task, hint string) poolCase {
		return poolCase{own(task), "3:9: with no queue.by the priority is the task itself, " + task +
			", but a priority queue needs an integer, a float, a string, or a type K with a method Compare(K) int" + hint +
			"; add the function, method or field that gives a task's priority, as in `queue: {kind: priority, by: Job.Rank}`"}
	}
	checkPools(t, []poolCase{
		{"task: Job | queue: {kind: priority, by: deadline}", "app: task=Job key=<time>.Time compares handler=passed+ctx+err by=deadline"},
		{"task: Job | queue: {kind: keyed, by: deadline}", "app: task=Job key=<time>.Time handler=passed+ctx+err by=deadline"},
		{own("level"), "app: task=level key=level handler=passed+ctx+err"},
		compares("version"), compares("*byPointer"), compares("ranked"), compares("Pair[int]"),
		refused("byPointer", ", as *byPointer is"),
		refused("mixed", ", whose receiver is a K and not a pointer to one"),
		refused("loose", ""), refused("sign", ""), refused("stamped", ""),
	})
}
