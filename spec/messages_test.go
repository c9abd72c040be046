package spec

import (
	"encoding/binary"
	"strings"
	"testing"
)

func TestShapeErrors(t *testing.T) { checkDiagnostics(t, shapeErrors) }

func TestValueErrors(t *testing.T) { checkDiagnostics(t, valueErrors) }

func TestGoErrors(t *testing.T) { checkDiagnostics(t, goErrors) }

func TestNameErrors(t *testing.T) { checkDiagnostics(t, nameErrors) }

func TestCombinations(t *testing.T) { checkDiagnostics(t, combinations) }

func TestWarnings(t *testing.T) { checkDiagnostics(t, warnings) }

func TestSyntaxErrors(t *testing.T) { checkDiagnostics(t, syntaxErrors) }

func TestLongNameIsRefused(t *testing.T) {
	name := strings.Repeat("a", 200)
	checkDiagnostics(t, []diagnosed{{"pools: {" + name + ": {task: Job}}", `1:9: pool name "` + name[:80] + `..." gives a file name longer than 200 bytes; shorten it`}})
}

var shapeErrors = []diagnosed{
	{"", "1:1: the spec is empty; add a pool, such as pools: {Resize: {task: Job}}"},
	{"# nothing\n---\n", "1:1: the spec is empty; add a pool, such as pools: {Resize: {task: Job}}"},
	{"- a", "1:1: the spec must be a map, not a list; write it like pools: {Resize: {task: Job}}"},
	{"version: 1", "1:1: the spec has no pools; add some, such as pools: {Resize: {task: Job}}"},
	{"pools:", "1:1: pools has no value; write one, such as pools: {Resize: {task: Job}}"},
	{"pools: {}", "1:1: the spec has no pools; add some, such as pools: {Resize: {task: Job}}"},
	{"pool: {P: {task: Job}}", `1:1: unknown key "pool" in the spec; did you mean pools?`},
	{"pools: {P: Job}", `1:12: a pool must be a map, not "Job"; write it like {task: Job}`},
	{"pools: {P: }", "1:9: a pool has no value; write one, such as {task: Job}, or remove the key"},
	{"pools: {P: {result: R}}", `1:9: pool "P" has no task; add the Go type of its tasks, such as task: Job`},
	{"pools: {P: {taks: Job}}", `1:13: unknown key "taks" in a pool; did you mean task?`},
	{"pools: {P: {task:Job}}", `1:13: unknown key "task:Job" in a pool; put a space after the colon`},
	{"pools: {P: {task: Job}}\n---\npools: {P: {task: Job}}", "3:1: a second YAML document starts here, and a spec has only one; remove the --- and put every pool under one pools key"},
	{"pools: {P: {task: Job}}\ndefaults: &d {workers: 4}", `2:1: unknown key "defaults" in the spec; to share settings, put the anchor on the first pool that has them`},
	{"pools: {P: {task: Job}}\nResize: {task: Job}", `2:1: unknown key "Resize" in the spec; if it is a pool, indent it under pools`},
	{"pools: {P: {task: Job}}\nworkers: 4", `2:1: unknown key "workers" in the spec; it belongs directly under a pool's name`},
	{onePool("colour: red"), `4:5: unknown key "colour" in a pool; use kind, preset, doc, task, result, handler, workers, queue, policy, timeout, panic, hooks, timings, inspect, schedule, retry, rate, per_key, coalesce, batch, weight, pause or breaker`},
	{onePool("corePoolSize: 4"), `4:5: unknown key "corePoolSize" in a pool; poolgen calls it core, under a pool's workers`},
	{onePool("workers: {maximumPoolSize: 4, keepAliveTime: 1s}"), `4:15: unknown key "maximumPoolSize" in workers; poolgen calls it max
4:35: unknown key "keepAliveTime" in workers; poolgen calls it keep_alive`},
	{onePool("capacity: 4"), `4:5: unknown key "capacity" in a pool; it belongs under a pool's queue`},
	{onePool("package: p"), `4:5: unknown key "package" in a pool; it belongs at the top level`},
	{onePool("Task: Job"), `4:5: key "Task" repeats "task" on line 3; keep one of them`},
	{onePool("workers: {keep_alive: 1s, keepAlive: 2s}"), `4:31: key "keepAlive" repeats "keep_alive" on line 4; keep one of them`},
	{onePool("workers:\nqueue: ~\nresult: ''"), `4:5: workers has no value; write one, such as workers: {core: 4, max: 16}, or remove the key
5:5: queue has no value; write one, such as queue: {capacity: 256}, or remove the key
6:5: result has no value; write one, such as result: "*image.RGBA", or remove the key`},
	{onePool("workers: [4]"), "4:14: workers must be a map, not a list; write it like workers: {core: 4, max: 16}"},
	{onePool("hooks: f\npolicy: custom"), `4:12: hooks must be a map, not "f"; write it like hooks: {error: logFailure}`},
	{onePool("result: [Job]"), "4:13: result must be a single value, not a list; if it is Go, put it in quotes"},
	{onePool("<<: 4"), `4:9: << merges maps, not "4"; write it like <<: *base or <<: [*base, *other]`},
	{onePool("[a]: b"), "4:5: a key must be a name, not a list; quote it, or remove the brackets"},
	{"pools:\n  A: &a {task: Job, worker: 4}\n  B: *a\n  C: {<<: *a}", `2:21: unknown key "worker" in a pool; did you mean workers?`},
}

