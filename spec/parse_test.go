package spec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

const everyKey = `version: 1
package: jobs
imports:
  pb: example.com/api/v2
build: "linux&&  !386"
pools:
  Resize:
    kind: executor
    preset: fixed
    doc: "Größe\n//go:generate stays text"
    task: pb.Job
    result: "*image.RGBA"
    handler: (*Service).resize
    workers:
      core: 4
      max: 16
      keep_alive: 30s
      core_timeout: true
      grow: eager
      lock_os_thread: true
      state: "*Conn"
      start: dial
      stop: (*Conn).Close
    queue: {kind: priority, capacity: 256, by: pb.Job.Rank}
    policy: custom
    timeout: 1m30s
    panic: crash
    hooks: {before: b, after: a, error: e, drop: d, reject: r, terminated: t}
    timings: true
  tick:
    kind: scheduled
    task: func()
    schedule:
      missed: catch-up
      on_failure: stop
      delayed_after_shutdown: run
      periodic_after_shutdown: run
runtime: ./../internal//poolrt/
header: " Copyright\n"
`

func TestEveryKey(t *testing.T) {
	at := func(line, col int) Pos { return Pos{"poolgen.yaml", line, col} }
	text := func(s string, line, col int) Text { return Text{s, at(line, col)} }
	want := &File{
		Path:    "poolgen.yaml",
		Package: text("jobs", 2, 10),
		Imports: []Import{{text("pb", 4, 3), text("example.com/api/v2", 4, 7)}},
		Build:   text("linux && !386", 5, 8),
		Runtime: text("../internal/poolrt", 38, 10),
		Header:  " Copyright\n",
		Pools: []*Pool{{
			Key:     text("Resize", 7, 3),
			Names:   Names{"Resize", "ResizePool", "NewResizePool", "ResizeFuture", "ResizeScope", "ResizeFork", "resizePool", "resize_pool.gen.go"},
			Kind:    Executor,
			Doc:     "Größe\n//go:generate stays text",
			Task:    text("pb.Job", 11, 11),
			Result:  text("*image.RGBA", 12, 13),
			Handler: text("(*Service).resize", 13, 14),
			Workers: Workers{
				Core: 4, Max: 16, KeepAlive: 30 * time.Second, CoreTimeout: true, Eager: true, LockOSThread: true,
				State: text("*Conn", 21, 14), Start: text("dial", 22, 14), Stop: text("(*Conn).Close", 23, 13),
			},
			Queue:   Queue{Priority, 256, text("pb.Job.Rank", 24, 48)},
			Policy:  Custom,
			Timeout: Timeout{90 * time.Second, at(26, 14)},
			Crash:   true,
			Hooks:   Hooks{text("b", 28, 21), text("a", 28, 31), text("e", 28, 41), text("d", 28, 50), text("r", 28, 61), Text{}, text("t", 28, 76)},
			Timings: true,
		}, {
			Key:      text("tick", 30, 3),
			Names:    Names{"tick", "tickPool", "newTickPool", "tickFuture", "tickScope", "tickFork", "tickPool", "tick_pool.gen.go"},
			Kind:     Scheduled,
			Task:     text("func()", 32, 11),
			Workers:  Workers{Core: Auto, Max: Auto, KeepAlive: time.Minute, CoreTimeout: true, Eager: true},
			Queue:    Queue{Capacity: Unbounded},
			Policy:   Block,
			Schedule: Schedule{true, true, true, true},
		}},
	}
	if got := mustParse(t, everyKey); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\n%+v\n%+v\nwant %+v\n%+v\n%+v", got, got.Pools[0], got.Pools[1], want, want.Pools[0], want.Pools[1])
	}
}