var valueErrors = []diagnosed{
	{onePool("") + "runtime: /srv/rt", `5:10: runtime must be a path from the spec's folder, with forward slashes, not "/srv/rt"; write it like runtime: ../internal/poolrt`},
	{onePool("") + `runtime: ..\rt`, `5:10: runtime must be a path from the spec's folder, with forward slashes, not "..\\rt"; write it like runtime: ../internal/poolrt`},
	{onePool("") + "runtime: true", "5:10: runtime takes a folder, not true; write it like runtime: ../internal/poolrt, or remove the key"},
	{onePool("") + "header: [a, b]", "5:9: header must be a single value, not a list; write it like header: Copyright 2026 The Authors."},
	{"version: 2\npools: {P: {task: Job}}", `1:10: version "2" is not one that this poolgen reads; write version: 1, or upgrade poolgen`},
	{onePool("workers: 1.9"), `4:14: workers cannot be "1.9"; write a positive whole number or auto`},
	{onePool("workers: 010"), `4:14: workers cannot be "010", which YAML may read as octal; drop the leading zero`},
	{onePool("workers: 0"), `4:14: workers cannot be "0"; write a positive whole number or auto`},
	{onePool("workers: 0x10"), `4:14: workers cannot be "0x10"; write a positive whole number or auto`},
	{onePool("workers: 2147483648"), `4:14: workers cannot be "2147483648", which overflows a 32-bit int; write at most 2147483647`},
	{onePool("workers: {core: 99999999999999999999}"), `4:21: workers.core cannot be "99999999999999999999", which overflows a 32-bit int; write at most 2147483647`},
	{onePool("workers: {core: -1, max: 0}"), `4:21: workers.core cannot be "-1"; write a positive whole number, 0 or auto
4:30: workers.max cannot be "0"; write a positive whole number, auto or unbounded`},
	{onePool("workers: {keep_alive: 30}"), "4:27: workers.keep_alive has no unit; write 30s for seconds or 30ms for milliseconds"},
	{onePool("workers: {keep_alive: -1s}"), "4:27: workers.keep_alive cannot be negative; drop the minus sign"},
	{onePool("timeout: 0s"), "4:14: timeout must be positive, or every task would start too late; remove the key for no timeout"},
	{onePool("timings: maybe"), `4:14: timings cannot be "maybe"; write true or false`},
	{onePool("kind: fixed"), `4:11: kind cannot be "fixed"; write preset: fixed`},
	{onePool("kind: schedule\nschedule: {missed: skip}"), `4:11: kind cannot be "schedule"; did you mean scheduled?`},
	{onePool("policy: wait"), `4:13: policy cannot be "wait"; write block, abort, caller-runs, discard, discard-oldest or custom`},
	{onePool("queue: LinkedBlockingQueue"), `4:12: queue.kind cannot be "LinkedBlockingQueue"; poolgen calls it linked, which holds 1024 tasks unless you add capacity: unbounded`},
	{onePool("queue: {capacity: 0}"), "4:23: queue.capacity cannot be 0; write queue: synchronous for no queue, or capacity: unbounded for no limit"},
	{onePool("doc: !!binary aGk="), `4:10: YAML reads "!!binary" as a tag; put the whole value in quotes`},
}

var goErrors = []diagnosed{
	{onePool(`result: "int; func init() {}"`), `4:13: result must be a Go type, not "int; func init() {}"; write it like result: "*image.RGBA"`},
	{onePool("result: 1 + 2"), `4:13: result must be a Go type, not "1 + 2"; write it like result: "*image.RGBA"`},
	{onePool(`result: "int //go:generate rm"`), "4:13: result cannot hold a Go comment; remove it, or declare the type in Go and give its name"},
	{onePool(`result: "/*line x.go:1*/ int"`), "4:13: result cannot hold a Go comment; remove it, or declare the type in Go and give its name"},
	{onePool("result: \"struct{ A int `\\n//go:generate rm\\n` }\""), "4:13: result cannot hold a string of several lines; remove it, or declare the type in Go and give its name"},
	{onePool(`result: "[len(func() { f() })]int"`), "4:13: result cannot hold a function body; remove it, or declare the type in Go and give its name"},
	{onePool(`result: "\ufeffint"`), "4:13: result cannot hold a byte order mark; remove it, or declare the type in Go and give its name"},
	{onePool("handler: f()"), `4:14: handler must be the name of a function or method, not "f()"; write it like handler: resize`},
	{onePool(`handler: "*S.run"`), "4:14: handler needs parentheses around a pointer receiver; write it like (*Service).run"},
	{onePool("handler: func() {}"), `4:14: handler must be the name of a function or method, not "func() {}"; write it like handler: resize`},
	{"pools: {P: {task: Pair(a, b)}}", `1:19: task is cut short at "Pair(a", since a comma ends a value between { and }; put the whole value in quotes
1:27: unknown key "b)" in a pool; use kind, preset, doc, task, result, handler, workers, queue, policy, timeout, panic, hooks, timings, inspect, schedule, retry, rate, per_key, coalesce, batch, weight, pause or breaker`},
	{"package: my-jobs\npools: {P: {task: Job}}", `1:10: package must be a Go package name, not "my-jobs"; write it like package: jobs`},
	{"package: _\npools: {P: {task: Job}}", `1:10: package must be a Go package name, not "_"; write it like package: jobs`},
	{"imports: {a.b: x, c: 'x y', d: ../up}\npools: {P: {task: Job}}", `1:11: an import's qualifier must be a Go identifier, not "a.b"; write it like pb: example.com/api/v2
1:22: "x y" is not an import path (invalid char ' '); write it like pb: example.com/api/v2
1:32: "../up" is not an import path (invalid path element ".."); write it like pb: example.com/api/v2`},
	{"build: \"linux\\n//go:generate rm\"\npools: {P: {task: Job}}", `1:8: build is not a //go:build expression (invalid syntax at /); write it like build: "linux && !386"`},
	{"build: linux,386\npools: {P: {task: Job}}", `1:8: build is not a //go:build expression (invalid syntax at ,); write it like build: "linux && !386"`},
	{"build: \"!(!a)\"\npools: {P: {task: Job}}", `1:8: build is not a //go:build expression (double negation not allowed); write it like build: "linux && !386"`},
	{"build: !windows\npools: {P: {task: Job}}", `1:8: YAML reads "!windows" as a tag; put the whole value in quotes`},
	{"build: ! windows\npools: {P: {task: Job}}", `1:8: YAML reads "!" as a tag; put the whole value in quotes`},
}

var nameErrors = []diagnosed{
	{"pools: {image-resize: {task: Job}}", `1:9: pool name "image-resize" cannot start a Go name; use letters and digits, a letter first, such as ImageResize`},
	{"pools: {../up: {task: Job}}", `1:9: pool name "../up" cannot start a Go name; use letters and digits, a letter first, such as Up`},
	{"pools: {_hidden: {task: Job}}", `1:9: pool name "_hidden" cannot start a Go name; use letters and digits, a letter first, such as Hidden`},
	{"pools: {3D: {task: Job}}", `1:9: pool name "3D" cannot start a Go name; use letters and digits, a letter first, such as Resize`},
	{"pools: {'': {task: Job}}", `1:9: pool name "" cannot start a Go name; use letters and digits, a letter first, such as Resize`},
	{"pools:\n  Resize: {task: Job}\n  Resize: {task: Job}", `3:3: key "Resize" repeats "Resize" on line 2; keep one of them`},
	{"pools:\n  Resize: {task: Job}\n  resizePool: {task: Job}", "3:3: pools resizePool and Resize (line 2) would both be written to resize_pool.gen.go; rename one"},
	{"pools:\n  HTTPFetch: {task: Job}\n  http_fetch: {task: Job}", "3:3: pools http_fetch and HTTPFetch (line 2) would both be written to http_fetch_pool.gen.go; rename one"},
	{"pools:\n  aσ: {task: Job}\n  aς: {task: Job}", "3:3: pools aς and aσ (line 2) would both be written to aς_pool.gen.go; rename one"},
	{"pools:\n  Order: {task: Job}\n  NewOrder: {task: Job}", "3:3: pools NewOrder and Order (line 2) would both declare NewOrderPool; rename one"},
}