func TestSizesAndQueues(t *testing.T) {
	for lines, want := range map[string]string{
		"":                                        "auto..auto eager array 1024",
		"workers: 4":                              "4..4 eager array 1024",
		"workers: auto":                           "auto..auto eager array 1024",
		"workers: {}":                             "auto..auto eager array 1024",
		"workers: {core: 4}":                      "4..4 eager array 1024",
		"workers: {max: 8}":                       "0..8 eager array 1024",
		"workers: {max: auto}":                    "0..auto eager array 1024",
		"workers: {max: unbounded}":               "0..unbounded eager array 1024",
		"workers: {core: 2, max: 8}":              "2..8 when-full array 1024",
		"workers: {core: auto, max: 2}":           "auto..2 when-full array 1024",
		"workers: {core: 99, max: auto}":          "99..auto when-full array 1024",
		"workers: {core: 0, max: 1}":              "0..1 when-full array 1024",
		"workers: {core: 0, max: 8, grow: eager}": "0..8 eager array 1024",
		"workers: {core: 0, max: 8}\nqueue: synchronous": "0..8 when-full synchronous 0",
		"workers: 2147483647":                            "2147483647..2147483647 eager array 1024",

		"queue: linked":                                  "auto..auto eager linked 1024",
		"queue: {capacity: 16777216}":                    "auto..auto eager array 16777216",
		"queue: {kind: linked, capacity: 16777217}":      "auto..auto eager linked 16777217",
		"queue: {kind: keyed, by: k}\nworkers: {max: 8}": "8..8 eager keyed 1024",

		"preset: fixed":                                                   "auto..auto eager linked unbounded",
		"preset: fixed\nworkers: 4":                                       "4..4 eager linked unbounded",
		"preset: fixed\nqueue: array":                                     "auto..auto eager array 1024",
		"preset: fixed\nqueue: synchronous":                               "auto..auto eager synchronous 0",
		"preset: fixed\nqueue: {kind: priority, by: k}":                   "auto..auto eager priority unbounded",
		"preset: single":                                                  "1..1 eager linked unbounded",
		"preset: single\nqueue: {capacity: 8}":                            "1..1 eager linked 8",
		"preset: single\nworkers: {max: 4}":                               "1..4 eager linked unbounded",
		"preset: single\nworkers: {core: 4}":                              "4..4 eager linked unbounded",
		"preset: single\nworkers: {core: 0}":                              "0..1 eager linked unbounded",
		"preset: single\nworkers: {keep_alive: 1s}":                       "1..1 eager linked unbounded",
		"preset: cached":                                                  "0..unbounded eager synchronous 0",
		"preset: cached\nworkers: 4":                                      "4..4 eager synchronous 0",
		"preset: cached\nworkers: {core: 2}":                              "2..unbounded eager synchronous 0",
		"preset: cached\nworkers: {max: 8}":                               "0..8 eager synchronous 0",
		"preset: cached\nqueue: linked":                                   "0..unbounded eager linked 1024",
		"preset: cached\nqueue: {capacity: 8}":                            "0..unbounded eager array 8",
		"preset: cached\nqueue: {kind: keyed, by: k}\nworkers: {core: 2}": "2..2 eager keyed 1024",

		"queue: keyed":                  "auto..auto eager keyed 1024",
		"queue: priority":               "auto..auto eager priority 1024",
		"retry: 3":                      "auto..auto eager array 1024",
		"rate: 5/s\nworkers: {max: 8}":  "8..8 eager array 1024",
		"kind: scheduled\nqueue: Keyed": "auto..auto eager keyed unbounded",

		"kind: scheduled": "auto..auto eager  unbounded",
		"kind: scheduled\nworkers: {max: 2}\nqueue: {capacity: 8}\npolicy: abort": "2..2 eager  8",
		"kind: forkjoin\nhandler: h": "auto..auto eager  1024",
		"kind: forkjoin\nhandler: h\nworkers: {max: 2}\nqueue: {capacity: unbounded}": "2..2 eager  unbounded",
	} {
		t.Run(lines, func(t *testing.T) {
			p := mustParse(t, onePool(lines)).Pools[0]
			grow := map[bool]string{true: "eager", false: "when-full"}[p.Workers.Eager]
			got := fmt.Sprintf("%s..%s %s %s %s", sizeText(p.Workers.Core), sizeText(p.Workers.Max), grow, p.Queue.Kind, sizeText(p.Queue.Capacity))
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestCoreWorkersTimeOutUnlessTheSpecHasAReasonToKeepThem(t *testing.T) {
	for lines, want := range map[string]bool{
		"":                          true,
		"workers: 8":                true,
		"workers: {max: 8}":         true,
		"workers: {keep_alive: 1s}": true,
		"workers: {stop: f}":        true,
		"preset: fixed":             true,
		"preset: single":            true,
		"preset: cached":            true,
		"kind: scheduled":           true,
		"retry: 3":                  true,

		"workers: {core: 8}":                  false,
		"workers: {core: 2, max: 8}":          false,
		"workers: {start: f}":                 false,
		"workers: {state: int, start: f}":     false,
		"workers: {lock_os_thread: true}":     false,
		"preset: cached\nworkers: {core: 2}":  false,
		"kind: scheduled\nworkers: {core: 2}": false,

		"workers: {core_timeout: false}":                 false,
		"workers: {core: 8, core_timeout: true}":         true,
		"workers: {start: f, core_timeout: true}":        true,
		"kind: forkjoin\nhandler: h":                     true,
		"kind: forkjoin\nhandler: h\nworkers: {core: 2}": true,
	} {
		if got := mustParse(t, onePool(lines)).Pools[0].Workers.CoreTimeout; got != want {
			t.Errorf("%q: core_timeout is %v, want %v", lines, got, want)
		}
	}
}

func TestKeepAliveMayBeZero(t *testing.T) {
	for _, zero := range []string{"0", "0s"} {
		if got := mustParse(t, onePool("workers: {keep_alive: "+zero+"}")).Pools[0].Workers.KeepAlive; got != 0 {
			t.Errorf("keep_alive: %s gave %v", zero, got)
		}
	}
}

func TestVariantsReadAsTheCleanFile(t *testing.T) {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(everyKey) }
	want := meaning(mustParse(t, everyKey))
	for name, source := range map[string]string{
		"BOM":             "\ufeff" + everyKey,
		"UTF-16LE":        inUTF16(binary.LittleEndian, replace("\n", "\r\n")),
		"UTF-16BE":        inUTF16(binary.BigEndian, everyKey),
		"CRLF":            replace("\n", "\r\n"),
		"comments":        "# pools\n" + replace("\n", " # *why*\n\n"),
		"markers":         "---\n" + everyKey + "---\n# end\n",
		"empty documents": "---\n---\n" + everyKey + "...\n",
		"no last newline": strings.TrimSpace(everyKey),
		"key spellings":   replace("keep_alive", "keepAlive", "pools", "Pools", "lock_os_thread", "LOCK-OS-THREAD"),
		"value spellings": replace("catch-up", "Catch_Up", "executor", "EXECUTOR", "true", "True"),
		"quoted":          replace("version: 1", `version: "1"`, "256", "'256'", "true", `"true"`, "core: 4", `"core": " 4 "`),
		"version":         replace("version: 1", "version: v1.0"),
		"CR":              replace("\n", "\r"),
		"standard tags":   replace("256", "!!int 256", "dial", "!!str dial"),
		"folded build":    replace(`"linux&&  !386"`, "|\n  linux &&\n  !386"),
	} {
		t.Run(name, func(t *testing.T) {
			if got := meaning(mustParse(t, source)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestAnchorsAndMerges(t *testing.T) {
	got := mustParse(t, `pools:
  A: &a {task: &job Job, workers: &w {max: 8, keep_alive: 1s}, policy: abort}
  B: &b {task: *job, policy: discard, timings: true}
  C: {Policy: block, <<: *a}
  D: &d {<<: [*b, *a]}
  E: {<<: *d, workers: {<<: *w, keepAlive: 2s}}
  F: *b
`)
	want := mustParse(t, `pools:
  A: {task: Job, workers: {max: 8, keep_alive: 1s}, policy: abort}
  B: {task: Job, policy: discard, timings: true}
  C: {task: Job, workers: {max: 8, keep_alive: 1s}, policy: block}
  D: {task: Job, workers: {max: 8, keep_alive: 1s}, policy: discard, timings: true}
  E: {task: Job, workers: {max: 8, keep_alive: 2s}, policy: discard, timings: true}
  F: {task: Job, policy: discard, timings: true}
`)
	if meaning(got) != meaning(want) {
		t.Errorf("got  %s\nwant %s", meaning(got), meaning(want))
	}
}

func TestGoExpressionsAreKeptAsWritten(t *testing.T) {
	for _, expr := range []string{
		"[32]byte", "[]*sql.NullInt64", "map[string][]int", "<-chan int", "func(int, string) error", "Batch[job.Item]",
		"Pair[K, V]", "interface{ Run() }", "[2 * size]int", "struct {\n\tURL string `doc:\"http://x/*\"`\n}",
	} {
		if got := mustParse(t, onePool(fmt.Sprintf("result: %q", expr))).Pools[0].Result.Value; got != expr {
			t.Errorf("result %q was read as %q", expr, got)
		}
	}
	for _, name := range []string{"f", "img.Resize", "(*Service).resize", "(*img.Service).Resize", "img.Service.Resize", "identity[int]"} {
		if got := mustParse(t, onePool("handler: "+name)).Pools[0].Handler.Value; got != name {
			t.Errorf("handler %q was read as %q", name, got)
		}
	}
	if got := mustParse(t, onePool("hooks: {drop: (*S).m}")).Pools[0].Hooks.Drop.Value; got != "(*S).m" {
		t.Errorf("an unquoted method between braces was read as %q", got)
	}
}

func TestPoolsWithoutErrorsSurvive(t *testing.T) {
	file, diags := Parse("poolgen.yaml", []byte(`colour: red
pools:
  Good: {task: Job}
  Bad: &bad {task: Job, workers: 0}
  AlsoBad: *bad
  Warned: {task: Job, preset: fixed, policy: abort}
  Mended: {<<: *bad, workers: 1}
`))
	var names []string
	for _, p := range file.Pools {
		names = append(names, p.Key.Value)
	}
	if got, want := strings.Join(names, " "), "Good Warned Mended"; got != want || len(diags) != 3 {
		t.Errorf("got pools %q, want %q and three diagnostics:\n%s", got, want, render(diags))
	}
}