var combinations = []diagnosed{
	{onePool("workers: {core: 8, max: 4}"), "4:15: core 8 is above max 4; lower core or raise max"},
	{onePool("workers: {core: 0}"), "4:21: core 0 alone makes max 0, so no task could run; add a max, such as max: 4"},
	{onePool("workers: {state: Conn}"), "4:15: workers.state needs start, the function that makes each worker's value; add it, such as start: dial"},
	{onePool("queue: {capacity: 16777217}"), "4:23: an array queue is allocated up front, so it has at most 16777216 slots; write kind: linked, or give a smaller number"},
	{onePool("queue: {kind: synchronous, capacity: 1}"), "4:32: a synchronous queue holds nothing, so it has no capacity; remove capacity, or write kind: array"},
	{onePool("queue: {by: k}"), "4:13: queue.by does not apply to a queue of kind array; remove it, or write kind: priority or kind: keyed"},
	{onePool("policy: discard-oldest\npreset: cached"), "4:5: policy discard-oldest cannot go with a synchronous queue: it holds no task to discard; write policy: discard, or use an array or linked queue"},
	{onePool("policy: discard-oldest\nqueue: {kind: priority, by: k}"), "4:5: policy discard-oldest cannot go with a priority queue: its head is the most urgent task, not the oldest; write policy: discard, or use an array or linked queue"},
	{onePool("policy: discard-oldest\nqueue: {kind: keyed, by: k}"), "4:5: policy discard-oldest cannot go with a keyed queue: it would leave a gap in the order of some other key; write policy: discard, or use an array or linked queue"},
	{onePool("policy: caller-runs\nqueue: {kind: keyed, by: k}"), "4:5: policy caller-runs cannot go with a keyed queue: the caller's task would overtake others of its key; write policy: block"},
	{onePool("policy: custom"), "4:5: policy custom needs hooks.reject, the function that takes a task when the pool is full; add it, such as hooks: {reject: spill}"},
	{onePool("hooks: {reject: r}"), "4:13: hooks.reject is never called under policy block; write policy: custom, or remove the hook"},
	{onePool("schedule: '0 * * * *'"), `4:15: schedule cannot be "0 * * * *", since ` + timesAdvice},
	{onePool("kind: scheduled\nschedule: 0 3 * * mon"), `5:15: schedule cannot be "0 3 * * mon", since ` + timesAdvice},
	{onePool("schedule: */5 * * * *"), "4:15: this looks like a cron line, but " + timesAdvice},
	{onePool("schedule: * * * * *"), "4:15: this looks like a cron line, but " + timesAdvice},
	{onePool("schedule:\n  cron: @daily"), "5:13: this looks like a cron line, but " + timesAdvice},
	{onePool("kind: scheduled\nschedule: {cron: 0 3 * * *}"), `5:16: unknown key "cron" in schedule; ` + timesAdvice},
	{onePool("every: 5m"), `4:5: unknown key "every" in a pool; a spec holds no times: with kind: scheduled, your code gives them to the pool's ScheduleOn, as a calendar such as pools.Daily, or to ScheduleAtFixedRate`},
	{onePool("schedule: {missed: skip}"), "4:5: schedule does not apply to an executor; remove it, or write kind: scheduled"},
	{onePool("queue: {kind: keyed, by: k}\nworkers: {core: 2, max: 4}"), "5:15: a keyed pool has one size, but core is 2 and max is 4; keep only one of them"},
	{onePool("queue: {kind: keyed, by: k}\npreset: cached"), "5:13: a keyed pool has one size, but preset cached has none; add one, such as workers: 4"},
	{onePool("kind: scheduled\nworkers: {max: unbounded}"), "5:20: a scheduled pool has one size, which cannot be unbounded; write a number or auto"},
	{onePool("kind: scheduled\nworkers: {core: 0}"), "5:21: a scheduled pool has one size, which cannot be 0; write a positive number or auto"},
	{onePool("kind: scheduled\npreset: fixed\nqueue: linked\npolicy: discard\nhooks: {reject: r}"), `5:5: preset does not apply to a scheduled pool; remove it, and set workers instead
6:5: queue.kind of a scheduled pool can only be keyed, since its tasks wait in order of time; write queue: keyed, or give only a capacity, as in queue: {capacity: 256}
7:5: policy discard does not apply to a scheduled pool; write block or abort
8:13: hooks.reject does not apply to a scheduled pool; remove it, and handle the error of policy: abort instead`},
	{onePool("kind: forkjoin"), `2:3: fork/join pool "P" has no handler; add the function that forks and joins, such as handler: sum`},
	{onePool("kind: forkjoin\nhandler: h\nworkers: {keep_alive: 1s}\nqueue: {by: k}"), `6:15: workers.keep_alive does not apply to a fork/join pool; it takes only a size, as in workers: 4
7:13: queue.by does not apply to a fork/join pool; its queue takes only a capacity, as in queue: {capacity: 256}`},
	{"pools:\n  A: &a {task: Job, policy: caller-runs}\n  B: {<<: *a, queue: {kind: keyed, by: k}}", "3:15: policy caller-runs cannot go with a keyed queue: the caller's task would overtake others of its key; write policy: block"},
}

var warnings = []diagnosed{
	{onePool("workers: {core: 2, max: 8}\npreset: fixed"), "4:24: warning: max 8 is never reached unless pools.WithQueueCapacity or pools.WithWorkers changes the sizes, since the pool passes core only when its queue is full and this one is unbounded; write grow: eager, or give the queue a capacity"},
	{onePool("workers: {core: 0, max: 8}"), "4:15: warning: with core 0, unless pools.WithWorkers raises it, one worker runs every task until all 1024 slots of the queue are full; write grow: eager, or raise core"},
	{onePool("workers: {max: 8, grow: when-full}"), "4:23: warning: with core 0, unless pools.WithWorkers raises it, one worker runs every task until all 1024 slots of the queue are full; write grow: eager, or raise core"},
	{onePool("preset: fixed\npolicy: block"), "5:5: warning: policy block never applies unless an option such as pools.WithQueueCapacity sets a bound, since an unbounded queue never fills; give the queue a capacity, or remove the policy"},
	{onePool("preset: cached\npolicy: abort"), "5:5: warning: policy abort never applies unless an option such as pools.WithWorkers sets a bound, since a pool with unbounded workers never fills; set workers.max, or remove the policy"},
	{onePool("kind: scheduled\npolicy: abort"), "5:5: warning: policy abort never applies unless an option such as pools.WithQueueCapacity sets a bound, since an unbounded queue never fills; give the queue a capacity, or remove the policy"},
}

var syntaxErrors = []diagnosed{
	{onePool("result: *Job"), `4:13: YAML cannot read *Job without quotes; write result: "*Job"`},
	{onePool("result: *image.RGBA # why"), `4:13: YAML cannot read *image.RGBA without quotes; write result: "*image.RGBA"`},
	{onePool("result: []byte"), `4:13: YAML cannot read []byte without quotes; write result: "[]byte"`},
	{onePool("result: [32]byte\nworkers: {state: *Conn, start: dial}"), `4:13: YAML cannot read [32]byte without quotes; write result: "[32]byte"`},
	{onePool("workers: {state: *Conn, start: dial}"), `4:22: YAML cannot read *Conn without quotes; write state: "*Conn"`},
	{onePool("result:\n  *Job"), `5:7: YAML cannot read *Job without quotes; write "*Job"`},
	{onePool("handler: *Service.run"), `4:14: YAML cannot read *Service.run without quotes; write handler: "*Service.run"`},
	{onePool("doc: |\n  result: *Text\n  \tand a tab\nresult: *Job"), `7:13: YAML cannot read *Job without quotes; write result: "*Job"`},
	{onePool("doc: \"a\n  result: *Text\" # task: []int\nresult: []int"), `6:13: YAML cannot read []int without quotes; write result: "[]int"`},
	{onePool("handler: &h f\nhooks: {drop: *h}\nresult: *Job"), `6:13: YAML cannot read *Job without quotes; write result: "*Job"`},
	{onePool("<<: *base"), "4:9: the alias *base has no anchor; define &base above it, or put the value in quotes if it is text"},
	{onePool("\tresult: R\n\tdoc: D"), "4:5: YAML does not allow a tab in the indentation; use spaces, here and on any later line"},
	{onePool("doc: Note: this"), `4:1: invalid YAML: mapping values are not allowed in this context; check the indentation here and on the line before, and quote a value that holds ": "`},
	{onePool(`doc: "open`), "4:1: invalid YAML: found unexpected end of stream; close the quote"},
	{onePool("doc: @me"), "4:1: invalid YAML: found character that cannot start any token; quote a value that starts with @, ` or %"},
	{onePool("workers: {core: 4"), "4:1: invalid YAML: did not find expected ',' or '}'; close each { and [ up to this line, and put commas between their entries"},
	{onePool(" result: R"), `4:1: invalid YAML: mapping values are not allowed in this context; check the indentation here and on the line before, and quote a value that holds ": "`},
	{"pools: {Größe: {task: map[string]int, result: struct{}}}", `1:23: YAML cannot read map[string]int without quotes; write task: "map[string]int"
1:47: YAML cannot read struct{} without quotes; write result: "struct{}"`},
	{"pools:\n\tP:\n\t\ttask: Job", "2:1: YAML does not allow a tab in the indentation; use spaces, here and on any later line"},
	{"pools:\n\t# why\n  P: {task: Job}", "2:1: YAML does not allow a tab in the indentation; use spaces, here and on any later line"},
	{"build: !windows && cgo\npools: {P: {task: Job}}", `1:8: YAML cannot read !windows && cgo without quotes; write build: "!windows && cgo"`},
	{"\ufeffpools: {P: {task: *Job}}\r\n", `1:19: YAML cannot read *Job without quotes; write task: "*Job"`},
	{inUTF16(binary.LittleEndian, onePool("result: *Job")), `4:13: YAML cannot read *Job without quotes; write result: "*Job"`},
	{inUTF16(binary.BigEndian, strings.ReplaceAll(onePool("doc: Größe\nresult: []int\ntimings: true"), "\n", "\r\n")), `5:13: YAML cannot read []int without quotes; write result: "[]int"`},
	{inUTF16(binary.LittleEndian, onePool(""))[2:], "1:1: invalid YAML: control characters are not allowed; save the file as UTF-8, without them"},
	{strings.ReplaceAll(onePool("result: *Job"), "\n", "\r"), `4:13: YAML cannot read *Job without quotes; write result: "*Job"`},
	{"pools: {\n  P: {\n    task: Job,\n    result: map[string]int,\n    doc: D\n  }\n}", `4:13: YAML cannot read map[string]int without quotes; write result: "map[string]int"`},
	{"pools: {P: {task: &job Job}, Q: {task: *job, result: *Job}}", `1:54: YAML cannot read *Job without quotes; write result: "*Job"`},
	{"pools: {P: {task: 'func(a, b int)', result: B[int]}}", `1:45: YAML cannot read B[int] without quotes; write result: "B[int]"`},
	{onePool("result: map[string]int\nworkers: {core: 4\ntimings: true"), "5:1: invalid YAML: did not find expected ',' or '}'; close each { and [ up to this line, and put commas between their entries"},
	{onePool("doc: D\ntimings: true") + "   result: map[string]int\n", "6:1: invalid YAML: did not find expected key; line up the keys of each map, and quote values that hold brackets or quotes"},
	{onePool("workers 4\ntimings: true"), "4:1: invalid YAML: could not find expected ':'; write each key as key: value, with a space after the colon"},
	{onePool(`doc: "C:\jobs"`), "4:1: invalid YAML: found unknown escape character; double the backslash, or use single quotes"},
	{onePool("doc: - a"), "4:1: invalid YAML: block sequence entries are not allowed in this context; check the indentation, brackets and quotes up to this line"},
	{onePool("doc: caf\xe9\ntimings: true"), "4:13: the byte 0xE9 is not UTF-8; save the file as UTF-8"},
	{onePool("doc: caf\xe9 au lait"), "4:13: the byte 0xE9 is not UTF-8; save the file as UTF-8"},
}
